#include "dialects/analysis/Accesses.h"

using namespace mlir;
using namespace vyre;

FuncOp vyre::getCallee(CallOp call, SymbolTableCollection &symbols) {
  return symbols.lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
}

SmallVector<BufferUse> vyre::getBufferUses(Operation *op,
                                           SymbolTableCollection &symbols) {
  const OpInfo *info = lookupOp(op);
  auto call = dyn_cast<CallOp>(op);
  FuncOp callee = call ? getCallee(call, symbols) : nullptr;

  auto getAccess = [&](unsigned operand) -> std::optional<BufferAccess> {
    if (isa<LoadOp>(op))
      return BufferAccess::Read;
    if (isa<StoreOp>(op))
      return BufferAccess::Write;
    if (op->hasTrait<IsAtomic>() || isa<ScatterOp, PairwiseOp>(op))
      return BufferAccess::ReadWrite;
    if (info && info->hasSignature)
      return info->inputs[operand].access;
    if (callee && operand < callee.getParameters().size())
      return callee.getParameter(operand).getAccess();
    return std::nullopt;
  };

  SmallVector<BufferUse> uses;
  for (OpOperand &operand : op->getOpOperands())
    if (isa<BufferType>(operand.get().getType()))
      if (std::optional<BufferAccess> access =
              getAccess(operand.getOperandNumber()))
        uses.push_back({operand.get(), *access});
  return uses;
}

llvm::SetVector<FuncOp> vyre::getReachableFunctions(FuncOp entry) {
  SymbolTableCollection symbols;
  llvm::SetVector<FuncOp> functions;
  functions.insert(entry);
  for (size_t next = 0; next < functions.size(); ++next)
    FuncOp(functions[next]).walk([&](CallOp call) {
      if (FuncOp callee = getCallee(call, symbols))
        functions.insert(callee);
    });
  return functions;
}
