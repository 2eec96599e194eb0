#ifndef VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
#define VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H

#include "backends/runtime/Device.h"

namespace vyre {

/// A Plan with its kernels and constants on a device. An executable and its
/// runners share it, and change it only by `prepare`.
struct LoadedPlan {
  std::shared_ptr<Device> device;
  plan::Plan plan;
  std::unique_ptr<Module> module = nullptr;
  /// One for each of `Plan::constants`.
  std::vector<Memory> constants = {};

  struct Preparation {
    std::mutex mutex;
    /// How long it took, once it has succeeded.
    std::optional<double> milliseconds;
  };
  /// One for each of `Plan::kernels`.
  mutable std::vector<Preparation> preparations =
      std::vector<Preparation>(plan.kernels.size());

  /// Makes a kernel ready to launch, and returns how long that took the thread
  /// that did it. After a failure the next call tries again. Thread-safe.
  Result<double> prepare(uint32_t kernel) const;

  /// The error for a buffer that is larger than the device allows.
  Error describeOversize(size_t size, std::string_view subject,
                         const Location &location) const;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_LOADEDPLAN_H
