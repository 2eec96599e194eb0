// The shape of a nest of loops and forms: what encloses an op, what it writes,
// and which of its values are the same.

#ifndef VYRE_DIALECTS_ANALYSIS_NESTS_H
#define VYRE_DIALECTS_ANALYSIS_NESTS_H

#include "dialects/Ops.h"

namespace vyre {

/// Whether a region of `op` defines `value`, at any depth.
bool isInside(mlir::Value value, mlir::Operation *op);

/// Whether an op just before `op` could use `value`.
bool isAvailable(mlir::Value value, mlir::Operation *op);
/// Whether an op has no regions and no effects.
bool isPlainOp(mlir::Operation *op);
bool isPlainBlock(mlir::Block &block);
/// Whether `value` is computed by plain ops from values outside `nest`, and
/// from `others`.
bool isInvariant(mlir::Value value, mlir::Operation *nest,
                 mlir::ValueRange others = {});
/// Whether an op is or holds a loop or a form.
bool hasLoop(mlir::Operation *op);

/// Whether `root`, or an op in it, satisfies `predicate`.
bool hasOp(mlir::Operation *root,
           llvm::function_ref<bool(mlir::Operation *)> predicate);

/// Whether `op` satisfies `predicate`; for a call, whether an op of a function
/// that it reaches does.
bool isOrCalls(mlir::Operation *op,
               llvm::function_ref<bool(mlir::Operation *)> predicate);

/// The values from outside `op` that it or its regions use.
llvm::SmallSetVector<mlir::Value, 8> getInputs(mlir::Operation *op);

/// The counter of a `for`, or the indices of a form, if `region` receives them.
mlir::ValueRange getCounters(mlir::Region &region);
/// The counters around `op`, the innermost first, up to those of `outermost`.
llvm::SmallVector<mlir::Value>
getEnclosingCounters(mlir::Operation *op, mlir::Operation *outermost = nullptr);
/// Whether the loop counts 0, 1, 2, ...
bool isNormalized(ForOp loop);
/// For a counter that starts at 0 and steps by 1, what it stays below.
mlir::Value getExtent(mlir::Value counter);

/// The outermost parallel form or `dispatch` around `op`, or null.
mlir::Operation *getOutermostForm(mlir::Operation *op);

using Roots = llvm::SmallSetVector<mlir::Value, 4>;
/// The buffers, under any views, that `op` or an op in it may write or read.
Roots getWrittenRoots(mlir::Operation *op);
Roots getReadRoots(mlir::Operation *op);
/// Whether `op` writes a buffer that it does not itself allocate.
bool writesOuterBuffer(mlir::Operation *op);

/// The ops that read or write the elements of `buffer`, through any views, or
/// that return it.
llvm::SmallVector<mlir::Operation *> getAccessors(mlir::Value buffer);

/// The buffer and the indices of a `load` or a `store`.
struct Position {
  mlir::Value buffer;
  mlir::OperandRange indices;

  static std::optional<Position> of(mlir::Operation *op);
  /// Whether both are computed by the same ops from the same values.
  bool isSameAs(const Position &other) const;
  /// Whether both index one buffer, with different constants on some axis.
  bool isApartFrom(const Position &other) const;
};

/// Whether `second` runs after `first`, in its block or under `if`s of it, and
/// no op between them may write the element that `first` accesses.
bool isUnchangedUntil(mlir::Operation *first, mlir::Operation *second);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_NESTS_H
