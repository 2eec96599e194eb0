#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_PIPELINE_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_PIPELINE_H

#include "backends/runtime/Plan.h"
#include "backends/runtime/vulkan/Context.h"

namespace vyre::vulkan {

/// A kernel that fits the device.
struct Pipeline {
  /// `kernel` must outlive the pipeline.
  static Result<Pipeline> create(const Context &context,
                                 const plan::Kernel &kernel);
  /// Has the driver compile the kernel, which fills the three handles.
  Status prepare(const Context &context);

  const plan::Kernel *kernel;
  const plan::SpirvKernel *code;
  Owned<VkDescriptorSetLayout> setLayout = {};
  Owned<VkPipelineLayout> layout = {};
  Owned<VkPipeline> handle = {};
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_PIPELINE_H
