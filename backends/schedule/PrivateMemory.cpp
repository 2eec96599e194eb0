#include "backends/schedule/PrivateMemory.h"

#include "backends/schedule/Builder.h"
#include "dialects/SourceLibrary.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace vyre;

namespace {
struct PrivateArray {
  sched::LocalOp local;
  /// Where it is made and where it is live, as positions in a walk.
  unsigned made, first, last;
  uint64_t offset = 0;

  uint64_t getEnd() { return offset + local.getCount(); }
};
} // namespace

/// The arrays, under the unsigned type of their elements' size. An array starts
/// undefined, so no loop around its own op keeps it live. Any other loop that
/// uses it does, to its end.
static auto findPrivateArrays(sched::KernelOp kernel) {
  llvm::DenseMap<Operation *, unsigned> starts, ends;
  unsigned position = 0;
  kernel->walk([&](Operation *op, const WalkStage &stage) {
    starts.try_emplace(op, ++position);
    if (stage.isAfterAllRegions())
      ends[op] = position;
  });

  llvm::MapVector<Type, SmallVector<PrivateArray>> arrays;
  SchedBuilder b(kernel);
  kernel.walk([&](sched::LocalOp local) {
    if (local.getShared() ||
        !llvm::all_of(local->getUsers(),
                      llvm::IsaPred<sched::LoadOp, sched::StoreOp>))
      return;
    PrivateArray array{local, starts[local], position, 0};
    for (Operation *user : local->getUsers()) {
      Operation *around = local->getBlock()->findAncestorOpInBlock(*user);
      array.first = std::min(array.first, starts[around]);
      array.last = std::max(array.last, ends[around]);
    }
    arrays[b.getType(getUnsignedType(getDataType(local.getType())))].push_back(
        array);
  });
  return arrays;
}

/// Puts each array in the first gap that fits, longest first. Returns the
/// number of elements that they take.
static uint64_t assignOffsets(MutableArrayRef<PrivateArray> arrays) {
  llvm::sort(arrays, [](PrivateArray x, PrivateArray y) {
    return std::pair(y.local.getCount(), x.made) <
           std::pair(x.local.getCount(), y.made);
  });
  SmallVector<PrivateArray *> byOffset;
  uint64_t total = 0;
  for (PrivateArray &array : arrays) {
    for (PrivateArray *other : byOffset)
      if (other->first <= array.last && array.first <= other->last &&
          other->offset < array.getEnd())
        array.offset = std::max(array.offset, other->getEnd());
    byOffset.insert(llvm::partition_point(byOffset,
                                          [&](const PrivateArray *other) {
                                            return other->offset <=
                                                   array.offset;
                                          }),
                    &array);
    total = std::max(total, array.getEnd());
  }
  return total;
}

static void moveInto(Value whole, PrivateArray array) {
  auto offset = static_cast<int64_t>(array.offset);
  for (Operation *user : llvm::make_early_inc_range(array.local->getUsers())) {
    SchedBuilder b(user);
    if (auto load = dyn_cast<sched::LoadOp>(user)) {
      Value bits = b.load(whole, b.add(load.getOffset(), offset));
      replaceOp(load, b.fromWord(bits, getDataType(load.getType())));
      continue;
    }
    auto store = cast<sched::StoreOp>(user);
    Value bits = b.cast(b.toWord(store.getValue()), getDataType(whole));
    b.store(bits, whole, b.add(store.getOffset(), offset));
    store.erase();
  }
  array.local.erase();
}

void vyre::overlayPrivateArrays(sched::KernelOp kernel) {
  for (auto &[type, arrays] : findPrivateArrays(kernel)) {
    SchedBuilder b(&kernel.getBody().front().front());
    Value whole =
        b.createLocal(type, static_cast<int64_t>(assignOffsets(arrays)))[0];
    for (const PrivateArray &array : arrays)
      moveInto(whole, array);
  }
}
