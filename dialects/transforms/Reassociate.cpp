// The numbered conditions are those of spec/permissions.md. Which loops they
// admit decides a program's bytes, so none of them may ever be relaxed.

#include "dialects/transforms/Reassociate.h"

#include "dialects/Builder.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/verifier/Context.h"

using namespace mlir;
using namespace vyre;

/// (2) The `add` that accumulates into a carried value, or null.
static Operation *findAccumulation(ForOp loop, BlockArgument carried) {
  if (!isFloat(getDataType(carried)) || !carried.hasOneUse())
    return nullptr;
  Operation *add = *carried.user_begin();
  Value yielded = getYielded(loop.getBody())[carried.getArgNumber() - 1];
  return getOpcode(add) == Opcode::Add && add->hasOneUse() &&
                 add->getResult(0) == yielded
             ? add
             : nullptr;
}

/// (4)
static bool isBarred(Operation *op) {
  const OpInfo *info = lookupOp(op);
  return !info || isa<CheckOp, BarrierOp>(op) || info->hasWidth ||
         !getHostReason(op).empty();
}

static bool hasOp(Operation *root, function_ref<bool(Operation *)> predicate) {
  return root
      ->walk([&](Operation *op) {
        return predicate(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool isInCombiner(Operation *op) {
  for (; !isa<FuncOp>(op); op = op->getParentOp())
    if (isCombiner(op->getParentRegion()))
      return true;
  return false;
}

/// (1) to (4).
static bool isAccumulationLoop(ForOp loop, SymbolTableCollection &symbols) {
  if ((loop.getStep() && getConstantIndex(loop.getStep()) != 1) ||
      loop.getCarried().empty())
    return false;
  for (BlockArgument carried : loop.getCarried())
    if (!findAccumulation(loop, carried))
      return false;
  return !hasOp(loop, [&](Operation *op) {
    for (const BufferUse &use : getBufferUses(op, symbols))
      if (use.writes() && !loop.getBody().isAncestor(
                              getRootBuffer(use.buffer).getParentRegion()))
        return true;
    if (auto call = dyn_cast<CallOp>(op))
      for (FuncOp reached : getReachableFunctions(getCallee(call, symbols)))
        if (hasOp(reached, isBarred))
          return true;
    return isBarred(op);
  });
}

static void rewriteAsReduction(ForOp loop) {
  IrBuilder builder(loop);
  bool startsAtZero = getConstantIndex(loop.getLower()) == 0;
  Value count =
      startsAtZero
          ? Value(loop.getUpper())
          : builder.apply(Opcode::SubSat, {loop.getUpper(), loop.getLower()});
  auto reduce = ReduceOp::create(builder, loop.getResultTypes(), Order::Halving,
                                 ValueRange(count), loop.getInits());

  // The body yields each term in place of its sum.
  Block &body = loop.getBody().front();
  SmallVector<mlir::Location> places;
  for (BlockArgument carried : loop.getCarried()) {
    Operation *add = findAccumulation(loop, carried);
    places.push_back(add->getLoc());
    Value term = add->getOperand(add->getOperand(0) == carried ? 1 : 0);
    add->getResult(0).replaceAllUsesWith(term);
    add->erase();
  }
  body.eraseArguments(1, places.size());
  if (!startsAtZero) {
    builder.setInsertionPointToStart(&body);
    Value index = body.getArgument(0);
    Value counter = builder.apply(Opcode::Add, {loop.getLower(), index});
    index.replaceAllUsesExcept(counter, counter.getDefiningOp());
  }
  reduce.getBody().takeBody(loop.getBody());

  Values both = concat(loop.getInits(), loop.getInits());
  builder.fillRegion(
      reduce.getCombiner(), ValueRange(both).getTypes(), [&](ValueRange pair) {
        Values sums;
        for (auto [i, place] : llvm::enumerate(places)) {
          builder.setLoc(place);
          sums.push_back(
              builder.apply(Opcode::Add, {pair[i], pair[places.size() + i]}));
        }
        return sums;
      });
  loop->replaceAllUsesWith(reduce);
  loop.erase();
}

void vyre::reassociate(ModuleOp module) {
  SymbolTableCollection symbols;
  // (5) A combiner may not hold a parallel form, even through a call.
  llvm::DenseSet<FuncOp> combining;
  module.walk([&](CallOp call) {
    if (isInCombiner(call))
      combining.insert_range(getReachableFunctions(getCallee(call, symbols)));
  });

  SmallVector<ForOp> loops;
  module.walk([&](ForOp loop) {
    if (!isInCombiner(loop) &&
        !combining.contains(loop->getParentOfType<FuncOp>()) &&
        isAccumulationLoop(loop, symbols))
      loops.push_back(loop);
  });
  llvm::for_each(loops, rewriteAsReduction);
}
