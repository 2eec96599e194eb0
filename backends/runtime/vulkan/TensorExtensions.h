// What vyre uses of VK_KHR_cooperative_matrix and VK_KHR_shader_bfloat16.
// Declared here so that a device's abilities do not depend on the age of the
// headers that vyre was built with.

#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_TENSOREXTENSIONS_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_TENSOREXTENSIONS_H

#include "backends/runtime/vulkan/Instance.h"

namespace vyre::vulkan {

struct MatrixFeatures {
  static constexpr const char *extension = "VK_KHR_cooperative_matrix";
  static constexpr uint32_t since = VK_MAKE_API_VERSION(0, 1, 3, 255);

  uint32_t sType = 1000506000;
  void *pNext = nullptr;
  VkBool32 cooperativeMatrix = VK_FALSE;
  VkBool32 robustBufferAccess = VK_FALSE;
};

struct BFloat16Features {
  static constexpr const char *extension = "VK_KHR_shader_bfloat16";
  static constexpr uint32_t since = VK_MAKE_API_VERSION(0, 1, 4, 311);

  uint32_t sType = 1000141000;
  void *pNext = nullptr;
  VkBool32 type = VK_FALSE;
  VkBool32 dotProduct = VK_FALSE;
  VkBool32 cooperativeMatrix = VK_FALSE;
};

/// One product that the device offers: (m x k of a) * (k x n of b) + c.
struct MatrixProduct {
  static constexpr uint32_t f16 = 0;
  static constexpr uint32_t f32 = 1;
  static constexpr uint32_t bf16 = 1000141000;
  static constexpr uint32_t subgroupScope = 3;

  static constexpr const char *queryName =
      "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
  using Query = VkResult(VKAPI_PTR *)(VkPhysicalDevice, uint32_t *,
                                      MatrixProduct *);

  uint32_t sType = 1000506001;
  void *pNext = nullptr;
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  uint32_t aType = 0;
  uint32_t bType = 0;
  uint32_t cType = 0;
  uint32_t resultType = 0;
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 0;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_TENSOREXTENSIONS_H
