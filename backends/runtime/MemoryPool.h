#ifndef VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H
#define VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H

#include "backends/runtime/Device.h"

namespace vyre {

/// Recycles the memory of one stream, so that a repeated run allocates nothing,
/// and gets the blocks that it got before. The device's order makes it safe to
/// reuse a block that launches in flight still name. The pool holds about twice
/// the most ever in use at once, at most.
class MemoryPool {
public:
  MemoryPool(Device &device, Stream &stream) : device(device), stream(stream) {}

  /// A block of at least `size` bytes, which may be 0. Its size is a multiple
  /// of 256, or the device's limit.
  Result<Memory> take(size_t size);
  void giveBack(Memory memory);
  /// Lets a block that was taken outlive the pool. If it does not, it may come
  /// back when its owner is dropped, by any thread. The stream must have been
  /// flushed.
  Memory lend(Memory memory);

private:
  struct Returns;

  void takeReturns();
  Result<Memory> allocate(size_t size);
  Status shrinkTo(size_t limit);

  Device &device;
  Stream &stream;
  /// The longest idle comes first.
  std::vector<Memory> idle;
  size_t idleBytes = 0;
  size_t usedBytes = 0;
  size_t peakBytes = 0;
  std::shared_ptr<Returns> returns;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_MEMORYPOOL_H
