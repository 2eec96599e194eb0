#ifndef VYRE_BACKENDS_NVVM_TENSORCORES_H
#define VYRE_BACKENDS_NVVM_TENSORCORES_H

#include "backends/schedule/Builder.h"

namespace vyre::nvvm {

/// Emits the results of an op for the tensor cores, whose buffers are pointers
/// by now. Returns false for any other op.
bool lowerTensorOp(mlir::ImplicitLocOpBuilder &b, mlir::Operation *op,
                   llvm::SmallVectorImpl<mlir::Value> &results);

/// Emits PTX that reads and writes memory. `$0` and on are the `f32` sums,
/// whose new values it returns, and then the 32-bit `inputs`.
Values emitStatement(mlir::ImplicitLocOpBuilder &b, llvm::StringRef text,
                     mlir::ValueRange sums = {}, mlir::ValueRange inputs = {});

} // namespace vyre::nvvm

#endif // VYRE_BACKENDS_NVVM_TENSORCORES_H
