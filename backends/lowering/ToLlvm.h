// What the two LLVM backends share.

#ifndef VYRE_BACKENDS_LOWERING_TOLLVM_H
#define VYRE_BACKENDS_LOWERING_TOLLVM_H

#include "backends/schedule/Sched.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace vyre {

/// Turns each kernel into a function of the LLVM dialect, in one nested module.
/// A function takes a workgroup id, a pointer for each buffer, and the words.
class LlvmLowering {
public:
  virtual ~LlvmLowering() = default;

  mlir::LogicalResult run(mlir::ModuleOp module);

protected:
  using Builder = mlir::ImplicitLocOpBuilder;

  /// Finishes the function's declaration, and emits the workgroup's id and the
  /// invocation's, given the function's first argument.
  virtual std::pair<mlir::Value, mlir::Value>
  enter(Builder &b, mlir::LLVM::LLVMFuncOp function,
        sched::KernelOp kernel) = 0;

  /// A pointer to workgroup memory, or null to have it on the stack.
  virtual mlir::Value createShared(Builder &, mlir::LLVM::LLVMArrayType) {
    return nullptr;
  }

  /// Emits the results of an op that is the backend's own. Buffer operands are
  /// pointers by now. Returns false to leave the op as it is.
  virtual bool lowerOwnOp(Builder &, mlir::Operation *,
                          llvm::SmallVectorImpl<mlir::Value> &) {
    return false;
  }

  unsigned bufferAddressSpace = 0;
  /// A cache line, for a CPU's vectors.
  unsigned localAlignment = 64;
  llvm::StringRef atomicScope;

private:
  void lowerKernel(sched::KernelOp kernel, mlir::ModuleOp into);
  mlir::Value lowerLocal(Builder &b, sched::LocalOp local, mlir::Block &entry);
};

void addLlvmDialects(mlir::DialectRegistry &registry);

} // namespace vyre

#endif // VYRE_BACKENDS_LOWERING_TOLLVM_H
