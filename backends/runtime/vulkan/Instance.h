#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_INSTANCE_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_INSTANCE_H

#include <vyre/Error.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/// The entry points that vyre uses. Vulkan 1.2 has them all.
#define VYRE_VULKAN_FUNCTIONS(X)                                               \
  X(vkAllocateCommandBuffers)                                                  \
  X(vkAllocateDescriptorSets)                                                  \
  X(vkAllocateMemory)                                                          \
  X(vkBeginCommandBuffer)                                                      \
  X(vkBindBufferMemory)                                                        \
  X(vkCmdBindDescriptorSets)                                                   \
  X(vkCmdBindPipeline)                                                         \
  X(vkCmdCopyBuffer)                                                           \
  X(vkCmdDispatch)                                                             \
  X(vkCmdFillBuffer)                                                           \
  X(vkCmdPipelineBarrier)                                                      \
  X(vkCmdPushConstants)                                                        \
  X(vkCmdUpdateBuffer)                                                         \
  X(vkCreateBuffer)                                                            \
  X(vkCreateCommandPool)                                                       \
  X(vkCreateComputePipelines)                                                  \
  X(vkCreateDescriptorPool)                                                    \
  X(vkCreateDescriptorSetLayout)                                               \
  X(vkCreateDevice)                                                            \
  X(vkCreateFence)                                                             \
  X(vkCreatePipelineLayout)                                                    \
  X(vkCreateShaderModule)                                                      \
  X(vkDestroyBuffer)                                                           \
  X(vkDestroyCommandPool)                                                      \
  X(vkDestroyDescriptorPool)                                                   \
  X(vkDestroyDescriptorSetLayout)                                              \
  X(vkDestroyDevice)                                                           \
  X(vkDestroyFence)                                                            \
  X(vkDestroyPipeline)                                                         \
  X(vkDestroyPipelineLayout)                                                   \
  X(vkDestroyShaderModule)                                                     \
  X(vkEndCommandBuffer)                                                        \
  X(vkEnumerateDeviceExtensionProperties)                                      \
  X(vkEnumeratePhysicalDevices)                                                \
  X(vkFreeMemory)                                                              \
  X(vkGetBufferMemoryRequirements)                                             \
  X(vkGetDeviceQueue)                                                          \
  X(vkGetFenceStatus)                                                          \
  X(vkGetPhysicalDeviceFeatures2)                                              \
  X(vkGetPhysicalDeviceMemoryProperties)                                       \
  X(vkGetPhysicalDeviceProperties)                                             \
  X(vkGetPhysicalDeviceProperties2)                                            \
  X(vkGetPhysicalDeviceQueueFamilyProperties)                                  \
  X(vkMapMemory)                                                               \
  X(vkQueueSubmit)                                                             \
  X(vkResetCommandPool)                                                        \
  X(vkResetDescriptorPool)                                                     \
  X(vkResetFences)                                                             \
  X(vkUpdateDescriptorSets)                                                    \
  X(vkWaitForFences)

namespace vyre::vulkan {

/// The loader's entry points and a `VkInstance`. Thread-safe.
///
/// With VYRE_VULKAN_VALIDATE=1 in the environment, the Khronos validation layer
/// watches every call, and `check` reports what it finds.
class Instance {
public:
  /// The process's instance, which is never destroyed: the loader would unload
  /// the drivers with it, and not all survive being loaded again and again.
  /// Fails with `NoDevice`, or with `DeviceFault` if validation is asked for
  /// and its layer is missing.
  static Result<const Instance *> get();

  VkInstance getHandle() const { return handle; }

  /// Null if the loader lacks the entry point.
  template <typename Function>
  Function find(const char *name) const {
    return reinterpret_cast<Function>(getAddress(handle, name));
  }

  /// Whether what arrived in Vulkan `version` may be used: an older validation
  /// layer would call it an error.
  bool understands(uint32_t version) const { return version <= layerVersion; }

  /// Success, unless `result` is a failure to do `action`, or the validation
  /// layer has complained of a call of this thread since its last check.
  Status check(VkResult result, std::string_view action) const;

#define VYRE_DECLARE(name) PFN_##name name = nullptr;
  VYRE_VULKAN_FUNCTIONS(VYRE_DECLARE)
#undef VYRE_DECLARE

private:
  Status open(bool validates);
  Status findLayer();
  Status listen();

  PFN_vkGetInstanceProcAddr getAddress = nullptr;
  VkInstance handle = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  uint32_t layerVersion = UINT32_MAX;
};

/// Makes Vulkan's two calls for a list: `query(arguments..., &count, items)`.
/// If either fails, the list is empty.
template <typename T, typename Query, typename... Arguments>
std::vector<T> enumerate(const T &blank, Query query, Arguments... arguments) {
  uint32_t count = 0;
  auto ask = [&](T *items) {
    if constexpr (std::is_void_v<decltype(query(arguments..., &count, items))>)
      query(arguments..., &count, items);
    else if (query(arguments..., &count, items) < VK_SUCCESS)
      count = 0;
  };
  ask(nullptr);
  std::vector<T> items(count, blank);
  if (count != 0)
    ask(items.data());
  items.resize(count);
  return items;
}

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_INSTANCE_H
