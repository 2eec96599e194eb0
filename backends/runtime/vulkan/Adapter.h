#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_ADAPTER_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_ADAPTER_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/vulkan/TensorExtensions.h"

namespace vyre::vulkan {

/// Device features, and the extensions that they belong to.
struct Features {
  VkPhysicalDeviceFeatures2 core{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizeControl{
      .sType =
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat{
      .sType =
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  MatrixFeatures matrix;
  BFloat16Features bfloat16;

  std::vector<const char *> extensions;
  /// By its extension, or as part of Vulkan 1.3.
  bool hasSizeControl = false;

  /// Chains the structures that the device knows. The result points into this
  /// object.
  VkPhysicalDeviceFeatures2 *link();
};

/// A physical device that vyre can use, and how to use it.
struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  DeviceInfo info;
  /// What to enable.
  Features features;
  uint32_t queueFamily = 0;
  /// The most workgroups in one vkCmdDispatch.
  uint32_t maxGroups = 0;
  /// The most `VkDeviceMemory` objects at once, which may be just 4,096.
  uint32_t maxAllocations = 0;
  /// Whether a pipeline must ask for `info.subgroupSize` to be sure of it, and
  /// the largest workgroup that it may then have.
  bool subgroupSizeVaries = false;
  uint32_t maxSizeWithSubgroups = 0;
};

/// The usable device of that ordinal, real GPUs first. The `NoDevice` error
/// says what each unusable one lacks.
Result<Adapter> findAdapter(const Instance &instance, unsigned ordinal);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_ADAPTER_H
