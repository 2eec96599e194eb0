#ifndef VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H
#define VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H

#include "backends/runtime/vulkan/Adapter.h"

#include <mutex>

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

/// A buffer with memory of its own.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  /// A multiple of 4.
  size_t size = 0;
  /// Null unless the allocation is for the host. It is coherent.
  std::byte *mapped = nullptr;
};

enum class Residence : uint8_t { Device, Host };

/// A `VkDevice` and its one queue. Thread-safe.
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

  /// Submits the commands and waits for them. `fence` must be unsignalled, and
  /// is left so.
  Status execute(VkCommandBuffer commands, VkFence fence) const;

private:
  Context(const Instance &vk, Adapter adapter)
      : vk(vk), adapter(std::move(adapter)) {}
  Status createDevice();
  std::optional<uint32_t> chooseMemoryType(const VkMemoryRequirements &needs,
                                           Residence residence) const;
  VkResult await(VkFence fence) const;

  const Instance &vk;
  Adapter adapter;
  VkPhysicalDeviceMemoryProperties memories{};
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  mutable std::mutex queueMutex;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_RUNTIME_VULKAN_CONTEXT_H
