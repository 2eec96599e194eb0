#include "dialects/lift/Steps.h"
#include "dialects/verifier/Context.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

bool lift::isOffLimits(Operation *loop) {
  for (Operation *op = loop; !isa<FuncOp>(op); op = op->getParentOp()) {
    Region *region = op->getParentRegion();
    if (hasTag(op, Tag::Settled) || isa<DispatchOp>(op) || isCombiner(region) ||
        (isa<IfOp>(op->getParentOp()) &&
         hasTag(op->getParentOp(), Tag::Versioned) &&
         region->getRegionNumber() == 1))
      return true;
  }
  return false;
}

bool lift::isSourceLoop(Operation *op) {
  return isa<ForOp, WhileOp>(op) ||
         (isParallelForm(op) && hasTag(op, Tag::Made));
}

/// Puts `op` in an `if` whose other arm is a copy of it.
static void version(IrBuilder &builder, Operation *op, Value test) {
  auto branch = IfOp::create(builder, op->getResultTypes(), test);
  setTag(branch, Tag::Versioned);
  op->replaceAllUsesWith(branch);
  builder.fillRegion(branch.getElseRegion(), {}, [&](ValueRange) -> Values {
    return builder.clone(*op)->getResults();
  });
  builder.fillRegion(branch.getThenRegion(), {}, [&](ValueRange) -> Values {
    op->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
    return op->getResults();
  });
}

void Versions::require(Dependences &dependences) {
  SmallVector<Assumption> assumptions =
      std::exchange(dependences.assumptions, {});
  if (!keepsOriginals)
    return;
  for (const Assumption &assumption : assumptions) {
    Operation *place = dependences.scope;
    for (Operation *outer = place->getParentOp();
         !isa<FuncOp>(outer) &&
         judge(assumption, dependences.algebra, outer) != Verdict::Unusable;
         outer = outer->getParentOp())
      place = outer;
    IrBuilder builder(place);
    Value test = buildTest(builder, assumption, dependences.algebra, place);
    if (isa<IfOp>(place) && hasTag(place, Tag::Versioned))
      place->setOperand(
          0, builder.apply(Opcode::And, {place->getOperand(0), test}));
    else
      version(builder, place, test);
  }
}
