// Chooses, among forms of the same bytes, those that the scheduler runs well.

#include "dialects/Sizes.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"
#include "dialects/transforms/Extract.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

/// Whether a body may be that of a `contract`, which may run any number of
/// times.
static bool isRepeatable(Operation *op) {
  return getWrittenRoots(op).empty() && !hasOp(op, isPinned);
}

/// A `for` in a `map`, each of whose carried values takes one term a trip.
static void convertToContract(ForOp loop) {
  SmallVector<Operation *> steps;
  for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
    std::optional<Fold> fold = Fold::match(loop, position);
    if (!fold || !fold->escapes.empty() || fold->isGuarded ||
        fold->links.size() != 2)
      return;
    steps.push_back(fold->links[1].getDefiningOp());
  }
  auto isFma = [](Operation *op) { return getOpcode(op) == Opcode::Fma; };
  bool isFused = llvm::any_of(steps, isFma);
  if (isFused && !llvm::all_of(steps, isFma))
    return;

  Block &body = loop.getBody().front();
  IrBuilder builder(&body.back());
  Values element;
  SmallVector<Opcode> combiners;
  for (auto [step, carried] : llvm::zip_equal(steps, loop.getCarried())) {
    bool subtracts = getOpcode(step) == Opcode::Sub;
    combiners.push_back(subtracts ? Opcode::Add : getOpcode(step));
    for (Value operand : step->getOperands())
      if (operand != carried)
        element.push_back(subtracts ? builder.apply(Opcode::Neg, operand)
                                    : operand);
  }
  body.back().setOperands(element);
  for (Operation *step : steps)
    step->erase();
  body.eraseArguments(1, steps.size());

  builder = IrBuilder(loop);
  auto contract =
      ContractOp::create(builder, loop.getResultTypes(), Order::Sequential,
                         ValueRange(loop.getUpper()), loop.getInits());
  setTag(contract, hasTag(loop, Tag::Made) ? Tag::Made : Tag::InOrder);
  contract.getBody().takeBody(loop.getBody());
  if (!isFused)
    fillCombiner(builder, contract.getCombiner(), loop.getResultTypes(),
                 combiners);
  loop->replaceAllUsesWith(contract);
  loop.erase();
}

/// The order that suits an associative `reduce` in a `map`.
static Order chooseOrder(ReduceOp reduce, SumShapes &shapes) {
  Values outputs = getEnclosingCounters(reduce, getOutermostForm(reduce));
  // A choice among few costly candidates, such as the nearest centroid.
  if (reduce.getOrder() == Order::Adjacent &&
      llvm::any_of(reduce.getBody().front(),
                   [](Operation &op) { return hasLoop(&op); }))
    return Order::Sequential;
  return getOrder(shapes.classify(reduce.getBody().getArgument(0),
                                  getYielded(reduce.getBody()), outputs));
}

void lift::shapeFolds(FuncOp function) {
  SumShapes shapes;
  SmallVector<std::pair<ReduceOp, Order>> reductions;
  function.walk([&](ReduceOp reduce) {
    if (hasTag(reduce, Tag::Associative) && getOutermostForm(reduce) &&
        isRepeatable(reduce))
      reductions.emplace_back(reduce, chooseOrder(reduce, shapes));
  });
  for (auto [reduce, order] : reductions) {
    if (order == Order::Halving)
      continue;
    IrBuilder builder(reduce);
    auto contract = ContractOp::create(builder, reduce.getResultTypes(), order,
                                       reduce.getExtents(), reduce.getInits());
    contract.getBody().takeBody(reduce.getBody());
    contract.getCombiner().takeBody(reduce.getCombiner());
    reduce->replaceAllUsesWith(contract);
    reduce.erase();
  }

  function.walk([](ForOp loop) {
    if (loop.getNumResults() != 0 && isNormalized(loop) &&
        getOutermostForm(loop) && !isOffLimits(loop) && isRepeatable(loop))
      convertToContract(loop);
  });
}

/// Whether an inner `map` is a matrix product, whose operands the iterations of
/// the outer one share.
static bool isProduct(Operation &op, SumShapes &shapes) {
  auto map = dyn_cast<MapOp>(op);
  return map && llvm::any_of(map.getBody().getOps<ContractOp>(),
                             [&](ContractOp contract) {
                               return getOrder(shapes.classify(
                                          contract.getBody().getArgument(0),
                                          getYielded(contract.getBody()),
                                          getEnclosingCounters(contract))) ==
                                      Order::Sequential;
                             });
}

/// Makes the statements of a `map` from `first` on a second `map`. The scalars
/// that they need are computed again, or wait in buffers.
static MapOp splitBefore(MapOp map, Operation *first) {
  IrBuilder builder(map);
  Block &body = map.getBody().front();
  SmallVector<Operation *> rest(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::prev(body.end()))));
  Roots written = getWrittenRoots(map);
  llvm::SetVector<Value> needed;
  for (Operation *op : rest)
    needed.insert_range(getInputs(op));
  SmallVector<std::pair<Value, Value>> passed;
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    Operation *op = value.getDefiningOp();
    if (!op || op->getBlock() != &body || !op->isBeforeInBlock(first))
      continue;
    if (isPlainOp(op) || (isa<LoadOp>(op) && !written.contains(getRootBuffer(
                                                 op->getOperand(0))))) {
      needed.insert_range(op->getOperands());
      continue;
    }
    passed.emplace_back(
        value, createAlloc(builder, value.getType(), map.getExtents()));
    IrBuilder inside(first);
    StoreOp::create(inside, value, passed.back().second, body.getArguments());
  }

  builder.setInsertionPointAfter(map);
  MapOp second = builder.createMap(map.getExtents(), [&](ValueRange indices) {
    IRMapping mapping;
    mapping.map(body.getArguments(), indices);
    for (auto [value, buffer] : passed)
      mapping.map(value, createLoad(builder, buffer, indices));
    for (Operation *op : rest) {
      for (Value input : getInputs(op))
        recompute(builder, input, map, mapping);
      builder.clone(*op, mapping);
    }
  });
  for (Operation *op : llvm::reverse(rest))
    op->erase();
  return second;
}

static void separateProductsOf(MapOp map) {
  while (map) {
    SumShapes shapes;
    // The first statement that follows a product, or is one that follows
    // others.
    Operation *cut = nullptr;
    std::optional<bool> wasProduct;
    for (Operation &op : map.getBody().front().without_terminator()) {
      if (isPlainOp(&op) || isa<LoadOp>(op))
        continue;
      bool isOne = isProduct(op, shapes);
      if (wasProduct && (*wasProduct || isOne)) {
        cut = &op;
        break;
      }
      wasProduct = isOne;
    }
    MapOp next = cut ? splitBefore(map, cut) : nullptr;
    if (prune(map))
      collapse(map);
    map = next;
  }
}

void lift::separateProducts(FuncOp function) {
  SmallVector<MapOp> maps;
  function.walk([&](MapOp map) {
    if (!getOutermostForm(map) &&
        !hasOp(map, llvm::IsaPred<CheckOp, AllocOp>) &&
        hasOp(map, llvm::IsaPred<ContractOp>))
      maps.push_back(map);
  });
  llvm::for_each(maps, separateProductsOf);
}

static void narrowScatter(ScatterOp scatter, MapOp map, Versions &versions) {
  Value flat = scatter.getDestinations()[0];
  Value column = map.getBody().getArguments().back();
  Value width = getExtent(column);
  OpOperand &position = scatter.getBody().front().back().getOpOperand(0);
  Dependences facts(map);
  Polynomial index = facts.algebra.expand(position.get());
  Polynomial stride = facts.algebra.expand(width);
  if (isInside(flat, map) || stride == 0)
    return;
  auto [row, rest] = index.divide(stride);
  if (rest != facts.algebra.expand(column) ||
      !facts.assume(IsSmall{index, 60}) || !facts.assume(IsSmall{stride, 60}))
    return;
  versions.require(facts);

  IrBuilder builder(position.getOwner());
  position.set(facts.algebra.build(builder, row));
  builder.setInsertionPoint(map);
  Value rows = builder.apply(
      Opcode::Add,
      builder.apply(Opcode::Div, {getSize(builder, flat, 0), width}), 1);
  builder.setInsertionPoint(scatter);
  scatter.getDestinationsMutable().assign(
      SliceOp::create(builder, flat.getType(), flat, ValueRange(column),
                      ValueRange(rows), ValueRange(width)));
}

void lift::narrowScatters(FuncOp function, Versions &versions) {
  SmallVector<ScatterOp> scatters;
  function.walk([&](ScatterOp scatter) {
    if (hasTag(scatter, Tag::Made) && isa<MapOp>(scatter->getParentOp()) &&
        getRank(scatter.getDestinations()[0]) == 1 && !isOffLimits(scatter))
      scatters.push_back(scatter);
  });
  for (ScatterOp scatter : scatters)
    narrowScatter(scatter, cast<MapOp>(scatter->getParentOp()), versions);
}

void lift::unrollShortFolds(FuncOp function) {
  constexpr int64_t maxLength = 4;
  constexpr size_t maxOpCount = 64;
  function.walk([](ReduceOp reduce) {
    int64_t length = getConstantIndex(reduce.getExtents()[0]).value_or(0);
    if ((!hasTag(reduce, Tag::Made) && !hasTag(reduce, Tag::Associative)) ||
        length < 1 || length > maxLength || !getOutermostForm(reduce) ||
        reduce.getBody().front().getOperations().size() > maxOpCount ||
        llvm::any_of(reduce.getBody().front(),
                     [](Operation &op) { return hasLoop(&op); }))
      return;
    IrBuilder builder(reduce);
    SmallVector<Values> elements;
    for (int64_t index = 0; index < length; ++index)
      elements.push_back(
          builder.inlineRegion(reduce.getBody(), builder.index(index)));
    auto combine = [&](ValueRange left, ValueRange right) {
      return builder.inlineRegion(reduce.getCombiner(), concat(left, right));
    };
    // Of up to four elements, the two orders differ only in which pair up.
    if (reduce.getOrder() == Order::Halving && length > 2)
      std::swap(elements[1], elements[2]);
    for (int64_t gap : {1, 2})
      for (int64_t first = 0; first + gap < length; first += 2 * gap)
        elements[first] = combine(elements[first], elements[first + gap]);
    reduce->replaceAllUsesWith(combine(reduce.getInits(), elements[0]));
    reduce.erase();
  });
}
