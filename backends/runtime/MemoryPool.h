#ifndef VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H
#define VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H

#include "backends/runtime/Device.h"

namespace vyre {

/// Recycles the memory of one stream, so that a repeated run allocates nothing.
/// The stream's order makes it safe to reuse a block that launches in flight
/// still name. The pool holds about twice the most ever in use at once, at
/// most.
class MemoryPool {
public:
  MemoryPool(Device &device, Stream &stream) : device(device), stream(stream) {}

  /// A block of at least `size` bytes, which may be 0.
  Result<Memory> take(size_t size);
  void giveBack(Memory memory);
  /// Notes that a block which was taken will never come back.
  void forget(const Memory &memory) { usedBytes -= memory.size; }

private:
  Result<Memory> allocate(size_t size);
  Status shrinkTo(size_t limit);

  Device &device;
  Stream &stream;
  /// The longest idle comes first.
  std::vector<Memory> idle;
  size_t idleBytes = 0;
  size_t usedBytes = 0;
  size_t peakBytes = 0;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H
