// Nests whose inner range moves with the outer counter.

#include "dialects/lift/Steps.h"
#include "dialects/transforms/Extract.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

static constexpr int64_t maxElementStride = 1024;

/// Whether the accesses to each written buffer have an axis on which different
/// values of `element` give different indices.
static bool isOwnedBy(const Polynomial &element, Dependences &facts,
                      MapOp map) {
  SmallVector<Access> all = facts.getAccesses(map);
  return llvm::all_of(getWrittenRoots(map), [&](Value root) {
    SmallVector<Access> accesses = getAccessesTo(root, all);
    return llvm::any_of(llvm::seq(getRank(root)), [&](unsigned axis) {
      std::optional<std::pair<Polynomial, Polynomial>> first;
      return llvm::all_of(accesses, [&](const Access &access) {
        const std::optional<Subscript> &index = access.subscripts[axis];
        if (!index || index->bits != 64)
          return false;
        auto [stride, offset] = index->value.divide(element);
        if (!first)
          first.emplace(stride, offset);
        int64_t scale = stride.getConstant().value_or(0);
        int64_t gap = (offset - first->second).getConstant().value_or(-1);
        return stride == first->first && scale <= maxElementStride &&
               gap >= 0 && gap < scale &&
               !offset.mentions([&](Atom atom) { return facts.varies(atom); });
      });
    });
  });
}

/// Computes each index in `loop` anew if its counter cancels out of it.
static void cancelCounter(ForOp loop) {
  Algebra algebra;
  loop.walk([&](Operation *op) {
    if (!Position::of(op))
      return;
    for (OpOperand &index :
         op->getOpOperands().take_back(Position::of(op)->indices.size())) {
      Polynomial value = algebra.expand(index.get());
      IrBuilder builder(loop);
      if (isInside(index.get(), loop) && !value.mentions([&](Atom atom) {
            return isInside(algebra.getValue(atom), loop);
          }))
        index.set(algebra.build(builder, value));
    }
  });
}

// With `u = j + shift * k` as the element and `base + slope * k` as the extent,
// the trips of an element are those with `shift * k <= u < base + tilt * k`.
Values lift::interchangeTriangle(Value counter, Versions &versions) {
  ForOp loop = getLoop(counter);
  Block &body = loop.getBody().front();
  auto map = dyn_cast_or_null<MapOp>(getOnlyWork(body));
  if (!map || loop.getNumResults() != 0 || map.getExtents().size() != 1)
    return {};
  Dependences facts(loop);
  Algebra &algebra = facts.algebra;
  Value index = map.getBody().getArgument(0);
  Polynomial k = algebra.expand(counter);
  auto [slope, base] = algebra.expandExtent(getExtent(index)).divide(k);
  bool shifts = !isOwnedBy(algebra.expand(index), facts, map);
  int64_t tilt = (slope + shifts).getConstant().value_or(2);
  if (tilt < -1 || tilt > 1 ||
      base.mentions([&](Atom atom) { return facts.varies(atom); }) ||
      (shifts && !isOwnedBy(algebra.expand(index) + k, facts, map)) ||
      !facts.assumeSmall(getExtent(index)) ||
      !facts.assumeSmall(loop.getUpper()))
    return {};
  versions.require(facts);

  IrBuilder builder(loop);
  builder.setLoc(map.getLoc());
  Polynomial trips = algebra.expand(loop.getUpper());
  Value element;
  builder.createFor(
      builder.index(0),
      algebra.build(builder, tilt > 0 ? base + trips - 1 : base), {},
      [&, base = base](Value outer) {
        element = outer;
        Polynomial u = algebra.expand(outer);
        auto clamp = [&](OpOperand &bound, Opcode opcode,
                         const Polynomial &by) {
          bound.set(
              builder.apply(opcode, {algebra.build(builder, by), bound.get()}));
        };
        if (tilt > 0)
          clamp(loop.getLowerMutable(), Opcode::Max, u - base + 1);
        if (tilt < 0)
          clamp(loop.getUpperMutable(), Opcode::Min, base - u);
        if (shifts)
          clamp(loop.getUpperMutable(), Opcode::Min, u + 1);
        loop->moveBefore(builder.getInsertionBlock(),
                         builder.getInsertionPoint());
      });
  builder.setInsertionPoint(map);
  index.replaceAllUsesWith(
      shifts ? builder.apply(Opcode::Sub, {element, counter}) : element);
  inlineBody(map);
  cancelCounter(loop);
  normalizeCounter(loop);
  hoistInvariants(loop);
  return {counter, element};
}

namespace {
/// The two updates of one row or column, at a pair's lower and higher element.
struct Destination {
  Value buffer;
  /// The axis that the elements lie along, and the index on the other, if any.
  unsigned axis;
  Value fixed;
  const Update *updates[2] = {};
};
} // namespace

/// Fails unless each update is at one of `pair`, and has a partner at the
/// other.
static std::optional<SmallVector<Destination>>
matchDestinations(ArrayRef<Update> updates, ArrayRef<Polynomial> pair,
                  Algebra &algebra) {
  SmallVector<Destination> found;
  for (const Update &update : updates) {
    Position position = *Position::of(update.store);
    size_t rank = position.indices.size();
    if (rank == 0 || rank > 2 || isView(position.buffer.getDefiningOp()) ||
        getDataType(position.buffer) == DataType::Bool)
      return std::nullopt;
    unsigned axis = rank == 2 && getConstantIndex(position.indices[0]);
    Value fixed = rank == 2 ? position.indices[1 - axis] : Value();
    const Polynomial *role =
        llvm::find(pair, algebra.expand(position.indices[axis]));
    if (role == pair.end() || (fixed && !getConstantIndex(fixed)) ||
        llvm::any_of(found, [&](const Destination &other) {
          return other.buffer == position.buffer && other.axis != axis;
        }))
      return std::nullopt;
    Destination *same = llvm::find_if(found, [&](const Destination &other) {
      return other.buffer == position.buffer &&
             (!fixed ||
              getConstantIndex(other.fixed) == getConstantIndex(fixed));
    });
    if (same == found.end())
      same = &found.emplace_back(Destination{position.buffer, axis, fixed});
    if (std::exchange(same->updates[role - pair.begin()], &update))
      return std::nullopt;
  }
  if (found.empty() || llvm::any_of(found, [](const Destination &each) {
        return !each.updates[0] || !each.updates[1];
      }))
    return std::nullopt;
  return found;
}

static Value getRow(IrBuilder &builder, const Destination &destination) {
  Value buffer = destination.buffer;
  if (!destination.fixed)
    return buffer;
  if (destination.axis == 0)
    buffer = TransposeOp::create(builder, buffer.getType(), buffer,
                                 ArrayRef<int64_t>{1, 0});
  return PickOp::create(
      builder, BufferType::get(builder.getType(getDataType(buffer)), 1), buffer,
      builder.index(*getConstantIndex(destination.fixed)));
}

bool lift::liftPairs(Value counter) {
  ForOp outer = getLoop(counter);
  auto inner = dyn_cast_or_null<ForOp>(getOnlyWork(outer.getBody().front()));
  if (!inner || !isNormalized(outer) || !isNormalized(inner) ||
      outer.getNumResults() + inner.getNumResults() != 0 ||
      getOutermostForm(outer) || hasOp(inner, isPinned))
    return false;

  // The inner loop covers the elements before the outer one's, or those after.
  Algebra algebra;
  Polynomial i = algebra.expand(counter);
  Polynomial j = algebra.expand(inner.getCounter());
  Polynomial trips = algebra.expand(outer.getUpper());
  Polynomial extent = algebra.expandExtent(inner.getUpper());
  bool goesBefore = extent == i;
  Polynomial count = goesBefore ? trips : extent + i + 1;
  if (count != trips && count != trips + 1)
    return false;

  SmallVector<Update> updates;
  for (Value root : getWrittenRoots(outer)) {
    SmallVector<Update> own = getUpdates(outer, root);
    if (own.empty() || isInside(root, outer))
      return false;
    llvm::append_range(updates, own);
  }
  auto isOneTerm = [&](const Update &update) {
    return update.store->getParentOp() == inner && !update.fold.isGuarded &&
           update.fold.inputs.size() == 1;
  };
  Polynomial pair[] = {goesBefore ? j : i, goesBefore ? i : i + j + 1};
  auto destinations = matchDestinations(updates, pair, algebra);
  if (!llvm::all_of(updates, isOneTerm) || !destinations)
    return false;

  IrBuilder builder(outer);
  Values rows;
  SmallVector<Type> types;
  SmallVector<Opcode> combiners;
  for (const Destination &destination : *destinations) {
    rows.push_back(getRow(builder, destination));
    types.push_back(builder.getType(getDataType(rows.back())));
    combiners.push_back(destination.updates[0]->fold.combiner);
  }
  auto pairwise =
      PairwiseOp::create(builder, algebra.build(builder, count), rows);
  for (const Update &update : updates)
    startFromIdentity(LoadOp(update.load), update.fold);
  builder.fillRegion(
      pairwise.getBody(), {counter.getType(), counter.getType()},
      [&](ValueRange both) {
        IRMapping mapping;
        mapping.map(counter, both[goesBefore]);
        mapping.map(inner.getCounter(),
                    goesBefore
                        ? both[0]
                        : builder.apply(Opcode::Sub,
                                        {both[1], builder.apply(Opcode::Add,
                                                                both[0], 1)}));
        Values terms;
        for (unsigned role : {0, 1})
          for (const Destination &destination : *destinations)
            terms.push_back(recompute(
                builder, destination.updates[role]->store->getOperand(0), outer,
                mapping));
        return terms;
      });
  fillCombiner(builder, pairwise.getCombiner(), types, combiners);
  outer.erase();
  return true;
}
