#include "backends/runtime/vulkan/Context.h"

#include "ir/core/Try.h"

#include <chrono>

using namespace vyre;
using namespace vyre::vulkan;

Result<std::unique_ptr<Context>> Context::open(unsigned ordinal) {
  VYRE_LET(instance, Instance::get());
  VYRE_LET(adapter, findAdapter(*instance, ordinal));
  std::unique_ptr<Context> context(new Context(*instance, std::move(adapter)));
  VYRE_TRY(context->createDevice());
  return context;
}

Context::~Context() {
  if (!handle)
    return;
  for (Fence &fence : fences)
    fence.handle.reset();
  vk.vkDestroyDevice(handle, nullptr);
}

Status Context::createDevice() {
  float priority = 1;
  VkDeviceQueueCreateInfo queueInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = adapter.queueFamily,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  Features &features = adapter.features;
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = features.link(),
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queueInfo,
                          .enabledExtensionCount =
                              static_cast<uint32_t>(features.extensions.size()),
                          .ppEnabledExtensionNames =
                              features.extensions.data()};
  VkDevice created = VK_NULL_HANDLE;
  VkResult result = vk.vkCreateDevice(adapter.handle, &info, nullptr, &created);
  if (result == VK_SUCCESS)
    handle = created;
  VYRE_TRY(vk.check(result, "open " + adapter.info.name));
  vk.vkGetDeviceQueue(handle, adapter.queueFamily, 0, &queue);
  vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle, &memories);
  VkFenceCreateInfo fenceInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  for (Fence &fence : fences) {
    VYRE_LET(fenceHandle, create(vk.vkCreateFence, vk.vkDestroyFence, fenceInfo,
                                 "create a fence"));
    fence.handle = std::move(fenceHandle);
  }
  return {};
}

std::optional<uint32_t>
Context::chooseMemoryType(const VkMemoryRequirements &needs,
                          Residence residence) const {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  // These types need features that are not enabled.
  constexpr VkMemoryPropertyFlags barred =
      VK_MEMORY_PROPERTY_PROTECTED_BIT |
      VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  // Vulkan lists a type before those that add flags to it, so the first match
  // for the device is not host-visible unless all are.
  bool forHost = residence == Residence::Host;
  for (VkMemoryPropertyFlags wanted :
       {forHost ? mappable | cached : local, forHost ? mappable : local}) {
    for (uint32_t i = 0; i < memories.memoryTypeCount; ++i) {
      const VkMemoryType &type = memories.memoryTypes[i];
      if ((needs.memoryTypeBits >> i & 1) &&
          (type.propertyFlags & (wanted | barred)) == wanted &&
          needs.size <= memories.memoryHeaps[type.heapIndex].size)
        return i;
    }
  }
  return std::nullopt;
}

Result<Allocation> Context::allocate(size_t size, Residence residence) const {
  std::string action = "allocate " + std::to_string(size) + " bytes";
  // A driver need not check this limit.
  decltype(Allocation::counted) counted(&allocationCount);
  if (++allocationCount > adapter.maxAllocations)
    return vk.check(VK_ERROR_TOO_MANY_OBJECTS, action).error();
  // vkCmdFillBuffer clears whole words.
  size = (size + 3) / 4 * 4;
  VYRE_LET(buffer, create(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                          VkBufferCreateInfo{
                              .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                              .size = size,
                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                          action));
  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(handle, buffer.get(), &needs);
  std::optional<uint32_t> type = chooseMemoryType(needs, residence);
  if (!type)
    return vk.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, action).error();
  VYRE_LET(memory, create(vk.vkAllocateMemory, vk.vkFreeMemory,
                          VkMemoryAllocateInfo{
                              .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .allocationSize = needs.size,
                              .memoryTypeIndex = *type},
                          action));
  VYRE_TRY(vk.check(
      vk.vkBindBufferMemory(handle, buffer.get(), memory.get(), 0), action));
  void *mapped = nullptr;
  if (residence == Residence::Host)
    VYRE_TRY(vk.check(
        vk.vkMapMemory(handle, memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
        action));
  return Allocation{std::move(counted), std::move(memory), std::move(buffer),
                    size, static_cast<std::byte *>(mapped)};
}

VkResult Context::awaitFence(VkFence fence) const {
  // Waking from a sleep takes longer than a small kernel does, so poll first;
  // but not where the kernel itself needs this processor.
  using Clock = std::chrono::steady_clock;
  if (adapter.type != VK_PHYSICAL_DEVICE_TYPE_CPU) {
    auto deadline = Clock::now() + std::chrono::milliseconds(5);
    while (Clock::now() < deadline)
      if (VkResult result = vk.vkGetFenceStatus(handle, fence);
          result != VK_NOT_READY)
        return result;
  }
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT)
    result = vk.vkWaitForFences(handle, 1, &fence, VK_TRUE, UINT64_MAX);
  return result;
}

/// A lost device may signal fences for work that it never did, and need not say
/// again that it is lost.
Status Context::checkQueue(VkResult result) const {
  if (result == VK_ERROR_DEVICE_LOST)
    isLost = true;
  return vk.check(isLost ? VK_ERROR_DEVICE_LOST : result, "run the kernels");
}

Status Context::submit(VkCommandBuffer commands, uint64_t &submission) const {
  std::scoped_lock queueLock(queueMutex);
  uint64_t next = submitted + 1;
  Fence &fence = fences[next % fences.size()];
  VYRE_TRY(await(fence.submission));

  std::scoped_lock fenceLock(fence.mutex);
  VkFence signal = fence.handle.get();
  VkResult result = VK_SUCCESS;
  // A later fence may have told that this one's work is done before this one is
  // itself signalled.
  if (fence.submission != 0)
    result = awaitFence(signal);
  if (result == VK_SUCCESS)
    result = vk.vkResetFences(handle, 1, &signal);
  if (result == VK_SUCCESS) {
    fence.submission = 0;
    VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .commandBufferCount = 1,
                      .pCommandBuffers = &commands};
    result = vk.vkQueueSubmit(queue, 1, &info, signal);
  }
  if (result == VK_SUCCESS)
    submitted = submission = fence.submission = next;
  return checkQueue(result);
}

Status Context::await(uint64_t submission) const {
  uint64_t known = completed;
  if (submission <= known)
    return checkQueue(VK_SUCCESS);
  Fence &fence = fences[submission % fences.size()];
  std::shared_lock lock(fence.mutex);
  // A fence passes to another submission only after it was signalled.
  VkResult result = fence.submission == submission
                        ? awaitFence(fence.handle.get())
                        : VK_SUCCESS;
  while (result == VK_SUCCESS && known < submission &&
         !completed.compare_exchange_weak(known, submission)) {
  }
  return checkQueue(result);
}
