#ifndef VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
#define VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H

#include "backends/runtime/Device.h"

#include <vyre/Executable.h>

namespace vyre {

/// A Plan with its kernels and constants on a device. An executable and its
/// invocations share it, and never change it.
struct LoadedPlan {
  std::shared_ptr<Device> device;
  plan::Plan plan;
  std::unique_ptr<Module> module = nullptr;
  /// One for each of `Plan::constants`.
  std::vector<Memory> constants = {};

  /// Refuses a buffer that is larger than the device allows. `subject` and
  /// `location` say which.
  Status checkSize(size_t size, std::string_view subject,
                   const Location &location) const;

  /// The buffer's bytes, gaps included, where kernels can reach them: in place
  /// if the device uses host memory, else in a copy.
  Result<Memory> makeResident(const Buffer &buffer, Stream &stream) const;
};

/// Checks the arguments, moves them to the device, and returns what runs the
/// Plan's steps on them.
Result<std::unique_ptr<Invocation>>
bindPlan(std::shared_ptr<const LoadedPlan> loaded,
         std::span<const Buffer> arguments);

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
