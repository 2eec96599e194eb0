#ifndef VYRE_BACKENDS_SCHEDULE_TREESTACK_H
#define VYRE_BACKENDS_SCHEDULE_TREESTACK_H

#include "backends/schedule/Combiners.h"

namespace vyre {

/// Emits an `adjacent` tree whose elements arrive one at a time.
/// It works as a binary counter does: after `count` elements, level k
/// holds a complete subtree of 2^k if bit k of `count` is set.
class TreeStack {
public:
  /// Has room in private memory for fewer than 2^levels elements.
  TreeStack(SchedBuilder &b, mlir::TypeRange types, Combine combine,
            int64_t levels = 63)
      : TreeStack(b, b.createLocal(types, levels), b.index(0), combine) {}
  /// Keeps its levels in `slots`, from the offset `first` on.
  TreeStack(SchedBuilder &b, mlir::ValueRange slots, mlir::Value first,
            Combine combine)
      : b(b), combine(combine), slots(slots), first(first) {}

  /// Adds the element that follows `count` others.
  void push(mlir::Value count, mlir::ValueRange element);

  /// The tree of the `count` elements so far, of which there is at least one.
  Values fold(mlir::Value count);

private:
  SchedBuilder &b;
  Combine combine;
  Values slots;
  mlir::Value first;
};

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_TREESTACK_H
