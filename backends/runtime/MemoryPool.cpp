#include "backends/runtime/MemoryPool.h"

#include "ir/core/Try.h"

#include <algorithm>
#include <atomic>
#include <bit>

using namespace vyre;

/// Rounds up by at most a sixteenth, so that a size that creeps upward in a
/// loop seldom needs a new block.
static size_t roundToSizeClass(size_t size) {
  size_t step = std::max<size_t>(256, std::bit_floor(size) / 16);
  return std::max(step, (size + step - 1) / step * step);
}

/// Where lent blocks wait for the pool's own thread.
struct MemoryPool::Returns {
  /// A caller who drops many results at once gets most of the memory back.
  static constexpr size_t maxBlocks = 16;

  std::mutex mutex;
  std::vector<Memory> blocks;
  std::atomic<bool> isEmpty = true;
};

Memory MemoryPool::lend(Memory memory) {
  if (!returns)
    returns = std::make_shared<Returns>();
  usedBytes -= memory.size;
  Memory loan{memory.handle, memory.size};
  auto giveBack = [home = std::weak_ptr(returns),
                   memory = std::move(memory)](void *) mutable {
    Memory block = std::move(memory);
    std::shared_ptr<Returns> returns = home.lock();
    if (!returns)
      return;
    std::scoped_lock lock(returns->mutex);
    if (returns->blocks.size() < Returns::maxBlocks)
      returns->blocks.push_back(std::move(block));
    returns->isEmpty = false;
  };
  loan.owner = std::shared_ptr<void>(this, std::move(giveBack));
  return loan;
}

void MemoryPool::takeReturns() {
  if (!returns || returns->isEmpty)
    return;
  std::scoped_lock lock(returns->mutex);
  for (Memory &block : returns->blocks) {
    idleBytes += block.size;
    idle.push_back(std::move(block));
  }
  returns->blocks.clear();
  returns->isEmpty = true;
}

Result<Memory> MemoryPool::take(size_t size) {
  takeReturns();
  size = std::min<uint64_t>(roundToSizeClass(size),
                            device.getInfo().maxBufferBytes);
  // The choice ignores the order in which blocks came back, so that each run
  // names the same addresses as the last, and its batches can be replayed.
  auto best = idle.end();
  for (auto block = idle.begin(); block != idle.end(); ++block)
    if (block->size >= size && block->size / 2 <= size &&
        (best == idle.end() || std::pair(block->size, block->handle) <
                                   std::pair(best->size, best->handle)))
      best = block;

  Memory memory;
  if (best != idle.end()) {
    memory = std::move(*best);
    idle.erase(best);
    idleBytes -= memory.size;
  } else {
    VYRE_LET(fresh, allocate(size));
    memory = std::move(fresh);
  }
  usedBytes += memory.size;
  peakBytes = std::max(peakBytes, usedBytes);
  return memory;
}

void MemoryPool::giveBack(Memory memory) {
  usedBytes -= memory.size;
  idleBytes += memory.size;
  idle.push_back(std::move(memory));
}

Result<Memory> MemoryPool::allocate(size_t size) {
  constexpr size_t slack = 1 << 20;
  size_t needed = usedBytes + size;
  size_t peak = std::max(peakBytes, needed);
  VYRE_TRY(shrinkTo(peak + (peak - needed) + slack));
  Result<Memory> memory = device.allocate(size);
  if (memory || memory.error().code != ErrorCode::OutOfMemory || idle.empty())
    return memory;
  VYRE_TRY(shrinkTo(0));
  return device.allocate(size);
}

Status MemoryPool::shrinkTo(size_t limit) {
  if (idleBytes <= limit)
    return {};
  VYRE_TRY(stream.wait());
  auto kept = idle.begin();
  for (; idleBytes > limit; ++kept)
    idleBytes -= kept->size;
  idle.erase(idle.begin(), kept);
  return {};
}
