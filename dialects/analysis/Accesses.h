#ifndef VYRE_DIALECTS_ANALYSIS_ACCESSES_H
#define VYRE_DIALECTS_ANALYSIS_ACCESSES_H

#include "dialects/Ops.h"

namespace vyre {

struct BufferUse {
  mlir::Value buffer;
  BufferAccess access;

  bool reads() const { return access != BufferAccess::Write; }
  bool writes() const { return access != BufferAccess::Read; }
};

/// The buffers whose elements `op` itself may touch, apart from its regions. A
/// call counts for what its callee declares, and for nothing if there is no
/// such callee.
llvm::SmallVector<BufferUse>
getBufferUses(mlir::Operation *op, mlir::SymbolTableCollection &symbols);

/// The function that a call names, or null.
FuncOp getCallee(CallOp call, mlir::SymbolTableCollection &symbols);

/// `entry` and every function that it reaches through calls, each once.
llvm::SetVector<FuncOp> getReachableFunctions(FuncOp entry);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_ACCESSES_H
