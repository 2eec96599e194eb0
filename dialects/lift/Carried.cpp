// The carried values whose fold associates: by an op's proved laws, or because
// it only chooses one trip's values, as an argmax does.

#include "dialects/lift/Steps.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

/// Whether a trip combines the chain with any term; null if that is not known.
/// With no builder it only decides.
static Value buildActivity(IrBuilder *builder, Value link, Value start,
                           const Fold &fold) {
  auto constant = [&](bool value) {
    return builder ? builder->boolean(value) : link;
  };
  if (link == start)
    return constant(false);
  Operation *op = link.getDefiningOp();
  if (getOpcode(op) == Opcode::Select) {
    Value x = buildActivity(builder, op->getOperand(1), start, fold);
    Value y = buildActivity(builder, op->getOperand(2), start, fold);
    if (!x || !y)
      return nullptr;
    return builder ? builder->apply(Opcode::Select, {op->getOperand(0), x, y})
                   : link;
  }
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    Value before = buildActivity(
        builder, reduce.getInits()[cast<OpResult>(link).getResultNumber()],
        start, fold);
    if (!before || !builder)
      return before;
    Value runs = constant(true);
    for (Value extent : reduce.getExtents())
      runs = builder->apply(Opcode::And,
                            {runs, builder->apply(Opcode::Gt, extent, 0)});
    return builder->apply(Opcode::Or, {before, runs});
  }
  return isPlainOp(op) ? constant(true) : Value();
}

static std::optional<Reduction> matchLawfulFold(ForOp loop, unsigned position) {
  constexpr size_t maxGuardedLinks = 12;
  std::optional<Fold> fold = Fold::match(loop, position);
  Value start = loop.getCarried()[position];
  Value init = loop.getInits()[position];
  DataType type = getDataType(start);
  if (!fold || !fold->escapes.empty() || !isOrderFree(fold->combiner, type))
    return std::nullopt;
  // A float fold makes a NaN canonical, and a loop with no term does not.
  std::optional<uint64_t> bits = getConstantBits(init);
  bool tracksTerms = isFloat(type) && fold->isGuarded &&
                     (!bits || (*bits & llvm::maxUIntN(getBitWidth(type) - 1)) >
                                   getIdentity(Opcode::Min, type));
  Operation *end = &loop.getBody().front().back();
  if (tracksTerms &&
      (fold->links.size() > maxGuardedLinks ||
       !buildActivity(nullptr, end->getOperand(position), start, *fold)))
    return std::nullopt;

  Opcode combiner = fold->combiner;
  Reduction reduction{{position}, true, nullptr, nullptr};
  reduction.prepare = [=](IrBuilder &inside, IrBuilder &before) {
    Values element{Value()};
    Values inits{init};
    if (tracksTerms) {
      element.push_back(
          buildActivity(&inside, end->getOperand(position), start, *fold));
      inits.push_back(before.boolean(false));
    }
    startFromIdentity(start, *fold);
    element[0] = end->getOperand(position);
    return std::pair(element, inits);
  };
  reduction.combine = [=](IrBuilder &builder, ValueRange a, ValueRange b) {
    Values results{builder.apply(combiner, {a[0], b[0]})};
    if (tracksTerms)
      results.push_back(builder.apply(Opcode::Or, {a[1], b[1]}));
    return results;
  };
  if (tracksTerms)
    reduction.finish = [=](IrBuilder &builder, ValueRange folded) {
      return Values{
          builder.apply(Opcode::Select, {folded[1], folded[0], init})};
    };
  return reduction;
}

namespace {
/// Carried values that all take a new value, or all keep the old, as one
/// condition says. It may compare one of them, the key, with its new value.
struct Choice {
  SmallVector<unsigned> positions;
  Values offered;
  /// The other conditions for taking the new values, and what each must be.
  SmallVector<std::pair<Value, bool>> guards = {};
  /// They are taken if `test(new key, old key) != isNegated`.
  Opcode test = Opcode::None;
  bool isNegated = false;
  size_t key = 0;
  Operation *comparison = nullptr;

  bool addCondition(ForOp loop, Value condition, bool holds, bool isShared);
  Reduction toReduction(ForOp loop) const;
};
} // namespace

/// The test with its operands exchanged, or with its answer reversed.
static Opcode turn(Opcode test, bool reverses) {
  static constexpr Opcode rows[][3] = {{Opcode::Lt, Opcode::Gt, Opcode::Ge},
                                       {Opcode::Le, Opcode::Ge, Opcode::Gt},
                                       {Opcode::Gt, Opcode::Lt, Opcode::Le},
                                       {Opcode::Ge, Opcode::Le, Opcode::Lt}};
  for (const auto &row : rows)
    if (row[0] == test)
      return row[reverses ? 2 : 1];
  return Opcode::None;
}

bool Choice::addCondition(ForOp loop, Value condition, bool holds,
                          bool isShared) {
  Operation *op = condition.getDefiningOp();
  Opcode opcode = getOpcode(op);
  if (op && op->getBlock() == &loop.getBody().front() && !isShared &&
      guards.size() < 16) {
    if (opcode == Opcode::Not || opcode == (holds ? Opcode::And : Opcode::Or))
      return llvm::all_of(op->getOperands(), [&](Value operand) {
        return addCondition(loop, operand, holds != (opcode == Opcode::Not),
                            !operand.hasOneUse());
      });
    for (auto [slot, position] : llvm::enumerate(positions))
      for (unsigned side : {0, 1})
        if (turn(opcode, false) != Opcode::None &&
            op->getOperand(side) == offered[slot] &&
            op->getOperand(1 - side) == loop.getCarried()[position]) {
          test = side == 0 ? opcode : turn(opcode, false);
          isNegated = !holds && isFloat(getTypeOf(op));
          if (!holds && !isNegated)
            test = turn(test, true);
          key = slot;
          return !std::exchange(comparison, op);
        }
  }
  guards.emplace_back(condition, holds);
  return true;
}

// An element is the values, whether a trip offers them, and whether a NaN key
// in a negated test has made it forget all that came before.
Reduction Choice::toReduction(ForOp loop) const {
  Values inits = llvm::map_to_vector(
      positions, [&](unsigned position) { return loop.getInits()[position]; });
  DataType type = getDataType(offered[key]);
  bool skipsNan = comparison && isFloat(type) && !isNegated;
  // A strict test never takes the worst key, which can stand for no offer.
  bool usesWorstKey = !isNegated && (test == Opcode::Lt || test == Opcode::Gt);
  bool hasFlag = !usesWorstKey && (skipsNan || !guards.empty());
  size_t count = positions.size();

  Reduction reduction{positions, false, nullptr, nullptr};
  reduction.prepare = [=, *this](IrBuilder &inside, IrBuilder &before) mutable {
    Values element = offered;
    Value offers = skipsNan
                       ? inside.apply(Opcode::Eq, {offered[key], offered[key]})
                       : inside.boolean(true);
    for (auto [guard, holds] : guards)
      offers = inside.apply(
          Opcode::And,
          {offers, holds ? guard : inside.apply(Opcode::Not, guard)});
    if (usesWorstKey) {
      Opcode extreme = test == Opcode::Gt ? Opcode::Max : Opcode::Min;
      element[key] = inside.apply(
          Opcode::Select, {offers, offered[key],
                           inside.constant(type, getIdentity(extreme, type))});
    }
    if (hasFlag) {
      element.push_back(offers);
      inits.push_back(before.boolean(true));
    }
    if (isNegated) {
      element.push_back(inside.apply(
          Opcode::And,
          {offers, inside.apply(Opcode::Ne, {offered[key], offered[key]})}));
      inits.push_back(before.boolean(false));
    }
    return std::pair(element, inits);
  };
  reduction.combine = [=, *this](IrBuilder &builder, ValueRange a,
                                 ValueRange b) {
    Value takes = test == Opcode::None ? builder.boolean(true)
                                       : builder.apply(test, {b[key], a[key]});
    if (isNegated)
      takes = builder.apply(Opcode::Or,
                            {builder.apply(Opcode::Not, takes), b.back()});
    if (hasFlag)
      takes = builder.apply(
          Opcode::And,
          {b[count],
           builder.apply(Opcode::Or,
                         {builder.apply(Opcode::Not, a[count]), takes})});
    Values results;
    for (size_t slot = 0; slot < a.size(); ++slot)
      results.push_back(
          slot < count
              ? builder.apply(Opcode::Select, {takes, b[slot], a[slot]})
              : builder.apply(Opcode::Or, {a[slot], b[slot]}));
    return results;
  };
  return reduction;
}

/// Whether a slot of a `reduce` only notes that some element had it set.
static bool isFlag(ReduceOp reduce, unsigned slot) {
  Region &combiner = reduce.getCombiner();
  Operation *op = getYielded(combiner)[slot].getDefiningOp();
  return reduce.getResult(slot).getType().isInteger(1) &&
         getOpcode(op) == Opcode::Or &&
         llvm::is_contained(op->getOperands(), combiner.getArgument(slot)) &&
         llvm::is_contained(
             op->getOperands(),
             combiner.getArgument(reduce.getNumResults() + slot));
}

/// Replaces a `reduce` by one of its elements alone. A choice has no identity,
/// so a last result says whether there were any.
static ReduceOp dropInits(ReduceOp reduce) {
  IrBuilder builder(reduce);
  size_t count = reduce.getNumResults();
  Values nothing = llvm::map_to_vector(reduce.getResults(), [&](Value result) {
    return builder.constant(getDataType(result), 0);
  });
  nothing.push_back(builder.boolean(false));
  auto bare = ReduceOp::create(builder, ValueRange(nothing).getTypes(),
                               reduce.getOrder(), reduce.getExtents(), nothing);
  bare->setLoc(reduce.getLoc());
  builder.fillRegion(
      bare.getCombiner(), ValueRange(concat(nothing, nothing)).getTypes(),
      [&](ValueRange both) {
        ValueRange a = both.take_front(count + 1);
        ValueRange b = both.drop_front(count + 1);
        Values results = builder.inlineRegion(
            reduce.getCombiner(), concat(a.drop_back(), b.drop_back()));
        for (auto [slot, result] : llvm::enumerate(results))
          if (!isFlag(reduce, slot))
            result = builder.apply(
                Opcode::Select,
                {b.back(),
                 builder.apply(Opcode::Select, {a.back(), result, b[slot]}),
                 a[slot]});
        return concat(results, builder.apply(Opcode::Or, {a.back(), b.back()}));
      });
  bare.getBody().takeBody(reduce.getBody());
  Operation *end = &bare.getBody().front().back();
  end->insertOperands(count, IrBuilder(end).boolean(true));
  reduce->replaceAllUsesWith(bare.getResults().drop_back());
  reduce.erase();
  return bare;
}

/// Carried values that only pass through an inner `reduce` which associates, as
/// in an argmax over two loops. The outer loop folds with the same combiner.
static std::optional<Reduction> matchInnerFold(ForOp loop, ReduceOp inner) {
  Region &combiner = inner.getCombiner();
  llvm::SetVector<Value> captured;
  getUsedValuesDefinedAbove(combiner, captured);
  if (!hasTag(inner, Tag::Associative) ||
      llvm::any_of(captured, [&](Value x) { return isInside(x, loop); }))
    return std::nullopt;

  Reduction reduction{{}, inner.getOrder() == Order::Halving, nullptr, nullptr};
  SmallVector<unsigned> slots;
  for (auto [slot, init, result] :
       llvm::enumerate(inner.getInits(), inner.getResults())) {
    unsigned position =
        llvm::find(loop.getCarried(), init) - loop.getCarried().begin();
    // Each trip resets a flag, which must make no difference.
    std::optional<uint64_t> bits = getConstantBits(init);
    if (position < loop.getNumResults() && init.hasOneUse() &&
        result.hasOneUse() && getYielded(loop.getBody())[position] == result) {
      reduction.positions.push_back(position);
      slots.push_back(slot);
    } else if (!bits || !result.use_empty() || !isFlag(inner, slot) ||
               (bits == 0 && !(combiner.getArgument(slot).hasOneUse() &&
                               getYielded(combiner)[slot].hasOneUse()))) {
      return std::nullopt;
    }
  }
  // An op's laws give a cheaper fold, with an identity.
  if (llvm::all_of(reduction.positions, [&](unsigned position) {
        return matchLawfulFold(loop, position).has_value();
      }))
    return std::nullopt;

  auto bare = std::make_shared<ReduceOp>();
  reduction.prepare = [=, positions = reduction.positions](
                          IrBuilder &, IrBuilder &before) mutable {
    Values inits;
    for (Value init : inner.getInits())
      inits.push_back(before.constant(getDataType(init),
                                      getConstantBits(init).value_or(0)));
    for (auto [slot, position] : llvm::zip_equal(slots, positions))
      inits[slot] = loop.getInits()[position];
    inits.push_back(before.boolean(true));
    *bare = dropInits(inner);
    return std::pair(Values(bare->getResults()), inits);
  };
  reduction.combine = [=](IrBuilder &builder, ValueRange a, ValueRange b) {
    return builder.inlineRegion(bare->getCombiner(), concat(a, b));
  };
  reduction.finish = [=](IrBuilder &, ValueRange folded) -> Values {
    return llvm::map_to_vector(slots,
                               [&](unsigned slot) { return folded[slot]; });
  };
  return reduction;
}

SmallVector<Reduction> lift::findReductions(ForOp loop) {
  SmallVector<Reduction> reductions;
  llvm::SmallDenseSet<unsigned> passed;
  for (ReduceOp inner : loop.getBody().getOps<ReduceOp>())
    if (std::optional<Reduction> fold = matchInnerFold(loop, inner)) {
      passed.insert_range(fold->positions);
      reductions.push_back(*std::move(fold));
    }
  Choice last;
  // By condition, and by whether it is true when the new values are taken.
  llvm::MapVector<std::pair<Value, unsigned>, Choice> choices;
  for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
    if (passed.contains(position))
      continue;
    Value next = getYielded(loop.getBody())[position];
    Operation *op = next.getDefiningOp();
    Choice *choice = nullptr;
    if (std::optional<Reduction> fold = matchLawfulFold(loop, position)) {
      reductions.push_back(*std::move(fold));
    } else if (carried.use_empty()) {
      choice = &last;
    } else if (getOpcode(op) == Opcode::Select && next.hasOneUse() &&
               llvm::count(op->getOperands(), carried) == 1 &&
               op->getOperand(0) != carried) {
      bool holds = op->getOperand(2) == carried;
      choice = &choices[{op->getOperand(0), holds}];
      next = op->getOperand(holds ? 1 : 2);
    }
    if (choice) {
      choice->positions.push_back(position);
      choice->offered.push_back(next);
    }
  }
  if (!last.positions.empty())
    reductions.push_back(last.toReduction(loop));

  for (auto &[when, choice] : choices) {
    bool isShared = when.first.getNumUses() != choice.positions.size();
    if (choice.addCondition(loop, when.first, when.second, isShared) &&
        llvm::all_of(llvm::enumerate(choice.positions), [&](auto entry) {
          bool isKey = choice.comparison && entry.index() == choice.key;
          return loop.getCarried()[entry.value()].hasNUses(isKey ? 2 : 1);
        }))
      reductions.push_back(choice.toReduction(loop));
  }
  return reductions;
}
