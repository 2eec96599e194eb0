#include "backends/runtime/vulkan/Faults.h"

#include "backends/runtime/VerifyPlan.h"

#include <atomic>
#include <utility>

using namespace vyre;
using namespace vyre::vulkan;

Status FaultWord::take(const DeviceInfo &device) const {
  std::atomic_ref cell(*reinterpret_cast<uint32_t *>(memory.mapped));
  uint32_t word = cell.load(std::memory_order_relaxed);
  if (word == 0)
    return {};
  cell.store(0, std::memory_order_relaxed);
  if (word > pipelines.size())
    return plan::describeMalformed("the fault word names no kernel");
  return Error{
      ErrorCode::UnsupportedByBackend,
      "the driver of " + device.name +
          " caps loop trips, and cut a loop of this kernel short",
      pipelines[word - 1].kernel->location,
      {{"use another backend, or a newer driver than " + device.driver}}};
}

void DeferredFaults::gather() {
  for (const FaultWord *word : words)
    if (Status fault = word->take(device); first)
      first = std::move(fault);
}

void DeferredFaults::watch(const FaultWord &word) {
  std::scoped_lock lock(mutex);
  words.push_back(&word);
}

void DeferredFaults::settle(const FaultWord &word) {
  std::scoped_lock lock(mutex);
  gather();
  std::erase(words, &word);
}

Status DeferredFaults::peek() {
  std::scoped_lock lock(mutex);
  gather();
  return first;
}

Status DeferredFaults::take() {
  std::scoped_lock lock(mutex);
  gather();
  return std::exchange(first, Status());
}
