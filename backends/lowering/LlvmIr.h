// From the LLVM dialect to optimised LLVM IR.

#ifndef VYRE_BACKENDS_LOWERING_LLVMIR_H
#define VYRE_BACKENDS_LOWERING_LLVMIR_H

#include <vyre/Error.h>

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace vyre {

/// The module of kernels that `LlvmLowering` left in `module`.
mlir::ModuleOp getLoweredKernels(mlir::ModuleOp module);

Result<std::unique_ptr<llvm::Module>>
translateKernels(mlir::ModuleOp kernels, llvm::TargetMachine &machine,
                 llvm::LLVMContext &context);

/// `pipeline` is in the syntax of `opt -passes`.
Status optimizeKernels(llvm::Module &module, llvm::TargetMachine &machine,
                       llvm::StringRef pipeline);

} // namespace vyre

#endif // VYRE_BACKENDS_LOWERING_LLVMIR_H
