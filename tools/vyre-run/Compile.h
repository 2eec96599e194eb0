#ifndef VYRE_TOOLS_RUN_COMPILE_H
#define VYRE_TOOLS_RUN_COMPILE_H

#include "tools/vyre-run/Options.h"

namespace vyre::run {

struct Compiled {
  std::string backend;
  std::string device;
  std::unique_ptr<Executable> executable;
  /// Not counting the opening of the device.
  double milliseconds;
};

/// Compiles for the named backend. "auto" is the first of cpu, nvvm and spirv
/// that has a device and does not refuse the program.
Result<Compiled> compileFor(const std::string &backend, const Program &program,
                            const CompileOptions &options,
                            const DeviceOptions &device);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_COMPILE_H
