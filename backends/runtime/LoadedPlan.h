#ifndef VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
#define VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H

#include "backends/runtime/Device.h"

namespace vyre {

/// A Plan with its kernels and constants on a device. An executable and its
/// runners share it, and never change it.
struct LoadedPlan {
  std::shared_ptr<Device> device;
  plan::Plan plan;
  std::unique_ptr<Module> module = nullptr;
  /// One for each of `Plan::constants`.
  std::vector<Memory> constants = {};

  /// The error for a buffer that is larger than the device allows.
  Error describeOversize(size_t size, std::string_view subject,
                         const Location &location) const;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
