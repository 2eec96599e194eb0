#ifndef VYRE_IR_STRUCTURE_H
#define VYRE_IR_STRUCTURE_H

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// The deepest that regions may nest, and the longest chain of views. Both are
/// counted through calls, so inlining cannot exceed them and a pass may
/// recurse.
inline constexpr unsigned maxNesting = 256;

/// Checks what the dialect's verifier takes for granted, on any module at all:
/// it holds vyre's ops alone, with nothing that a .vyb file could not keep;
/// every operand is in scope; and it is within `maxNesting`. Emits an error if
/// not.
mlir::LogicalResult verifyStructure(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_IR_STRUCTURE_H
