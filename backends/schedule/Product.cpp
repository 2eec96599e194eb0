#include "backends/schedule/Product.h"

#include "backends/schedule/Schedule.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

bool vyre::onlyReads(Operation *op) {
  return !hasOp(op, [](Operation *nested) {
    return isa<sched::StoreOp, sched::AtomicOp, sched::LocalOp, AllocOp,
               StoreOp, ScatterOp>(nested) ||
           nested->hasTrait<IsAtomic>();
  });
}

Operation *vyre::findFirstLoop(Region &region) {
  for (Operation &op : region.front()) {
    if (hasOp(&op, isLoopOrForm))
      return &op;
    if (!onlyReads(&op))
      break;
  }
  return nullptr;
}

void vyre::cloneUpTo(SchedBuilder &b, Operation *end, IRMapping &mapping) {
  for (Operation &op :
       llvm::make_range(end->getBlock()->begin(), end->getIterator()))
    b.clone(op, mapping);
}

/// The seeds, and the values of a block that cannot be computed without them.
/// An `if` is moved and copied whole, so all its results need all its inputs.
static llvm::DenseSet<Value> getFollowers(ValueRange seeds, Block &block) {
  llvm::DenseSet<Value> followers(seeds.begin(), seeds.end());
  for (Operation &op : block)
    if (llvm::any_of(getInputs(&op),
                     [&](Value x) { return followers.contains(x); }))
      followers.insert_range(op.getResults());
  return followers;
}

/// Null if `second` needs `first`, or they differ in their range.
static ForOp join(ForOp first, ForOp second) {
  llvm::DenseSet<Value> later =
      getFollowers(first.getResults(), *first->getBlock());
  auto isLater = [&](Operation *op) {
    return llvm::any_of(getInputs(op),
                        [&](Value x) { return later.contains(x); });
  };
  auto between = llvm::to_vector(llvm::make_pointer_range(llvm::make_range(
      std::next(first->getIterator()), second->getIterator())));
  if (first.getLower() != second.getLower() ||
      first.getUpper() != second.getUpper() ||
      first.getStep() != second.getStep() || isLater(second) ||
      !onlyReads(first) || !onlyReads(second) ||
      !llvm::all_of(between, onlyReads))
    return nullptr;
  for (Operation *op : llvm::reverse(between))
    if (isLater(op))
      op->moveAfter(second);

  SchedBuilder b(second);
  size_t count = first.getNumResults();
  Values results = b.createFor(
      first.getLower(), first.getUpper(), first.getStep(),
      concat(first.getInits(), second.getInits()),
      [&](Value counter, ValueRange carried) {
        Values own = b.inlineRegion(first.getBody(),
                                    concat(counter, carried.take_front(count)));
        return concat(
            own, b.inlineRegion(second.getBody(),
                                concat(counter, carried.drop_front(count))));
      });
  replaceOp(first, ValueRange(results).take_front(count));
  replaceOp(second, ValueRange(results).drop_front(count));
  return results[0].getDefiningOp<ForOp>();
}

std::optional<LoopInMap> LoopInMap::match(MapOp map) {
  if (countOps(map.getBody()) > 512)
    return std::nullopt;
  ForOp loop;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(map.getBody().front()))) {
    if (auto next = dyn_cast<ForOp>(op)) {
      if (next.getNumResults() == 0 || hasLoop(next.getBody()))
        return std::nullopt;
      loop = loop ? join(loop, next) : next;
      if (!loop)
        return std::nullopt;
    } else if (hasOp(op, isLoopOrForm)) {
      return std::nullopt;
    }
  }
  if (!loop || (loop.getStep() && getConstantIndex(loop.getStep()) != 1))
    return std::nullopt;
  for (Operation *op = loop; op; op = op->getPrevNode())
    if (!onlyReads(op))
      return std::nullopt;
  return LoopInMap{map, loop};
}

Values vyre::recompute(SchedBuilder &b, ValueRange values, Operation *scope,
                       IRMapping mapping) {
  auto need = [&](auto &self, Value value) -> void {
    Operation *op = value.getDefiningOp();
    if (mapping.contains(value) || !op || !scope->isProperAncestor(op))
      return;
    for (Value input : getInputs(op))
      self(self, input);
    b.clone(*op, mapping);
  };
  for (Value value : values)
    need(need, value);
  return lookUp(mapping, values);
}

Values LoopInMap::emit(SchedBuilder &b, ValueRange values,
                       IRMapping mapping) const {
  return recompute(b, values, map, std::move(mapping));
}

IRMapping LoopInMap::bind(ValueRange indices, Value counter) const {
  IRMapping mapping;
  mapping.map(map.getBody().getArguments(), indices);
  mapping.map(Value(loop.getCounter()), counter);
  return mapping;
}

void LoopInMap::emitEpilogue(SchedBuilder &b, ValueRange indices,
                             ValueRange results) const {
  IRMapping mapping = bind(indices);
  mapping.map(loop.getResults(), results);
  for (Operation &op : map.getBody().front().without_terminator())
    if (&op != loop)
      b.clone(op, mapping);
}

/// The cost of the loads behind some values, with lanes along an index.
static uint64_t getLoadCost(const LoopInMap &whole, ValueRange values,
                            const Strides &strides) {
  uint64_t cost = 0;
  llvm::SetVector<Value> needed(values.begin(), values.end());
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *op = needed[next].getDefiningOp();
    if (!op || !whole.loop->isProperAncestor(op))
      continue;
    needed.insert_range(getInputs(op));
    for (const FlatAccess &access : FlatAccess::collect(op))
      cost += strides.getCost(access);
  }
  return cost;
}

static std::optional<Product> matchSides(const LoopInMap &whole, unsigned row,
                                         unsigned column) {
  ForOp loop = whole.loop;
  Strides rows(whole.map.getBody().getArgument(row));
  Strides columns(whole.map.getBody().getArgument(column));
  Strides steps(loop.getCounter());
  llvm::DenseSet<Value> carried =
      getFollowers(loop.getCarried(), loop.getBody().front());
  for (Value bound : {loop.getLower(), loop.getUpper()})
    if (rows.varies(bound) || columns.varies(bound))
      return std::nullopt;

  Product product{whole, {row, {}, false}, {column, {}, false}, {}};
  OperandRange yielded = getYielded(loop.getBody());
  llvm::SetVector<Value> needed(yielded.begin(), yielded.end());
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    if (carried.contains(value) ||
        (rows.varies(value) && columns.varies(value))) {
      Operation *op = value.getDefiningOp();
      if (!op)
        continue;
      if (!FlatAccess::collect(op).empty())
        return std::nullopt;
      op->walk([&](Operation *) { ++product.stepOps; });
      needed.insert_range(getInputs(op));
    } else if (columns.varies(value)) {
      product.right.operands.push_back(value);
    } else if (rows.varies(value) || steps.varies(value)) {
      product.left.operands.push_back(value);
    } else {
      product.common.push_back(value);
    }
  }
  for (auto [side, strides] :
       {std::pair{&product.left, &rows}, std::pair{&product.right, &columns}}) {
    if (llvm::none_of(side->operands, [&](Value operand) {
          return strides->varies(operand) && steps.varies(operand);
        }))
      return std::nullopt;
    side->runsAlongLoop = getLoadCost(whole, side->operands, steps) <
                          getLoadCost(whole, side->operands, *strides);
  }
  return product;
}

std::optional<Product> Product::match(const LoopInMap &whole) {
  MapOp map = whole.map;
  unsigned rank = map.getExtents().size();
  std::optional<Product> best;
  uint64_t least = UINT64_MAX;
  for (unsigned column = 0; column < rank && rank <= 6; ++column) {
    Strides strides(map.getBody().getArgument(column));
    uint64_t cost = 0;
    for (const FlatAccess &access : FlatAccess::collect(map))
      cost += access.writes() ? strides.getCost(access) : 0;
    for (unsigned row = 0; row < rank && cost <= least; ++row)
      if (auto product =
              row != column ? matchSides(whole, row, column) : std::nullopt) {
        best = std::move(product);
        least = cost;
      }
  }
  return best;
}

Values Product::getBatchExtents() const {
  Values extents;
  for (auto [axis, extent] : llvm::enumerate(map.getExtents()))
    if (axis != left.axis && axis != right.axis)
      extents.push_back(extent);
  return extents;
}

Values Product::getBatchIndices(SchedBuilder &b, Value batch) const {
  Values indices = b.delinearize(batch, getBatchExtents());
  for (unsigned axis :
       {std::min(left.axis, right.axis), std::max(left.axis, right.axis)})
    indices.insert(indices.begin() + axis, Value());
  return indices;
}

Values Product::getIndices(ValueRange batch, Value row, Value column) const {
  Values indices(batch);
  indices[left.axis] = row;
  indices[right.axis] = column;
  return indices;
}

std::pair<Value, Value> Product::emitRange(SchedBuilder &b,
                                           ValueRange batch) const {
  Value zero = b.index(0);
  Values bounds = emit(b, {loop.getLower(), loop.getUpper()},
                       bind(getIndices(batch, zero, zero)));
  return {bounds[0], b.max(b.apply(Opcode::SubSat, {bounds[1], bounds[0]}), 0)};
}

Values Product::emitOperands(SchedBuilder &b, const Side &side,
                             ValueRange batch, Value index,
                             Value counter) const {
  // An `if` that gives this operand may give another too, of the other side.
  Values indices = getIndices(batch, b.index(0), b.index(0));
  indices[side.axis] = index;
  return emit(b, side.operands, bind(indices, counter));
}

Values Product::emitStep(SchedBuilder &b, ValueRange invariants,
                         ValueRange leftOperands, ValueRange rightOperands,
                         ValueRange carried) const {
  IRMapping mapping;
  mapping.map(common, invariants);
  mapping.map(left.operands, leftOperands);
  mapping.map(right.operands, rightOperands);
  mapping.map(loop.getCarried(), carried);
  return emit(b, getYielded(loop.getBody()), std::move(mapping));
}
