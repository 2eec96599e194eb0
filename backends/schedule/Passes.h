// The passes from an inlined program to a host function and kernels, in order.
// Every backend shares them; a Target supplies the parameters.

#ifndef VYRE_BACKENDS_SCHEDULE_PASSES_H
#define VYRE_BACKENDS_SCHEDULE_PASSES_H

#include "backends/Target.h"
#include "dialects/Ops.h"

namespace vyre {

/// Replaces each `check` by code that records the first failure, and by a
/// `sched.raise` on the host.
mlir::LogicalResult lowerChecks(mlir::ModuleOp module);

/// Rewrites `contract`, `scatter`, `pairwise`, subgroup reductions and
/// `tensor_matmul` in terms of `map`, `reduce`, `dispatch` and loops.
mlir::LogicalResult decomposeForms(mlir::ModuleOp module, const Target &target);

/// Puts a `canonicalize` wherever a computed NaN's bits could be observed. From
/// here on, a float op other than `canonicalize` may give any NaN.
mlir::LogicalResult placeCanonicalNans(mlir::ModuleOp module);

/// Whether a scalar op passes on the bits of a NaN.
bool keepsBits(mlir::Operation *op);
/// Removes each `canonicalize` whose bits go only to make another NaN.
mlir::LogicalResult pruneCanonicalNans(mlir::ModuleOp module);

/// Folds views away, and turns each access into a flat one under the bounds
/// checks that cannot be proved.
mlir::LogicalResult lowerAccesses(mlir::ModuleOp module);

/// Gives each outermost form a copy without the bounds checks that the host can
/// test for all of it at once, and then simplifies its indices.
mlir::LogicalResult hoistBounds(mlir::ModuleOp module);

/// Turns each outermost form and `dispatch` into launches.
mlir::LogicalResult scheduleForms(mlir::ModuleOp module, const Target &target);

/// Gathers the remaining device work into serial launches, and outlines every
/// launch. The function then holds only what a Plan can do.
mlir::LogicalResult outlineKernels(mlir::ModuleOp module, const Target &target);

/// Unrolls the short loops of a GPU's kernels, with their loads first.
mlir::LogicalResult batchLoads(mlir::ModuleOp module, const Target &target);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_PASSES_H
