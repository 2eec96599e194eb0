#ifndef VYRE_DIALECTS_IMPORT_ASSUMPTIONS_H
#define VYRE_DIALECTS_IMPORT_ASSUMPTIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// Checks what the verifiers of upstream ops take for granted, and so must come
/// before them. On failure it has emitted an error.
mlir::LogicalResult checkVerifierAssumptions(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_IMPORT_ASSUMPTIONS_H
