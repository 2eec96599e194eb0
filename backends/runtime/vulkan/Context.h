#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H

#include "backends/runtime/vulkan/Adapter.h"

#include <array>
#include <atomic>
#include <mutex>
#include <shared_mutex>

namespace vyre::vulkan {

template <typename Handle>
struct Destroyer {
  using Function = void(VKAPI_PTR *)(VkDevice, Handle,
                                     const VkAllocationCallbacks *);
  VkDevice device = VK_NULL_HANDLE;
  Function function = nullptr;
  void operator()(Handle handle) const { function(device, handle, nullptr); }
};

/// An object of a `VkDevice`, which must outlive it.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle>>;

struct Uncounter {
  void operator()(std::atomic<uint32_t> *count) const { --*count; }
};

/// A buffer with memory of its own. Its context must outlive it.
struct Allocation {
  /// Its place in the context's count of allocations.
  std::unique_ptr<std::atomic<uint32_t>, Uncounter> counted;
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  /// A multiple of 4.
  size_t size = 0;
  /// Null unless the allocation is for the host. It is coherent.
  std::byte *mapped = nullptr;
};

enum class Residence : uint8_t { Device, Host };

/// A `VkDevice` and its one queue. Thread-safe. Once the device is lost, every
/// submission and wait fails.
class Context {
public:
  static Result<std::unique_ptr<Context>> open(unsigned ordinal);
  ~Context();

  const Instance &getInstance() const { return vk; }
  const Adapter &getAdapter() const { return adapter; }
  VkDevice getHandle() const { return handle; }

  /// Calls a vkCreate or vkAllocate function, and pairs its object with the
  /// function that destroys it.
  template <typename Handle, typename Create, typename Info>
  Result<Owned<Handle>> create(
      Create create,
      void(VKAPI_PTR *destroy)(VkDevice, Handle, const VkAllocationCallbacks *),
      const Info &info, std::string_view action) const {
    Handle created = VK_NULL_HANDLE;
    VkResult result = create(handle, &info, nullptr, &created);
    Owned<Handle> owned(result == VK_SUCCESS ? created : nullptr,
                        {handle, destroy});
    if (Status status = vk.check(result, action); !status)
      return status.error();
    return owned;
  }

  /// A buffer for kernels and for transfers, of at least `size` bytes.
  Result<Allocation> allocate(size_t size, Residence residence) const;

  /// Puts the commands in the queue. If they got there, even with an error,
  /// sets `submission` to their number, which counts from 1.
  Status submit(VkCommandBuffer commands, uint64_t &submission) const;
  /// Waits for that submission and all before it.
  Status await(uint64_t submission) const;
  Status drain() const { return await(submitted); }

  /// Call this before a buffer that recordings may name is freed.
  void advanceGeneration() const { ++generation; }
  uint64_t getGeneration() const { return generation; }

private:
  Context(const Instance &vk, Adapter adapter)
      : vk(vk), adapter(std::move(adapter)) {}
  Status createDevice();
  std::optional<uint32_t> chooseMemoryType(const VkMemoryRequirements &needs,
                                           Residence residence) const;
  VkResult awaitFence(VkFence fence) const;
  Status checkQueue(VkResult result) const;

  const Instance &vk;
  Adapter adapter;
  VkPhysicalDeviceMemoryProperties memories{};
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  mutable std::mutex queueMutex;

  /// Submissions take turns at these, which bounds how many are in flight.
  struct Fence {
    Owned<VkFence> handle;
    /// Shared while waiting, so that the fence is not reset meanwhile.
    std::shared_mutex mutex;
    /// The one that signals it; 0 if it is reset and there is none.
    uint64_t submission = 0;
  };
  mutable std::array<Fence, 16> fences;
  mutable std::atomic<uint64_t> submitted = 0;
  /// No submission up to this one is in flight.
  mutable std::atomic<uint64_t> completed = 0;
  mutable std::atomic<uint64_t> generation = 0;
  mutable std::atomic<uint32_t> allocationCount = 0;
  mutable std::atomic<bool> isLost = false;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H
