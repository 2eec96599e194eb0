#ifndef VYRE_BACKENDS_SPIRV_ARITHMETIC_H
#define VYRE_BACKENDS_SPIRV_ARITHMETIC_H

#include "backends/spirv/ModuleBuilder.h"

namespace vyre::vulkan {

/// Emits one of the `arith` and `math` ops that `lowerKernels` uses, or an
/// approximation. Returns null for any other op.
///
/// `secretZero` is null, or an `i64` that the driver cannot know to be zero.
/// With it, the driver cannot know any operand of float arithmetic either.
mlir::Value emitArithmetic(ModuleBuilder &b, mlir::Operation *op,
                           mlir::ValueRange operands, mlir::Value secretZero);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_SPIRV_ARITHMETIC_H
