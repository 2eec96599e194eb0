#ifndef VYRE_BACKENDS_NVVM_NVVM_H
#define VYRE_BACKENDS_NVVM_NVVM_H

#include "mlir/IR/BuiltinOps.h"

namespace vyre::nvvm {

/// Turns each kernel into a kernel function of the LLVM and NVVM dialects.
mlir::LogicalResult lowerToNvvm(mlir::ModuleOp module);

void addDialects(mlir::DialectRegistry &registry);

} // namespace vyre::nvvm

#endif // VYRE_BACKENDS_NVVM_NVVM_H
