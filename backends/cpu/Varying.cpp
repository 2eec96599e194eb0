#include "backends/cpu/Cpu.h"
#include "backends/schedule/Sched.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace vyre;

llvm::DenseSet<Value> cpu::findVarying(Region &lanes) {
  llvm::DenseSet<Value> varying;
  SmallVector<Value> pending;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (varying.insert(value).second)
        pending.push_back(value);
  };
  add(lanes.getArguments());
  lanes.walk([&](Operation *op) {
    if (isa<sched::LocalOp, sched::AtomicOp, sched::PermuteOp>(op))
      add(op->getResults());
  });

  while (!pending.empty())
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      Operation *op = use.getOwner();
      Operation *parent = op->getParentOp();
      unsigned position = use.getOperandNumber();
      if (isa<scf::ConditionOp>(op) && position == 0) {
        // Lanes leave at different trips, but those still inside agree on
        // whatever they agreed on before.
        add(parent->getResults());
      } else if (isa<scf::ConditionOp>(op)) {
        add({parent->getRegion(1).getArgument(position - 1),
             parent->getResult(position - 1)});
      } else if (isa<scf::WhileOp>(op)) {
        add(op->getRegion(0).getArgument(position));
      } else if (isa<scf::YieldOp>(op) && isa<scf::WhileOp>(parent)) {
        add(parent->getRegion(0).getArgument(position));
      } else if (isa<scf::YieldOp>(op)) {
        add(parent->getResult(position));
      } else {
        add(op->getResults());
      }
    }
  return varying;
}
