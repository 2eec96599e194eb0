// The verifier's rules of placement, for passes that move ops.

#ifndef VYRE_DIALECTS_VERIFIER_CONTEXT_H
#define VYRE_DIALECTS_VERIFIER_CONTEXT_H

#include "dialects/Ops.h"

namespace vyre {

bool isCombiner(mlir::Region *region);

/// Why an op may not stand in a parallel form or a dispatch, or nothing.
llvm::StringRef getHostReason(mlir::Operation *op);
/// Why an op cannot be part of a combiner, or nothing.
llvm::StringRef getCombinerReason(mlir::Operation *op);

/// Checks that `op` may stand where `site` does: `site` is the op itself, or a
/// call that reaches it.
mlir::LogicalResult verifyPlace(mlir::Operation *op, mlir::Operation *site);

} // namespace vyre

#endif // VYRE_DIALECTS_VERIFIER_CONTEXT_H
