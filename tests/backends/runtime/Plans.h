// Hand-made Plans, and the devices to run them on.

#ifndef VYRE_TESTS_BACKENDS_RUNTIME_PLANS_H
#define VYRE_TESTS_BACKENDS_RUNTIME_PLANS_H

#include "backends/runtime/Runtime.h"
#include "tests/ir/core/Expect.h"

#include <functional>

namespace vyre::test {

/// A device, and a Plan for it that has two kernels and no steps.
struct Target {
  std::shared_ptr<Device> device;
  plan::Plan plan;

  std::unique_ptr<Executable> load() const {
    return expectValue(loadPlan(plan, device));
  }
};

/// (data; stride, amount): workgroup i adds amount + i to byte i * stride.
inline constexpr uint32_t addBytesKernel = 0;
/// (from, to; 17 scalars s): to[1] += from[0] + s[14] * s[15] - s[16].
inline constexpr uint32_t accumulateKernel = 1;

Target getCpuTarget(unsigned threads);
/// With the validation layer on.
Target getVulkanTarget();
/// Empty, after saying so, where there is no such device.
std::optional<Target> getCudaTarget();
void forEachTarget(const std::function<void(Target)> &test);

/// Makes the Plan apply `addBytesKernel` to its strided parameter `data`, with
/// the parameter `amount`.
void planAddBytes(plan::Plan &plan);
/// Makes the Plan allocate `size` zeroed bytes, apply `addBytesKernel` to them
/// with an amount of 1, and return them twice.
void planNewBytes(plan::Plan &plan);

inline Buffer makeIndex(int64_t value) {
  return Buffer::scalar(DataType::Index, value);
}

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_RUNTIME_PLANS_H
