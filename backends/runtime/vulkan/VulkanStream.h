#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H

#include "backends/runtime/Device.h"
#include "backends/runtime/vulkan/Pipeline.h"

namespace vyre::vulkan {

/// A stream that launches `pipelines`, one per kernel of a Plan, on memory
/// whose handles are `VkBuffer`s. Both arguments must outlive it.
Result<std::unique_ptr<Stream>>
createStream(const Context &context, std::span<const Pipeline> pipelines);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H
