#ifndef VYRE_BACKENDS_FLOATS_SUBNORMALS_H
#define VYRE_BACKENDS_FLOATS_SUBNORMALS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace vyre::floats {

/// The `f32` and `f64` ops under `root` that give the same result whether or
/// not the device flushes, and so need no guard.
llvm::DenseSet<mlir::Operation *> findFlushProofOps(mlir::Operation *root);

/// Vouches that an op meets no subnormal, or that its result is then unused.
void markFlushProof(mlir::Operation *op);

} // namespace vyre::floats

#endif // VYRE_BACKENDS_FLOATS_SUBNORMALS_H
