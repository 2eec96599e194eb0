#include "backends/runtime/MemoryPool.h"

#include "ir/core/Try.h"

#include <algorithm>
#include <bit>

using namespace vyre;

/// Rounds up by at most a sixteenth, so that a size that creeps upward in a
/// loop seldom needs a new block.
static size_t roundToSizeClass(size_t size) {
  size_t step = std::max<size_t>(256, std::bit_floor(size) / 16);
  return std::max(step, (size + step - 1) / step * step);
}

Result<Memory> MemoryPool::take(size_t size) {
  size = std::min<uint64_t>(roundToSizeClass(size),
                            device.getInfo().maxBufferBytes);
  // Of equally good blocks, the latest is the likeliest to be in a cache.
  auto best = idle.end();
  for (auto block = idle.end(); block != idle.begin();) {
    --block;
    if (block->size < size || block->size / 2 > size)
      continue;
    if (best == idle.end() || block->size < best->size)
      best = block;
    if (best->size == size)
      break;
  }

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
