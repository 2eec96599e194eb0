#include "dialects/lift/Steps.h"
#include "dialects/transforms/Passes.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

static constexpr unsigned maxWideningDepth = 32;

/// Whether the host can compute an op, so that moving it out of a loop costs no
/// launch.
static bool isIndexArithmetic(Operation *op) {
  if (!isPlainOp(op))
    return false;
  if (isView(op) || isa<DimOp, ConstOp, ArrayOp>(op))
    return true;
  if (getOpcode(op) == Opcode::Cast)
    return op->getResult(0).getType().isIndex() && !isFloat(getTypeOf(op));
  return (getTypeOf(op) == DataType::Index ||
          getTypeOf(op) == DataType::Bool) &&
         !lookupOp(op)->isConversion();
}

void lift::hoistInvariants(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isIndexArithmetic(op))
      return isa<DispatchOp>(op) ? WalkResult::skip() : WalkResult::advance();
    Operation *place = nullptr;
    for (Operation *outer = op->getParentOp();
         !isa<FuncOp>(outer) &&
         llvm::none_of(op->getOperands(),
                       [&](Value value) { return isInside(value, outer); });
         outer = outer->getParentOp())
      if (place || isSourceLoop(outer))
        place = outer;
    if (place)
      op->moveBefore(place);
    return WalkResult::skip();
  });
}

namespace {
/// Computes a narrow integer in `index` arithmetic. The two agree if each wide
/// value in `mustFit` is within its narrow type.
struct Widener {
  Widener(Operation *op, Operation *nest) : builder(op), nest(nest) {}

  Value widen(Value narrow, unsigned depth = 0) {
    if (Value known = wide.lookup(narrow))
      return known;
    Value result = compute(narrow, depth + 1);
    return wide[narrow] = result;
  }

  Value widenExactly(Value narrow, unsigned depth = 0) {
    Value result = widen(narrow, depth);
    mustFit.insert({result, getDataType(narrow)});
    return result;
  }

  Value compute(Value narrow, unsigned depth) {
    Operation *op = narrow.getDefiningOp();
    Opcode opcode = depth < maxWideningDepth ? getOpcode(op) : Opcode::None;
    unsigned width = getBitWidth(getDataType(narrow));
    switch (opcode) {
    case Opcode::Const:
      return builder.index(llvm::SignExtend64(*getConstantBits(narrow), width));
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
      return builder.apply(opcode, {widen(op->getOperand(0), depth),
                                    widen(op->getOperand(1), depth)});
    case Opcode::Neg:
      return builder.apply(Opcode::Sub,
                           {builder.index(0), widen(op->getOperand(0), depth)});
    case Opcode::Shl:
      if (std::optional<uint64_t> count = getConstantBits(op->getOperand(1)))
        return builder.apply(
            Opcode::Mul, widen(op->getOperand(0), depth),
            static_cast<int64_t>(uint64_t{1} << (*count % width)));
      break;
    case Opcode::Div:
    case Opcode::Rem:
    case Opcode::Min:
    case Opcode::Max:
      // An unsigned operand often wraps by design, as a hash does.
      if (!isSigned(getDataType(narrow)))
        break;
      return builder.apply(opcode, {widenExactly(op->getOperand(0), depth),
                                    widenExactly(op->getOperand(1), depth)});
    case Opcode::Cast:
    case Opcode::Bitcast:
      if (!isInteger(getTypeOf(op)))
        break;
      return getBitWidth(getTypeOf(op)) == width && width < 64
                 ? widen(op->getOperand(0), depth)
                 : extend(op->getOperand(0));
    default:
      break;
    }
    return extend(narrow);
  }

  /// Before the nest if it can be, so that a test there can use it.
  Value extend(Value narrow) {
    return isInside(narrow, nest)
               ? builder.cast(narrow, DataType::Index)
               : IrBuilder(nest).cast(narrow, DataType::Index);
  }

  IrBuilder builder;
  Operation *nest;
  DenseMap<Value, Value> wide;
  llvm::SmallSetVector<std::pair<Value, DataType>, 4> mustFit;
};
} // namespace

/// Assumes that a value is a sum of products of numbers that are not negative.
static bool assumeNonNegative(Value value, Dependences &facts) {
  Polynomial sum = facts.algebra.expand(value);
  Ranges ranges;
  return llvm::all_of(sum.getTerms(),
                      [](const auto &term) { return term.second > 0; }) &&
         !sum.mentions([&](Atom atom) {
           Value factor = facts.algebra.getValue(atom);
           return ranges.get(factor).low < 0 &&
                  (facts.varies(atom) ||
                   !facts.assume(Holds{
                       IrBuilder(facts.scope).apply(Opcode::Ge, factor, 0)}));
         });
}

/// `cast(i * n + j)` of 32-bit values becomes `index` arithmetic, which the
/// analyses and the scheduler see through. So does a signed comparison.
static void widenIndex(Operation *op, Operation *nest, Versions &versions) {
  Widener widener(op, nest);
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(widener.widenExactly(operand));

  Dependences facts(nest);
  Ranges ranges;
  for (auto [value, type] : widener.mustFit)
    if (!Range::of(type).contains(ranges.get(value)) &&
        !(facts.assumeSmall(value, getBitWidth(type) - isSigned(type)) &&
          (isSigned(type) || assumeNonNegative(value, facts))))
      return;
  versions.require(facts);
  op->getResult(0).replaceAllUsesWith(
      operands.size() == 1 ? operands[0]
                           : widener.builder.apply(getOpcode(op), operands));
}

/// Whether a narrow value is arithmetic on something that was an `index`, or on
/// values from outside the loops.
static bool isWorthWidening(Value value, Operation *nest, bool &hasCounter,
                            unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!isInside(value, nest))
    return true;
  if (getOpcode(op) == Opcode::Cast && getTypeOf(op) == DataType::Index)
    return hasCounter = true;
  return depth < 4 && isPlainOp(op) &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) {
               return isWorthWidening(operand, nest, hasCounter, depth + 1);
             });
}

static void widenIndices(FuncOp function, Versions &versions) {
  SmallVector<std::pair<Operation *, Operation *>> found;
  function.walk([&](Operation *op) {
    Opcode opcode = getOpcode(op);
    bool isTest = llvm::is_contained({Opcode::Eq, Opcode::Ne, Opcode::Lt,
                                      Opcode::Le, Opcode::Gt, Opcode::Ge},
                                     opcode);
    if ((!isTest &&
         (opcode != Opcode::Cast || !op->getResult(0).getType().isIndex())) ||
        !(isSigned(getTypeOf(op)) ||
          (!isTest && getTypeOf(op) == DataType::U32)) ||
        getBitWidth(getTypeOf(op)) < 32 || getTypeOf(op) == DataType::Index ||
        isOffLimits(op))
      return;
    Operation *nest = nullptr;
    for (Operation *outer = op; outer != function; outer = outer->getParentOp())
      if (isSourceLoop(outer))
        nest = outer;
    bool hasCounter = false;
    if (nest && (isTest ? llvm::all_of(op->getOperands(),
                                       [&](Value value) {
                                         return isWorthWidening(value, nest,
                                                                hasCounter);
                                       }) &&
                              hasCounter
                        : isPlainOp(op->getOperand(0).getDefiningOp())))
      found.emplace_back(op, nest);
  });
  for (auto [op, nest] : found)
    widenIndex(op, nest, versions);
}

/// In `while (k < end[i])`, loads the bound once if the loop cannot change it.
/// The first region always runs, so no load is added.
static void hoistBound(WhileOp loop) {
  Roots written = getWrittenRoots(loop);
  for (Operation &op : llvm::make_early_inc_range(
           loop.getBefore().front().without_terminator())) {
    auto load = dyn_cast<LoadOp>(op);
    if ((load ? !written.contains(getRootBuffer(load.getBuffer()))
              : isPlainOp(&op)) &&
        llvm::none_of(op.getOperands(),
                      [&](Value value) { return isInside(value, loop); }))
      op.moveBefore(loop);
  }
}

/// `do { ...; ++i } while (i < n)` is a `for` if it starts below its bound.
/// Returns whether the loop is of this kind, and so now has both versions.
static bool countRotated(WhileOp loop) {
  Values passed(llvm::drop_begin(getYielded(loop.getBefore())));
  Operation *test = getYielded(loop.getBefore())[0].getDefiningOp();
  if (!llvm::is_contained({Opcode::Lt, Opcode::Ne}, getOpcode(test)) ||
      !isSigned(getTypeOf(test)) || isInside(test->getOperand(1), loop) ||
      !llvm::hasSingleElement(loop.getAfter().front()))
    return false;
  Operation *step = test->getOperand(0).getDefiningOp();
  if (getOpcode(step) != Opcode::Add ||
      getConstantBits(step->getOperand(1)) != 1)
    return false;
  auto counter = dyn_cast<BlockArgument>(step->getOperand(0));
  if (!counter || counter.getParentRegion() != &loop.getBefore())
    return false;
  unsigned slot = counter.getArgNumber();
  auto next = dyn_cast<BlockArgument>(getYielded(loop.getAfter())[slot]);
  if (!next || !isInside(next, loop) ||
      passed[next.getArgNumber()] != step->getResult(0))
    return false;

  IrBuilder builder(loop);
  Value start = builder.cast(loop.getInits()[slot], DataType::Index);
  Value bound = builder.cast(test->getOperand(1), DataType::Index);
  auto version = IfOp::create(builder, loop.getResultTypes(),
                              builder.apply(Opcode::Lt, {start, bound}));
  setTag(version, Tag::Versioned);
  builder.fillRegion(version.getThenRegion(), {}, [&](ValueRange) {
    // The results are carried too, and the first trip replaces these zeros.
    size_t count = loop.getInits().size();
    Values inits = loop.getInits();
    for (Value result : loop.getResults())
      inits.push_back(builder.constant(getDataType(result), 0));
    Values ends = builder.createFor(
        start, bound, {}, inits, [&](Value, ValueRange carried) {
          Values results(llvm::drop_begin(builder.inlineRegion(
              loop.getBefore(), carried.take_front(count))));
          return concat(builder.inlineRegion(loop.getAfter(), results),
                        results);
        });
    ends[count + next.getArgNumber()] = test->getOperand(1);
    return Values(llvm::drop_begin(ends, count));
  });
  loop->replaceAllUsesWith(version);
  builder.fillRegion(version.getElseRegion(), {}, [&](ValueRange) -> Values {
    loop->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
    setTag(loop, Tag::Settled);
    return loop.getResults();
  });
  return true;
}

/// Hoists the test that a counted `while` does not wrap, and drops its other
/// arm.
static void unswitchCountedLoops(FuncOp function, Versions &versions) {
  SmallVector<IfOp> branches;
  function.walk([&](IfOp branch) {
    if (hasTag(branch, Tag::Versioned) && !isOffLimits(branch))
      branches.push_back(branch);
  });
  for (IfOp branch : branches) {
    Operation *parent = branch->getParentOp();
    Value test = branch.getCondition();
    if (Ranges().get(test).low != 1) {
      Dependences facts(parent);
      if (isa<FuncOp>(parent) || !facts.assume(Holds{test}))
        continue;
      versions.require(facts);
    }
    branch.getConditionMutable().assign(IrBuilder(branch).boolean(true));
  }
}

/// A count of trips that wraps is of a loop that never ends, unless it can
/// fail.
static bool isCountable(ForOp loop) {
  Ranges ranges;
  Range lower = ranges.get(loop.getLower());
  std::optional<Range> distance = Ranges::apply(
      Opcode::Sub, ranges.get(loop.getUpper()), lower, DataType::Index);
  bool stepsByOne = !loop.getStep() || getConstantIndex(loop.getStep()) == 1;
  return (stepsByOne && lower.low >= 0) ||
         (distance && distance->high < INT64_MAX / 2) ||
         !hasOp(loop, llvm::IsaPred<CheckOp>);
}

void lift::normalizeLoops(FuncOp function, Versions &versions) {
  forwardLocals(function);
  prune(function);
  function.walk([&](WhileOp loop) {
    if (isOffLimits(loop))
      return;
    hoistBound(loop);
    if (!countRotated(loop))
      countTrips(loop);
  });
  hoistInvariants(function);
  unswitchCountedLoops(function, versions);
  std::ignore = simplify(function);

  // A counter's bounds say more of its range than its number of trips will.
  widenIndices(function, versions);
  for (Value counter : getLoopCounters(function))
    if (ForOp loop = getLoop(counter);
        !isOffLimits(loop) && isCountable(loop)) {
      normalizeCounter(loop);
      closeInductions(loop);
    }
  prune(function);
  std::ignore = simplify(function);
  widenIndices(function, versions);
  hoistInvariants(function);
  std::ignore = simplify(function);
}
