// Exact edits of loops, which both `reassociate` and lifting make.
//
// An op's results cannot change, so an edit may replace a loop. Its body, and
// so its counter, always survive.

#ifndef VYRE_DIALECTS_TRANSFORMS_LOOPS_H
#define VYRE_DIALECTS_TRANSFORMS_LOOPS_H

#include "dialects/analysis/Folds.h"

namespace vyre {

/// The loop that a counter belongs to now.
inline ForOp getLoop(mlir::Value counter) {
  return llvm::cast<ForOp>(counter.getParentRegion()->getParentOp());
}
/// The counters of the `for` loops in `root`, inner loops before outer.
Values getLoopCounters(mlir::Operation *root);

/// Replaces an op that has regions by one with other operands and results, and
/// the same regions. `kept` lists the old results that are the first new ones.
mlir::Operation *rebuild(mlir::Operation *op, mlir::ValueRange operands,
                         mlir::TypeRange types, llvm::ArrayRef<unsigned> kept);
/// Gives a `for` or `while` one more carried value, which it passes on as it
/// is.
mlir::Operation *addCarried(mlir::Operation *loop, mlir::Value init);

/// Erases what nothing observes in `root`: ops, carried values, results of `if`
/// and local buffers. Returns what replaces `root`, or null if nothing is left.
mlir::Operation *prune(mlir::Operation *root);

/// Copies the ops of `nest` that `value` is computed from, down to those that
/// `mapping` has, and returns the copy of `value`.
mlir::Value recompute(IrBuilder &builder, mlir::Value value,
                      mlir::Operation *nest, mlir::IRMapping &mapping);

mlir::Value createAlloc(IrBuilder &builder, mlir::Type element,
                        mlir::ValueRange sizes);
mlir::Value createLoad(IrBuilder &builder, mlir::Value buffer,
                       mlir::ValueRange indices);

/// Fills an empty combiner with one op for each type.
void fillCombiner(IrBuilder &builder, mlir::Region &region,
                  mlir::TypeRange types, llvm::ArrayRef<Opcode> combiners);

/// Makes the chain that begins at `start` give its term alone.
void startFromIdentity(mlir::Value start, const Fold &fold);

/// Makes the counter go 0, 1, 2, ... A loop of 2^63 trips or more, which cannot
/// reach its end, may be left with none.
void normalizeCounter(ForOp loop);

/// Computes from the counter each carried integer that grows by an invariant
/// amount.
void closeInductions(ForOp loop);

/// Turns a `while` that compares a stepped integer with a bound into a `for`.
/// If the integer could wrap, both stand in a `Versioned` `if`.
void countTrips(WhileOp loop);

/// Whether a `for` reads `y[i - 1]` only to fold it into `y[i]`. If so, and the
/// combiner and `y` pass `accept`, it now carries that element.
bool carryPreviousElement(ForOp loop,
                          llvm::function_ref<bool(Opcode, mlir::Value)> accept);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_LOOPS_H
