#ifndef VYRE_BACKENDS_SPIRV_ARITHMETIC_H
#define VYRE_BACKENDS_SPIRV_ARITHMETIC_H

#include "backends/spirv/ModuleBuilder.h"

namespace vyre::vulkan {

/// Emits one of the `arith` and `math` ops that `lowerKernels` uses, or an
/// approximation. Returns null for any other op.
mlir::Value emitArithmetic(ModuleBuilder &b, mlir::Operation *op,
                           mlir::ValueRange operands);

/// An op that a driver might contract or fold.
bool isFloatArithmetic(mlir::Operation *op);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_SPIRV_ARITHMETIC_H
