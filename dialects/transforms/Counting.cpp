// Gives loops a counter that goes 0, 1, 2, ... and derives the rest from it.
//
// Counts use only the ops that a Plan's host computes, wherever those suffice.
// spec/permissions.md depends on which loops and values are matched here.

#include "dialects/Sizes.h"
#include "dialects/analysis/Nests.h"
#include "dialects/analysis/Ranges.h"
#include "dialects/transforms/Loops.h"
#include "dialects/transforms/Tags.h"

using namespace mlir;
using namespace vyre;

/// With a step up to this, a distance that wraps is more trips than a run
/// makes.
static constexpr int64_t maxPlainStep = 1 << 15;

/// `upper - lower`, or something not positive if that is negative.
static Value getDistance(IrBuilder &builder, Value lower, Value upper) {
  if (getConstantIndex(lower) == 0)
    return upper;
  Ranges ranges;
  if (!Ranges::apply(Opcode::Sub, ranges.get(upper), ranges.get(lower),
                     DataType::Index))
    upper = builder.apply(Opcode::Max, {upper, lower});
  return builder.apply(Opcode::Sub, {upper, lower});
}

static Value countSteps(IrBuilder &builder, Value lower, Value upper,
                        Value step) {
  std::optional<int64_t> constant = step ? getConstantIndex(step) : 1;
  Value distance = getDistance(builder, lower, upper);
  if (constant == 1)
    return distance;
  Value last = builder.apply(Opcode::Sub, distance, 1);
  Value runs =
      builder.apply(Opcode::And, {builder.apply(Opcode::Gt, {upper, lower}),
                                  builder.apply(Opcode::Gt, step, 0)});
  // Only a loop from below zero can cover a distance that needs the sign bit.
  DataType type = Ranges().get(lower).low >= 0 ||
                          constant.value_or(INT64_MAX) <= maxPlainStep
                      ? DataType::Index
                      : DataType::U64;
  if (type == DataType::Index && constant > 0 && constant <= maxPlainStep)
    return builder.apply(
        Opcode::Div,
        {builder.apply(Opcode::Add, builder.apply(Opcode::Max, distance, 0),
                       *constant - 1),
         step});
  Value steps =
      builder.cast(builder.apply(Opcode::Div, {builder.cast(last, type),
                                               builder.cast(step, type)}),
                   DataType::Index);
  return builder.apply(
      Opcode::Select,
      {runs, builder.apply(Opcode::Add, steps, 1), builder.index(0)});
}

void vyre::normalizeCounter(ForOp loop) {
  if (isNormalized(loop))
    return;
  IrBuilder builder(loop);
  Value lower = loop.getLower();
  Value step = loop.getStep();
  Value count = countSteps(builder, lower, loop.getUpper(), step);
  loop.getLowerMutable().assign(builder.index(0));
  loop.getUpperMutable().assign(count);
  loop.getStepMutable().clear();

  Value trip = loop.getCounter();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(trip.getUses()));
  builder.setInsertionPointToStart(&loop.getBody().front());
  Value counter = trip;
  if (step && getConstantIndex(step) != 1)
    counter = builder.apply(Opcode::Mul, {counter, step});
  if (getConstantIndex(lower) != 0)
    counter = builder.apply(Opcode::Add, {counter, lower});
  for (OpOperand *use : uses)
    use->set(counter);
}

/// What a trip adds to a carried integer, computed before the loop; or null.
static Value findStep(IrBuilder &builder, Operation *loop, Value start,
                      OpOperand &end) {
  std::optional<Fold> fold = Fold::match(start, end);
  if (!isInteger(getDataType(start)) || !fold || fold->isGuarded ||
      fold->combiner != Opcode::Add ||
      !llvm::all_of(fold->inputs,
                    [&](Value input) { return isInvariant(input, loop); }))
    return nullptr;
  IRMapping mapping;
  if (Operation *next = end.get().getDefiningOp();
      fold->links.size() == 2 && getOpcode(next) == Opcode::Add)
    return recompute(builder, fold->inputs[0], loop, mapping);
  mapping.map(start, builder.constant(getDataType(start), 0));
  return recompute(builder, end.get(), loop, mapping);
}

void vyre::closeInductions(ForOp loop) {
  Operation &end = loop.getBody().front().back();
  for (unsigned position : llvm::seq(loop.getNumResults())) {
    IrBuilder builder(loop);
    Value carried = loop.getCarried()[position];
    Value init = loop.getInits()[position];
    if (end.getOperand(position) == carried) {
      carried.replaceAllUsesWith(init);
      loop.getResult(position).replaceAllUsesWith(init);
      continue;
    }
    Value step = findStep(builder, loop, carried, end.getOpOperand(position));
    if (!step)
      continue;
    normalizeCounter(loop);
    auto getValueAt = [&](Value trip) {
      trip = builder.cast(trip, getDataType(init));
      return builder.apply(Opcode::Add,
                           {init, builder.apply(Opcode::Mul, {trip, step})});
    };
    loop.getResult(position).replaceAllUsesWith(
        getValueAt(clampSize(builder, loop.getUpper())));
    builder.setInsertionPointToStart(&loop.getBody().front());
    carried.replaceAllUsesWith(getValueAt(loop.getCounter()));
  }
}

namespace {
/// A `while` that goes on while `counter test bound`.
struct CountedWhile {
  Value start;
  Value bound;
  int64_t step;
  /// `lt`, `le` or `ne`, in the direction of the step.
  Opcode test;
};
} // namespace

/// The constant that the `do` region adds to a carried integer, or 0.
static int64_t getConstantStep(WhileOp loop, BlockArgument counter) {
  Operation *next =
      getYielded(loop.getAfter())[counter.getArgNumber()].getDefiningOp();
  Opcode opcode = getOpcode(next);
  if (opcode != Opcode::Add && opcode != Opcode::Sub)
    return 0;
  for (unsigned side : llvm::seq(opcode == Opcode::Add ? 2U : 1U)) {
    auto passed = dyn_cast<BlockArgument>(next->getOperand(side));
    std::optional<uint64_t> bits = getConstantBits(next->getOperand(1 - side));
    if (!bits || !passed || passed.getParentRegion() != &loop.getAfter() ||
        getYielded(loop.getBefore())[passed.getArgNumber() + 1] != counter)
      continue;
    int64_t step = llvm::SignExtend64(*bits, getBitWidth(getTypeOf(next)));
    if (step >= -maxPlainStep && step <= maxPlainStep)
      return opcode == Opcode::Add ? step : -step;
  }
  return 0;
}

static std::optional<CountedWhile> matchCountedWhile(WhileOp loop) {
  Operation *test = getYielded(loop.getBefore())[0].getDefiningOp();
  Opcode opcode = getOpcode(test);
  if (!isPlainBlock(loop.getBefore().front()) ||
      !llvm::is_contained(
          {Opcode::Lt, Opcode::Le, Opcode::Gt, Opcode::Ge, Opcode::Ne},
          opcode) ||
      !isInteger(getTypeOf(test)) || getTypeOf(test) == DataType::U64)
    return std::nullopt;
  for (unsigned side : {0, 1}) {
    auto counter = dyn_cast<BlockArgument>(test->getOperand(side));
    Value bound = test->getOperand(1 - side);
    if (!counter || counter.getParentRegion() != &loop.getBefore() ||
        !isInvariant(bound, loop))
      continue;
    int64_t step = getConstantStep(loop, counter);
    bool isLess = (opcode == Opcode::Lt || opcode == Opcode::Le) == (side == 0);
    if (opcode == Opcode::Ne ? std::abs(step) != 1
                             : step == 0 || isLess != (step > 0))
      return std::nullopt;
    return CountedWhile{loop.getInits()[counter.getArgNumber()], bound, step,
                        opcode == Opcode::Gt   ? Opcode::Lt
                        : opcode == Opcode::Ge ? Opcode::Le
                                               : opcode};
  }
  return std::nullopt;
}

void vyre::countTrips(WhileOp loop) {
  // A loop that can fail may end, however many trips it would make.
  std::optional<CountedWhile> counted = matchCountedWhile(loop);
  if (!counted || hasOp(loop, llvm::IsaPred<CheckOp>))
    return;
  IrBuilder builder(loop);
  IRMapping mapping;
  bool ascends = counted->step > 0;
  int64_t stride = std::abs(counted->step);
  Value start = builder.cast(counted->start, DataType::Index);
  Value bound = builder.cast(recompute(builder, counted->bound, loop, mapping),
                             DataType::Index);

  auto runCounted = [&]() -> Values {
    Value end = counted->test == Opcode::Le
                    ? builder.apply(Opcode::Add, bound, ascends ? 1 : -1)
                    : bound;
    Value count = countSteps(builder, ascends ? start : end,
                             ascends ? end : start, builder.index(stride));
    auto runBefore = [&](ValueRange carried) {
      return Values(
          llvm::drop_begin(builder.inlineRegion(loop.getBefore(), carried)));
    };
    return runBefore(builder.createFor(
        builder.index(0), count, {}, loop.getInits(),
        [&](Value, ValueRange carried) {
          return builder.inlineRegion(loop.getAfter(), runBefore(carried));
        }));
  };

  // How far beyond the bound the last step may land.
  int64_t overshoot = stride - (counted->test == Opcode::Le ? 0 : 1);
  if (counted->test != Opcode::Ne && overshoot == 0) {
    loop->replaceAllUsesWith(runCounted());
    loop.erase();
    return;
  }
  Range limits = Range::of(getDataType(counted->start));
  Value farthest =
      builder.index(ascends ? limits.high - overshoot : limits.low + overshoot);
  Value isSafe =
      builder.apply(ascends ? Opcode::Le : Opcode::Ge,
                    counted->test == Opcode::Ne ? Values{start, bound}
                                                : Values{bound, farthest});
  auto version = IfOp::create(builder, loop.getResultTypes(), isSafe);
  setTag(version, Tag::Versioned);
  builder.fillRegion(version.getThenRegion(), {},
                     [&](ValueRange) { return runCounted(); });
  loop->replaceAllUsesWith(version);
  builder.fillRegion(version.getElseRegion(), {}, [&](ValueRange) -> Values {
    loop->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
    setTag(loop, Tag::Settled);
    return loop.getResults();
  });
}

/// `index` as the counter plus a constant.
static std::optional<int64_t> getShift(Value index, Value counter) {
  if (index == counter)
    return 0;
  Operation *op = index.getDefiningOp();
  Opcode opcode = getOpcode(op);
  if (opcode != Opcode::Add && opcode != Opcode::Sub)
    return std::nullopt;
  std::optional<int64_t> shift = getConstantIndex(op->getOperand(1));
  if (op->getOperand(0) != counter || !shift || *shift < -1 || *shift > 1)
    return std::nullopt;
  return opcode == Opcode::Add ? *shift : -*shift;
}

/// Whether a trip's load is of the element that the trip before it stored, and
/// no store falls before the start of the buffer.
static bool readsPrevious(ForOp loop, LoadOp load, StoreOp store) {
  Value buffer = load.getBuffer();
  if (buffer != store.getBuffer() || isView(buffer.getDefiningOp()) ||
      getRank(buffer) == 0 || getDataType(buffer) == DataType::Bool)
    return false;
  for (auto [read, written] : llvm::zip_equal(load.getIndices().drop_back(),
                                              store.getIndices().drop_back()))
    if (read != written || !isInvariant(read, loop))
      return false;
  std::optional<int64_t> read =
      getShift(load.getIndices().back(), loop.getCounter());
  std::optional<int64_t> written =
      getShift(store.getIndices().back(), loop.getCounter());
  return read && written == *read + 1 &&
         getConstantIndex(loop.getLower()).value_or(-1) >= 0 &&
         (!loop.getStep() || getConstantIndex(loop.getStep()) == 1);
}

bool vyre::carryPreviousElement(ForOp loop,
                                function_ref<bool(Opcode, Value)> accept) {
  Block &body = loop.getBody().front();
  for (StoreOp store : body.getOps<StoreOp>()) {
    Value root = getRootBuffer(store.getBuffer());
    SmallVector<Operation *> others =
        llvm::filter_to_vector(getAccessors(root), [&](Operation *op) {
          return op != store && loop->isAncestor(op);
        });
    Operation **found = llvm::find_if(others, [&](Operation *op) {
      return isa<LoadOp>(op) && op->getBlock() == &body &&
             readsPrevious(loop, cast<LoadOp>(op), store);
    });
    if (found == others.end() || isInside(root, loop) ||
        !llvm::all_of(others, llvm::IsaPred<LoadOp>))
      continue;
    // Past the buffer's end the load would give 0, which nothing may see.
    auto load = cast<LoadOp>(*found);
    std::optional<Fold> fold = Fold::match(load, store.getValueMutable());
    if (!fold || !fold->escapes.empty() || !accept(fold->combiner, root))
      continue;

    IrBuilder builder(loop);
    IRMapping mapping;
    mapping.map(loop.getCounter(), loop.getLower());
    addCarried(loop, recompute(builder, load, loop, mapping));
    load.replaceAllUsesWith(body.getArguments().back());
    load.erase();
    body.back().getOpOperands().back().set(store.getValue());
    return true;
  }
  return false;
}
