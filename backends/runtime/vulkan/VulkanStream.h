#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H

#include "backends/runtime/Device.h"
#include "backends/runtime/vulkan/Faults.h"

namespace vyre::vulkan {

/// A stream that launches `pipelines`. All three must outlive it.
Result<std::unique_ptr<Stream>>
createStream(const Context &context, DeferredFaults &deferred,
             std::span<const Pipeline> pipelines);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_VULKANSTREAM_H
