// Puts a Plan's machine code where the host can run it.

#ifndef VYRE_BACKENDS_RUNTIME_CPU_LOADER_H
#define VYRE_BACKENDS_RUNTIME_CPU_LOADER_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/Plan.h"

namespace vyre::cpu {

struct LoadedCode {
  /// One for each of `Plan::kernels`.
  std::vector<plan::NativeKernel *> kernels;
  /// Keeps them callable.
  std::shared_ptr<std::byte> mapping;
};

/// Fails with `UnsupportedByBackend` if the code may use an instruction that
/// the host lacks.
Status checkInstructions(const plan::MachineCode &code, const DeviceInfo &host);

/// Maps the code, unless `checkInstructions` refuses it. No page is ever both
/// writable and executable.
Result<LoadedCode> loadCode(const plan::Plan &plan, const DeviceInfo &host);

/// The address of one of the few functions that machine code may call; else 0.
uint64_t findImport(std::string_view name);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_RUNTIME_CPU_LOADER_H
