#include "dialects/analysis/Dependents.h"

using namespace mlir;
using namespace vyre;

SmallVector<Value, 2> vyre::getFlowTargets(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned position = operand.getOperandNumber();
  if (auto loop = dyn_cast<ForOp>(op)) {
    unsigned bounds = op->getNumOperands() - op->getNumResults();
    if (position < bounds)
      return {};
    return {loop.getCarried()[position - bounds],
            loop.getResult(position - bounds)};
  }
  if (auto loop = dyn_cast<WhileOp>(op))
    return {loop.getBefore().getArgument(position)};

  Operation *parent = op->getParentOp();
  if (isa<ConditionOp>(op) && position > 0)
    return {cast<WhileOp>(parent).getAfter().getArgument(position - 1),
            parent->getResult(position - 1)};
  if (!isa<YieldOp>(op))
    return {};
  if (auto loop = dyn_cast<ForOp>(parent))
    return {loop.getCarried()[position], loop.getResult(position)};
  if (auto loop = dyn_cast<WhileOp>(parent))
    return {loop.getBefore().getArgument(position)};
  if (isa<IfOp>(parent))
    return {parent->getResult(position)};
  return {};
}

Operation *vyre::getControlledOp(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!isa<IfOp, ForOp, ConditionOp>(op) || !getFlowTargets(operand).empty())
    return nullptr;
  return isa<ConditionOp>(op) ? op->getParentOp() : op;
}

llvm::DenseSet<Value> vyre::getDependents(ValueRange seeds) {
  llvm::DenseSet<Value> dependents;
  SmallVector<Value> pending;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (dependents.insert(value).second)
        pending.push_back(value);
  };

  add(seeds);
  while (!pending.empty())
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      Operation *op = use.getOwner();
      const OpInfo *info = lookupOp(op);
      if (Operation *controlled = getControlledOp(use)) {
        add(controlled->getResults());
        if (auto loop = dyn_cast<ForOp>(controlled))
          add(loop.getCounter());
      } else if (isControlFlow(op) || op->hasTrait<OpTrait::IsTerminator>()) {
        add(getFlowTargets(use));
      } else if (info && info->isScalar()) {
        add(op->getResults());
      }
    }
  return dependents;
}
