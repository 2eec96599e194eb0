#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_NEEDS_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_NEEDS_H

#include "backends/runtime/DeviceInfo.h"

#include <optional>
#include <span>

namespace vyre::vulkan {

/// What a SPIR-V module of vyre's uses and the device lacks, in words. A module
/// that was compiled ahead of time knew nothing of the device, and a driver
/// need not refuse it.
std::optional<std::string> findUnmetNeed(std::span<const uint32_t> words,
                                         const DeviceInfo &device);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_NEEDS_H
