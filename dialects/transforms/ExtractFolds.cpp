#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/Nests.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/transforms/Extract.h"
#include "dialects/transforms/Tags.h"
#include "dialects/verifier/Context.h"

using namespace mlir;
using namespace vyre;

bool vyre::isPinned(Operation *op) {
  return isOrCalls(op, [](Operation *each) {
    const OpInfo *info = lookupOp(each);
    return !info || isa<CheckOp, BarrierOp>(each) || info->hasWidth ||
           !getHostReason(each).empty();
  });
}

/// Whether the loop's one write to a load's buffer is a later store to the same
/// position, which has the counter as an index.
static bool isOverwrittenInPlace(LoadOp load, ForOp loop, InPlace inPlace) {
  auto isCounter = [&](Value index) {
    Operation *op = index.getDefiningOp();
    if (inPlace == InPlace::AtShiftedCounter && getOpcode(op) == Opcode::Add)
      for (unsigned side : {0, 1})
        if (isInvariant(op->getOperand(side), loop))
          return op->getOperand(1 - side) == loop.getCounter();
    return index == loop.getCounter();
  };
  Value buffer = load.getBuffer();
  if (inPlace == InPlace::Nowhere || isView(buffer.getDefiningOp()) ||
      llvm::none_of(load.getIndices(), isCounter))
    return false;
  return llvm::all_of(getAccessors(buffer), [&](Operation *op) {
    return !loop->isAncestor(op) || isa<LoadOp>(op) ||
           (isa<StoreOp>(op) &&
            Position::of(op)->isSameAs(*Position::of(load)) &&
            isUnchangedUntil(load, op));
  });
}

bool vyre::canComputeFirst(ForOp loop, ArrayRef<unsigned> positions,
                           InPlace inPlace) {
  Values ends;
  for (unsigned position : positions)
    ends.push_back(getYielded(loop.getBody())[position]);
  llvm::SetVector<Operation *> slice = getSlice(ends, loop);
  for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
    if (!llvm::is_contained(positions, position)) {
      if (llvm::any_of(carried.getUsers(),
                       [&](Operation *op) { return slice.contains(op); }))
        return false;
      continue;
    }
    std::optional<Fold> fold = Fold::match(loop, position);
    if (llvm::any_of(fold->escapes, [&](OpOperand *use) {
          return slice.contains(use->getOwner());
        }))
      return false;
  }

  Roots written = getWrittenRoots(loop);
  return llvm::all_of(slice, [&](Operation *op) {
    if (isPinned(op))
      return false;
    if (op->getNumRegions() != 0 && !isa<ScatterOp>(op))
      return true;
    auto load = dyn_cast<LoadOp>(op);
    return getWrittenRoots(op).empty() &&
           (llvm::none_of(getReadRoots(op),
                          [&](Value root) { return written.contains(root); }) ||
            (load && isOverwrittenInPlace(load, loop, inPlace)));
  });
}

void vyre::fillWithTerms(IrBuilder &builder, Region &region, ForOp loop,
                         ArrayRef<unsigned> positions,
                         function_ref<Values(ValueRange)> finish) {
  // The chains are cut in a copy, since the loop may still need them.
  auto copy = cast<ForOp>(OpBuilder(loop).clone(*loop));
  for (unsigned position : positions)
    startFromIdentity(copy.getCarried()[position],
                      *Fold::match(copy, position));
  builder.fillRegion(region, builder.getIndexType(), [&](ValueRange trip) {
    IRMapping mapping;
    mapping.map(copy.getCounter(), trip[0]);
    Values terms;
    for (unsigned position : positions)
      terms.push_back(recompute(builder, getYielded(copy.getBody())[position],
                                copy, mapping));
    return finish(terms);
  });
  copy.erase();
}

void vyre::extractScan(ForOp loop, ArrayRef<unsigned> positions) {
  normalizeCounter(loop);
  IrBuilder builder(loop);
  Value count = loop.getUpper();
  Value last = builder.apply(Opcode::Sub, count, 1);
  SmallVector<Opcode> combiners;
  Values inits;
  Values prefixes;
  Values totals;
  for (unsigned position : positions) {
    combiners.push_back(Fold::match(loop, position)->combiner);
    inits.push_back(loop.getInits()[position]);
    prefixes.push_back(createAlloc(builder, inits.back().getType(), count));
    totals.push_back(createAlloc(builder, inits.back().getType(), {}));
    StoreOp::create(builder, inits.back(), totals.back(), ValueRange());
  }

  auto scan = ScanOp::create(builder, ValueRange(count));
  setTag(scan, Tag::Made);
  fillWithTerms(builder, scan.getBody(), loop, positions,
                [](ValueRange terms) { return Values(terms); });
  fillCombiner(builder, scan.getCombiner(), ValueRange(inits).getTypes(),
               combiners);
  builder.fillRegion(
      scan.getConsumer(), ValueRange(concat(count, inits)).getTypes(),
      [&](ValueRange given) {
        for (auto [slot, init] : llvm::enumerate(inits)) {
          Value prefix =
              builder.apply(combiners[slot], {init, given[slot + 1]});
          StoreOp::create(builder, prefix, prefixes[slot], given[0]);
          if (!loop.getResult(positions[slot]).use_empty())
            builder.createIf(builder.apply(Opcode::Eq, {given[0], last}), [&] {
              StoreOp::create(builder, prefix, totals[slot], ValueRange());
            });
        }
        return Values();
      });

  Value trip = loop.getCounter();
  for (auto [slot, position] : llvm::enumerate(positions)) {
    builder.setInsertionPoint(loop);
    loop.getResult(position).replaceAllUsesWith(
        createLoad(builder, totals[slot], {}));
    builder.setInsertionPointToStart(&loop.getBody().front());
    Value next = getYielded(loop.getBody())[position];
    next.replaceAllUsesWith(createLoad(builder, prefixes[slot], trip));
    Value previous = createLoad(
        builder, prefixes[slot],
        builder.apply(Opcode::Max, builder.apply(Opcode::Sub, trip, 1), 0));
    loop.getCarried()[position].replaceAllUsesWith(
        builder.apply(Opcode::Select, {builder.apply(Opcode::Eq, trip, 0),
                                       inits[slot], previous}));
  }
}

Values vyre::getFactors(IrBuilder &builder, Value term) {
  Operation *op = term.getDefiningOp();
  bool isNegated = getOpcode(op) == Opcode::Neg;
  if (isNegated)
    op = op->getOperand(0).getDefiningOp();
  if (getOpcode(op) != Opcode::Mul)
    return {};
  Value first = op->getOperand(0);
  return {isNegated ? builder.apply(Opcode::Neg, first) : first,
          op->getOperand(1)};
}
