// Takes an accumulation out of its loop and makes it a form. What the form
// needs of the loop is computed again, or waits in a buffer with an element per
// trip. These do as they are told: the caller answers for the order.

#ifndef VYRE_DIALECTS_TRANSFORMS_EXTRACT_H
#define VYRE_DIALECTS_TRANSFORMS_EXTRACT_H

#include "dialects/transforms/Loops.h"

namespace vyre {

/// Whether an op may neither move nor be repeated, or may not stand in a form.
/// A call is judged by the functions that it reaches.
bool isPinned(mlir::Operation *op);

/// Where a trip may load an element that it, and no other, overwrites later.
/// spec/permissions.md fixes which of these `reassociate` accepts.
enum class InPlace : uint8_t { Nowhere, AtCounter, AtShiftedCounter };

/// Whether the inputs of the folds at `positions` can all be computed before
/// the loop runs.
bool canComputeFirst(ForOp loop, llvm::ArrayRef<unsigned> positions,
                     InPlace inPlace);

/// Builds a region that computes the terms of those folds for one trip, passed
/// through `finish`. The loop is normalised, and `canComputeFirst` holds.
void fillWithTerms(IrBuilder &builder, mlir::Region &region, ForOp loop,
                   llvm::ArrayRef<unsigned> positions,
                   llvm::function_ref<Values(mlir::ValueRange)> finish);

/// Computes the running values of those folds by a `scan` before the loop,
/// which then loads them.
void extractScan(ForOp loop, llvm::ArrayRef<unsigned> positions);

/// The two factors of a term that is a product or a negated one; or nothing.
Values getFactors(IrBuilder &builder, mlir::Value term);

/// An update, and the loops around it that are to accumulate it.
struct Accumulation {
  StoreOp store;
  /// The counters from that of the outermost such loop inwards.
  Values counters;
  /// Those that the form runs over. The others become loops around it.
  Values sources;
  /// Whether data decides the position, so that the form is a `scatter`.
  bool scatters;
  Order order;
  /// Whether a `contract` of products is `fused`.
  bool fuses = false;
};

/// Whether the loops have the bounds, and the buffer the views, that
/// `extractAccumulation` needs.
bool canExtract(const Accumulation &accumulation);
/// Replaces the update by a form right after the outermost loop, in which
/// nothing else reads its buffer. Returns the counters of the new loops, inner
/// first.
Values extractAccumulation(const Accumulation &accumulation,
                           const Update &update);
/// If extracting left a loop to add into a sum for each block of its trips,
/// puts a loop over those blocks around it, so that lifting sees them to be
/// apart.
void splitIntoBlocks(ForOp loop);

/// Adds a float to an element, which keeps its bits if the float is -0.
void addUnlessNothing(IrBuilder &builder, mlir::Value total, mlir::Value buffer,
                      mlir::ValueRange indices);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_EXTRACT_H
