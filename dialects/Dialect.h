// The vyre dialect, its types and its attributes.

#ifndef VYRE_DIALECTS_DIALECT_H
#define VYRE_DIALECTS_DIALECT_H

#include <vyre/Signature.h>

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/Dialect.h.inc"
#include "dialects/Enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Types.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/Attributes.h.inc"

namespace vyre {

/// Scalars are builtin types: `bool` is i1, a signed type is signless, and
/// `u32` is ui32.
mlir::Type getScalarType(mlir::MLIRContext *context, DataType type);
bool isScalarType(mlir::Type type);

/// The type of a scalar, or of a buffer's elements.
DataType getDataType(mlir::Type type);
inline DataType getDataType(mlir::Value value) {
  return getDataType(value.getType());
}

/// The rank of a buffer.
unsigned getRank(mlir::Value buffer);

/// The type as in program text, such as "u32" or "f32[?, ?]".
std::string formatType(mlir::Type type);

mlir::LogicalResult verifySignatureOp(mlir::Operation *op);
mlir::LogicalResult verifyAtomicOp(mlir::Operation *op);

/// The op's operands and results follow the signature in its record.
template <typename Op>
struct HasSignature : mlir::OpTrait::TraitBase<Op, HasSignature> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifySignatureOp(op);
  }
};

template <typename Op>
struct IsAtomic : mlir::OpTrait::TraitBase<Op, IsAtomic> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyAtomicOp(op);
  }
};

} // namespace vyre

#endif // VYRE_DIALECTS_DIALECT_H
