// What the Vulkan specification lets a driver do, and lavapipe never does.

#include "backends/runtime/vulkan/Context.h"
#include "tests/backends/runtime/Plans.h"

using namespace vyre;
using namespace vyre::test;
using namespace vyre::vulkan;

namespace {
/// Replaces one of the driver's functions while it lives.
template <auto Member>
class Replacement {
public:
  using Function = std::remove_cvref_t<decltype(Instance().*Member)>;
  static inline Function original = nullptr;

  explicit Replacement(Function function)
      : instance(const_cast<Instance &>(*expectValue(Instance::get()))) {
    original = std::exchange(instance.*Member, function);
  }
  ~Replacement() { instance.*Member = original; }

private:
  Instance &instance;
};
} // namespace

static Target getTargetOfNewBytes() {
  Target target = getVulkanTarget();
  planNewBytes(target.plan);
  return target;
}

TEST_CASE("a lost device fails every later call, though it says so only once") {
  Target target = getTargetOfNewBytes();
  auto executable = target.load();
  {
    Replacement<&Instance::vkQueueSubmit> losing(
        [](auto...) { return VK_ERROR_DEVICE_LOST; });
    expectError(executable->run({makeIndex(4)}), ErrorCode::DeviceFault,
                "the device was lost");
  }
  expectError(executable->run({makeIndex(4)}), ErrorCode::DeviceFault, "lost");
  expectError(waitFor(*target.device), ErrorCode::DeviceFault, "lost");
  expectValue(getTargetOfNewBytes().load()->run({makeIndex(4)}));
}

TEST_CASE("a run that exhausts the device's memory can be made again") {
  Target target = getTargetOfNewBytes();
  using Allocating = Replacement<&Instance::vkAllocateMemory>;
  static int allowed = 0;
  // Each allocation of a run takes its turn to be the first that fails.
  for (int turn = 0;; ++turn) {
    auto executable = target.load();
    allowed = turn;
    {
      Allocating scarce([](auto... arguments) {
        return allowed-- > 0 ? Allocating::original(arguments...)
                             : VK_ERROR_OUT_OF_DEVICE_MEMORY;
      });
      auto starved = executable->run({makeIndex(2)});
      if (starved && turn > 0)
        break;
      expectError(starved, ErrorCode::OutOfMemory, "the device is out of");
    }
    CHECK(getBits(expectValue(executable->run({makeIndex(2)}))[0]) ==
          Bits{1, 2});
  }
}

TEST_CASE("no more allocations are made than the device allows") {
  getVulkanTarget();
  using Describing = Replacement<&Instance::vkGetPhysicalDeviceProperties2>;
  Describing strict(
      [](VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
        Describing::original(device, properties);
        properties->properties.limits.maxMemoryAllocationCount = 2;
      });
  auto context = expectValue(Context::open(0));
  Allocation kept = expectValue(context->allocate(8, Residence::Device));
  for (int round = 0; round < 2; ++round) {
    Allocation last = expectValue(context->allocate(8, Residence::Device));
    expectError(context->allocate(8, Residence::Device), ErrorCode::OutOfMemory,
                "too many objects");
  }
}
