#ifndef VYRE_TOOLS_RUN_OPTIONS_H
#define VYRE_TOOLS_RUN_OPTIONS_H

#include "tools/ProgramOptions.h"

#include <vyre/Placement.h>

namespace vyre::run {

/// The command line; `docs/vyre-run.md` explains each option.
struct Options {
  std::string program;
  CompileOptions compile;
  std::string backend = "cpu";
  std::vector<std::string> plugins;
  DeviceOptions device;
  std::vector<std::string> profiles;
  std::string measure;
  Taps taps = Taps::Times;
  std::string trace;
  std::vector<Permission> permissions;
  ProgramOptions tailoring;
  std::vector<std::string> arguments;
  uint64_t seed = 0;
  std::vector<std::string> saves;
  bool check = false;
  unsigned repeat = 0;
  bool explain = false;
  bool requireLifted = false;
  std::string report;
  std::optional<double> timeoutSeconds;
};

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_OPTIONS_H
