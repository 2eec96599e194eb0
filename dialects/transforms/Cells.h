// Keeps an element of a buffer in a value instead.

#ifndef VYRE_DIALECTS_TRANSFORMS_CELLS_H
#define VYRE_DIALECTS_TRANSFORMS_CELLS_H

#include "dialects/transforms/Loops.h"

namespace vyre {

/// Loads and stores of one element.
using Cell = llvm::SmallVector<mlir::Operation *>;

/// Groups loads and stores by their position.
llvm::SmallVector<Cell> groupByPosition(llvm::ArrayRef<mlir::Operation *> ops);

/// Whether nothing but `if`, `for` and `while` lies between `outer` and each of
/// the cell's stores.
bool canThread(const Cell &cell, mlir::Operation *outer);

/// Replaces the cell's accesses in `block` by values, which start as `initial`.
/// Control flow on the way is replaced. Returns the value at the block's end.
mlir::Value threadCell(const Cell &cell, mlir::Block &block,
                       mlir::Value initial);

/// Whether a local buffer is only a few scalars, as spec/permissions.md defines
/// a variable. That definition may never change.
bool isVariable(AllocOp alloc);
/// Replaces a variable's accesses by values, and erases it.
void promoteVariable(AllocOp alloc);

/// Whether `carryCell` can avoid every access that the loop might not make. In
/// a parallel form such an access could be a race.
bool canCarry(const Cell &cell, ForOp loop);

/// Makes the loop carry a cell whose position is invariant: it is loaded before
/// the loop, and stored after. That keeps the bytes if the element is in
/// bounds, or if what is loaded from it bears on nothing else.
void carryCell(const Cell &cell, ForOp loop);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_CELLS_H
