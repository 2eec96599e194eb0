// A kernel reports a loop that the driver cut short in a word of host memory.

#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_FAULTS_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_FAULTS_H

#include "backends/runtime/vulkan/Pipeline.h"

namespace vyre::vulkan {

/// The word of one stream.
struct FaultWord {
  Allocation memory;
  std::span<const Pipeline> pipelines;

  /// The fault that the word holds, if any, which is then cleared.
  Status take(const DeviceInfo &device) const;
};

/// A device's faults in runs that nobody waited for. Whatever waits after such
/// a run may have used its results, and so fails too. Thread-safe.
class DeferredFaults {
public:
  explicit DeferredFaults(const DeviceInfo &device) : device(device) {}

  void watch(const FaultWord &word);
  /// Notes the word's fault, and forgets the word. Its kernels must have ended.
  void settle(const FaultWord &word);

  /// The first fault since the last `take`.
  Status peek();
  Status take();

private:
  void gather();

  const DeviceInfo &device;
  std::mutex mutex;
  std::vector<const FaultWord *> words;
  Status first;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_FAULTS_H
