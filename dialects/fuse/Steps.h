// The steps of fusion. Each keeps the bytes by itself, takes time linear in the
// size of what it is given, and says whether it changed anything. They leave
// unused and equal values for the simplifier.

#ifndef VYRE_DIALECTS_FUSE_STEPS_H
#define VYRE_DIALECTS_FUSE_STEPS_H

#include "dialects/Ops.h"

namespace vyre::fuse {

enum class Partners : uint8_t {
  /// Loops of which one writes what the other touches.
  Dependent,
  /// Independent siblings as well.
  Any,
};

/// Merges loops of one block that stand near each other. The location of a
/// merged loop lists those of its parts.
bool mergeLoops(mlir::Block &block, Partners partners);

/// Remarks on the loops of a block that were merged, and on those that read
/// what an earlier one wrote. Each remark takes one from `budget`.
void explainMerges(mlir::Block &block, unsigned &budget);

/// Replaces the loads of a temporary that a form of this block fills by the
/// computation of their values, where that is cheap enough.
bool recomputeTemporaries(mlir::Block &block);

/// Replaces loads by the values known to be there, and erases the stores that
/// nothing reads.
bool forwardStores(FuncOp function);

/// Moves each `alloc` of a block to just before its first use, so that buffers
/// that are not needed at one time can share storage.
void sinkAllocs(mlir::Block &block);

/// After a `check` that two sizes of parameters are equal, uses one for both.
bool unifyCheckedSizes(FuncOp function);

/// An axis of a parameter, an `index` argument, or with no argument a constant.
struct EntrySize {
  mlir::BlockArgument argument;
  int64_t number;
};

/// A copy of a function, beside it, that is right if some sizes of its
/// parameters are equal.
struct Specialization {
  FuncOp copy;
  /// Pairs of sizes in the original.
  llvm::SmallVector<std::pair<EntrySize, EntrySize>> assumptions;
};

/// Assumes that the loops over an axis of a written buffer all have its size.
/// Gives nothing if they evidently do, or evidently need not.
std::optional<Specialization> specializeSizes(FuncOp function);

/// Makes `function` test the assumptions, and run the copy's body if they hold.
/// Returns that branch, or null if the function's results do not allow one.
/// Either way the copy is erased.
IfOp adoptSpecialization(FuncOp function, Specialization &specialization);

} // namespace vyre::fuse

#endif // VYRE_DIALECTS_FUSE_STEPS_H
