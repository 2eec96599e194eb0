#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_RECORDER_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_RECORDER_H

#include "backends/runtime/Batch.h"
#include "backends/runtime/vulkan/Pipeline.h"

namespace vyre::vulkan {

/// A batch's command that clears its buffer. Its scalar is the count of bytes.
inline constexpr uint32_t zeroCommand = UINT32_MAX;
/// One that copies from its first buffer to its second. Its scalars are the
/// fields of a `VkBufferCopy`.
inline constexpr uint32_t copyCommand = UINT32_MAX - 1;

/// A command buffer that may be submitted again, even while it is in flight.
struct Recording {
  Owned<VkDescriptorPool> descriptorPool;
  Owned<VkCommandPool> commandPool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  /// The context's count of freed buffers, as of the recording.
  uint64_t generation = 0;
  uint64_t lastSubmission = 0;
};

/// Records batches of one module's kernels, with a barrier between any two
/// commands and before the host.
class Recorder {
public:
  Recorder(const Context &context, std::span<const Pipeline> pipelines)
      : context(context), vk(context.getInstance()), pipelines(pipelines) {}

  /// `fault` is for `SpirvKernel::faultBinding`.
  Status open(VkBuffer fault);
  /// Replaces the contents of a recording that is not in flight.
  Status record(const Batch &batch, Recording &recording);

private:
  Status create(Recording &recording) const;
  void recordBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  void orderAfterEarlierWork();
  Status recordCommand(const Batch::Command &command,
                       std::span<const uint64_t> words);
  Status spillScalars(const Pipeline &pipeline,
                      std::span<const uint64_t> scalars);
  Status bindBuffers(const Pipeline &pipeline,
                     std::span<const uint64_t> buffers);

  const Context &context;
  const Instance &vk;
  std::span<const Pipeline> pipelines;
  size_t maxBindings = 1;
  VkBuffer fault = VK_NULL_HANDLE;
  Allocation spill;

  /// What is being recorded.
  const Recording *target = nullptr;
  std::vector<VkDescriptorBufferInfo> descriptors;
  std::vector<VkWriteDescriptorSet> writes;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_RECORDER_H
