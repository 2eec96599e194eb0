#ifndef VYRE_BACKENDS_LOWERING_SCALARS_H
#define VYRE_BACKENDS_LOWERING_SCALARS_H

#include "backends/Target.h"
#include "dialects/Ops.h"

namespace vyre {

/// What holds a scalar in a kernel: a signless integer, f32 or f64. The 16-bit
/// floats are held as their bits.
mlir::Type getRegisterType(mlir::MLIRContext *context, DataType type);

mlir::Value lowerConstant(mlir::ImplicitLocOpBuilder &builder, DataType type,
                          uint64_t bits);

/// Emits a primitive scalar op in `arith` and `math`, given its lowered
/// operands. Returns null if there is no such lowering, as for the float ops
/// that `legalizeFloats` replaces.
mlir::Value lowerScalarOp(mlir::ImplicitLocOpBuilder &builder,
                          mlir::Operation *op, mlir::ValueRange operands,
                          const Target &target);

} // namespace vyre

#endif // VYRE_BACKENDS_LOWERING_SCALARS_H
