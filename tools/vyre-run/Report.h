#ifndef VYRE_TOOLS_RUN_REPORT_H
#define VYRE_TOOLS_RUN_REPORT_H

#include "conform/outputs/Outputs.h"

#include <vyre/Lifting.h>

namespace vyre::run {

/// What happened in a run that reached its end.
struct Report {
  std::string backend;
  std::string device;
  bool isDeterministic = true;
  double compileMilliseconds = 0;
  Lifting lifting = {};
  uint64_t dispatches = 0;
  std::vector<conform::Output> outputs = {};
  std::optional<bool> matchesReference = std::nullopt;
  std::optional<double> medianMilliseconds = std::nullopt;
};

std::string formatForPeople(const Report &report);
std::string formatAsJson(const Report &report);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_REPORT_H
