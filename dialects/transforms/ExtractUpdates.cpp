#include "dialects/Sizes.h"
#include "dialects/SourceLibrary.h"
#include "dialects/analysis/Nests.h"
#include "dialects/analysis/Sharing.h"
#include "dialects/transforms/Extract.h"
#include "dialects/transforms/Tags.h"

using namespace mlir;
using namespace vyre;

static Operation *getOwner(Value counter) {
  return counter.getParentRegion()->getParentOp();
}

/// The buffer and the indices of a store, without the `pick`s of the nest.
static std::pair<Value, Values> getTarget(StoreOp store, Operation *nest) {
  Value buffer = store.getBuffer();
  Values indices = store.getIndices();
  while (auto pick = buffer.getDefiningOp<PickOp>()) {
    if (isInvariant(buffer, nest))
      break;
    indices = concat(pick.getIndices(), indices);
    buffer = pick.getSource();
  }
  return {buffer, indices};
}

bool vyre::canExtract(const Accumulation &accumulation) {
  Operation *nest = getOwner(accumulation.counters[0]);
  auto [buffer, indices] = getTarget(accumulation.store, nest);
  Values elements =
      llvm::filter_to_vector(accumulation.counters, [&](Value counter) {
        return !llvm::is_contained(accumulation.sources, counter);
      });
  for (Operation *op = accumulation.store->getParentOp(); op != nest;
       op = op->getParentOp())
    if (!isa<ForOp, IfOp, MapOp>(op))
      return false;
  for (Value counter : accumulation.counters) {
    Operation *owner = getOwner(counter);
    bool mayTaper =
        !accumulation.scatters && llvm::is_contained(elements, counter);
    for (Value bound : owner->getOperands().drop_back(owner->getNumResults()))
      if (!isInvariant(bound, nest, mayTaper ? elements : Values()))
        return false;
  }
  if (!isInvariant(buffer, nest))
    return false;
  if (accumulation.scatters)
    return !mayRepeatElements(buffer);
  return llvm::all_of(
      indices, [&](Value index) { return isInvariant(index, nest, elements); });
}

namespace {
class Extractor {
public:
  Extractor(const Accumulation &plan, const Update &update);
  Values run();

private:
  void findRecorded();
  void record(Value value);
  Value getInvariant(Value value) {
    IrBuilder before(nest);
    return recompute(before, value, nest, invariants);
  }
  /// Repeats the element loops, and calls `body` in the innermost.
  void forEachElement(ArrayRef<Value> rest, IRMapping mapping,
                      function_ref<void(IRMapping &)> body);
  /// Computes `values` under the update's guards, or else gives `skipped`.
  Values computeGuarded(ArrayRef<Region *> rest, IRMapping mapping,
                        ValueRange values, ValueRange skipped);
  void fillBody(Region &region, const IRMapping &outer, ValueRange values,
                function_ref<Values()> getSkipped);
  void buildScatter(IRMapping &mapping);
  void buildContract(IRMapping &mapping);
  void buildPartialSums();
  /// Stores the sum that `compute` makes of an initial value into an element.
  void finishElement(IRMapping &mapping, function_ref<Value(Value)> compute);
  Value identity() { return b.constant(type, getIdentity(combiner, type)); }

  const Accumulation &plan;
  Operation *nest;
  IrBuilder b;
  Opcode combiner;
  DataType type;
  Value buffer, term;
  Values indices, elements, extents, factors, made;
  /// The regions of `if`s around the update, the outermost first.
  SmallVector<Region *> guards;
  bool isGuarded;
  IRMapping invariants;
  llvm::SmallMapVector<Value, Value, 4> recorded;
};
} // namespace

Extractor::Extractor(const Accumulation &plan, const Update &update)
    : plan(plan), nest(getOwner(plan.counters[0])), b(plan.store),
      combiner(update.fold.combiner), isGuarded(update.fold.isGuarded) {
  StoreOp store = plan.store;
  LoadOp load = update.load;
  type = getDataType(load);
  for (Value counter : plan.counters)
    if (auto loop = dyn_cast<ForOp>(getOwner(counter)))
      normalizeCounter(loop);
  for (Value counter : plan.counters) {
    if (llvm::is_contained(plan.sources, counter))
      extents.push_back(getInvariant(getExtent(counter)));
    else
      elements.push_back(counter);
  }
  for (Operation *op = store; op != nest; op = op->getParentOp())
    if (isa<IfOp>(op->getParentOp()))
      guards.insert(guards.begin(), op->getParentRegion());
  isGuarded |= !guards.empty();

  startFromIdentity(load, update.fold);
  load.erase();
  term = store.getValue();
  std::tie(buffer, indices) = getTarget(store, nest);
  buffer = getInvariant(buffer);
  if (plan.fuses && !plan.scatters && !isGuarded)
    factors = getFactors(b, term);
}

/// The counters of the nest around a value's definition, the outermost first.
static Values getLevel(Value value, Operation *nest) {
  return llvm::to_vector(llvm::reverse(
      getEnclosingCounters(&value.getParentBlock()->back(), nest)));
}

/// Moves a load out of the loops in `nest` that give it the same value each
/// trip.
static void hoistLoad(Operation *load, Operation *nest) {
  Value root = getRootBuffer(load->getOperand(0));
  for (Operation *loop = load->getParentOp();
       loop != nest && isa<ForOp>(loop) &&
       !getWrittenRoots(loop).contains(root) &&
       llvm::none_of(load->getOperands(),
                     [&](Value value) { return isInside(value, loop); });
       loop = load->getParentOp())
    load->moveBefore(loop);
}

void Extractor::findRecorded() {
  Roots written = getWrittenRoots(nest);
  llvm::SetVector<Value> needed;
  needed.insert_range(
      concat(indices, factors.empty() ? Values{term} : factors));
  for (Region *guard : guards)
    needed.insert(guard->getParentOp()->getOperand(0));
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    Operation *op = value.getDefiningOp();
    if (!isInside(value, nest) || llvm::is_contained(plan.counters, value))
      continue;
    bool canRepeat =
        op && !hasOp(op, isPinned) && getWrittenRoots(op).empty() &&
        llvm::none_of(getInputs(op), [&](Value input) {
          Value root = getRootBuffer(input);
          return isa<BufferType>(root.getType()) &&
                 ((written.contains(root) && !isPlainOp(op)) ||
                  (isInside(root, nest) && !root.getDefiningOp<ArrayOp>()));
        });
    bool isCostly = op && hasLoop(op) &&
                    llvm::none_of(getLevel(value, nest), [&](Value counter) {
                      return llvm::is_contained(elements, counter);
                    });
    if (canRepeat && !isCostly) {
      needed.insert_range(getInputs(op));
      continue;
    }
    if (isa_and_nonnull<LoadOp>(op) && !plan.scatters)
      hoistLoad(op, nest);
    recorded[value] = nullptr;
  }
}

void Extractor::record(Value value) {
  Values level = getLevel(value, nest);
  Values sizes = llvm::map_to_vector(
      level, [&](Value counter) { return getInvariant(getExtent(counter)); });
  IrBuilder builder(nest);
  recorded[value] = createAlloc(builder, value.getType(), sizes);
  builder.setInsertionPointAfterValue(value);
  StoreOp::create(builder, value, recorded[value], level);
}

void Extractor::forEachElement(ArrayRef<Value> rest, IRMapping mapping,
                               function_ref<void(IRMapping &)> body) {
  if (rest.empty())
    return body(mapping);
  b.createFor(b.index(0), recompute(b, getExtent(rest[0]), nest, mapping), {},
              [&](Value counter) {
                getOwner(counter)->setLoc(getOwner(rest[0])->getLoc());
                mapping.map(rest[0], counter);
                forEachElement(rest.drop_front(), mapping, body);
                made.push_back(counter);
              });
}

Values Extractor::computeGuarded(ArrayRef<Region *> rest, IRMapping mapping,
                                 ValueRange values, ValueRange skipped) {
  if (rest.empty())
    return llvm::map_to_vector(values, [&](Value value) {
      return recompute(b, value, nest, mapping);
    });
  Value condition =
      recompute(b, rest[0]->getParentOp()->getOperand(0), nest, mapping);
  if (rest[0]->getRegionNumber() != 0)
    condition = b.apply(Opcode::Not, condition);
  return b.createIf(
      condition,
      [&] {
        return computeGuarded(rest.drop_front(), mapping, values, skipped);
      },
      [&] { return Values(skipped); });
}

void Extractor::fillBody(Region &region, const IRMapping &outer,
                         ValueRange values, function_ref<Values()> getSkipped) {
  b.fillRegion(region, ValueRange(extents).getTypes(), [&](ValueRange source) {
    IRMapping mapping = outer;
    mapping.map(plan.sources, source);
    for (auto [value, place] : recorded)
      mapping.map(value, createLoad(b, place,
                                    llvm::map_to_vector(getLevel(value, nest),
                                                        [&](Value counter) {
                                                          return mapping.lookup(
                                                              counter);
                                                        })));
    return computeGuarded(guards, mapping, values,
                          guards.empty() ? Values() : getSkipped());
  });
}

void Extractor::buildScatter(IRMapping &mapping) {
  // The scatter sees just the part of the buffer that its element loops name.
  SmallVector<int64_t> axes, others;
  Values fixed, chosen;
  for (auto [axis, index] : llvm::enumerate(indices)) {
    bool isFixed = !elements.empty() && isInvariant(index, nest, elements);
    (isFixed ? axes : others).push_back(static_cast<int64_t>(axis));
    (isFixed ? fixed : chosen).push_back(index);
  }
  Value part = buffer;
  if (!fixed.empty()) {
    llvm::append_range(axes, others);
    part =
        PickOp::create(b, BufferType::get(term.getType(), chosen.size()),
                       TransposeOp::create(b, buffer.getType(), buffer, axes),
                       computeGuarded({}, mapping, fixed, {}));
  }
  auto scatter = ScatterOp::create(b, plan.order, extents, ValueRange(part));
  scatter->setLoc(nest->getLoc());
  setTag(scatter, plan.order == Order::Sequential ? Tag::InOrder : Tag::Made);
  fillBody(scatter.getBody(), mapping, concat(chosen, term), [&] {
    return concat(Values(chosen.size(), b.index(-1)), identity());
  });
  fillCombiner(b, scatter.getCombiner(), term.getType(), combiner);
}

void Extractor::finishElement(IRMapping &mapping,
                              function_ref<Value(Value)> compute) {
  Values position = computeGuarded({}, mapping, indices, {});
  auto load = [&] { return createLoad(b, buffer, position); };
  if (!isGuarded) {
    StoreOp::create(b, compute(load()), buffer, position);
    return;
  }
  addUnlessNothing(b, compute(identity()), buffer, position);
}

void Extractor::buildContract(IRMapping &mapping) {
  finishElement(mapping, [&](Value init) {
    auto contract = ContractOp::create(b, TypeRange(term.getType()), plan.order,
                                       extents, ValueRange(init));
    contract->setLoc(nest->getLoc());
    setTag(contract, Tag::Made);
    fillBody(contract.getBody(), mapping,
             factors.empty() ? Values{term} : factors,
             [&] { return Values{identity()}; });
    if (factors.empty())
      fillCombiner(b, contract.getCombiner(), term.getType(), combiner);
    return contract.getResult(0);
  });
}

static Value countBlocks(IrBuilder &builder, Value count) {
  return builder.apply(Opcode::Div,
                       builder.apply(Opcode::Add, clampSize(builder, count),
                                     accumulationBlockSize - 1),
                       accumulationBlockSize);
}

/// The nest adds into a sum for each block and element, and those are combined
/// after it. That needs no buffer as large as all the terms.
void Extractor::buildPartialSums() {
  b.setInsertionPoint(nest);
  Value total = b.index(1);
  for (Value extent : extents)
    total = b.apply(Opcode::Mul, {total, clampSize(b, extent)});
  Values sizes{countBlocks(b, total)};
  for (auto [depth, counter] : llvm::enumerate(elements)) {
    Value extent = getExtent(counter);
    if (isInvariant(extent, nest)) {
      sizes.push_back(getInvariant(extent));
      continue;
    }
    Value most = createAlloc(b, b.getIndexType(), {});
    forEachElement(
        ArrayRef(elements).take_front(depth), {}, [&](IRMapping &at) {
          Value each = recompute(b, extent, nest, at);
          StoreOp::create(b,
                          b.apply(Opcode::Max, {createLoad(b, most, {}), each}),
                          most, ValueRange());
        });
    sizes.push_back(createLoad(b, most, {}));
  }
  Value partials = createAlloc(b, term.getType(), sizes);
  b.createMap(sizes, [&](ValueRange position) {
    StoreOp::create(b, identity(), partials, position);
  });

  b.setInsertionPoint(plan.store);
  Value source = plan.sources[0];
  for (auto [counter, extent] :
       llvm::drop_begin(llvm::zip_equal(plan.sources, extents)))
    source =
        b.apply(Opcode::Add, {b.apply(Opcode::Mul, {source, extent}), counter});
  Value block = b.apply(Opcode::Div, source, accumulationBlockSize);
  setTag(block.getDefiningOp(), Tag::Made);
  Values position = concat(block, elements);
  Value old = createLoad(b, partials, position);
  // `canonicalize` keeps the `contract` permission from fusing a product.
  StoreOp::create(
      b,
      factors.empty()
          ? b.apply(combiner, {old, b.apply(Opcode::Canonicalize, term)})
          : b.apply(Opcode::Fma, concat(factors, old)),
      partials, position);

  b.setInsertionPointAfter(nest);
  forEachElement(elements, {}, [&](IRMapping &mapping) {
    finishElement(mapping, [&](Value init) {
      auto tree = ReduceOp::create(b, TypeRange(term.getType()),
                                   Order::Adjacent, ValueRange(sizes[0]), init);
      b.fillRegion(tree.getBody(), b.getIndexType(), [&](ValueRange which) {
        Values at = computeGuarded({}, mapping, elements, {});
        return Values{createLoad(b, partials, concat(which, at))};
      });
      fillCombiner(b, tree.getCombiner(), term.getType(), combiner);
      return tree.getResult(0);
    });
  });
}

Values Extractor::run() {
  findRecorded();
  bool needsEveryTerm = llvm::any_of(recorded, [&](const auto &entry) {
    return llvm::any_of(getLevel(entry.first, nest), [&](Value counter) {
      return llvm::is_contained(elements, counter);
    });
  });
  if (needsEveryTerm && !plan.scatters) {
    buildPartialSums();
  } else {
    for (auto &entry : recorded)
      record(entry.first);
    b.setInsertionPointAfter(nest);
    forEachElement(elements, {}, [&](IRMapping &mapping) {
      plan.scatters ? buildScatter(mapping) : buildContract(mapping);
    });
  }
  plan.store->erase();
  return made;
}

Values vyre::extractAccumulation(const Accumulation &accumulation,
                                 const Update &update) {
  return Extractor(accumulation, update).run();
}

void vyre::splitIntoBlocks(ForOp loop) {
  SmallVector<Operation *> divisions =
      llvm::filter_to_vector(loop.getCounter().getUsers(), [](Operation *op) {
        return getOpcode(op) == Opcode::Div && hasTag(op, Tag::Made) &&
               getConstantIndex(op->getOperand(1)) == accumulationBlockSize;
      });
  if (divisions.empty() || !isNormalized(loop))
    return;
  IrBuilder builder(loop);
  Value count = loop.getUpper();
  Value block;
  Value first;
  Values users = loop.getResults();
  SmallVector<OpOperand *> uses;
  for (Value result : users)
    llvm::append_range(uses, llvm::make_pointer_range(result.getUses()));
  Values results = builder.createFor(
      builder.index(0), countBlocks(builder, count), {}, loop.getInits(),
      [&](Value counter, ValueRange carried) {
        block = counter;
        first = builder.apply(Opcode::Mul, block, accumulationBlockSize);
        loop.getUpperMutable().assign(builder.apply(
            Opcode::Min, builder.apply(Opcode::Sub, {count, first}),
            accumulationBlockSize));
        loop.getInitsMutable().assign(carried);
        loop->moveBefore(builder.getInsertionBlock(),
                         builder.getInsertionPoint());
        return users;
      });
  for (OpOperand *use : uses)
    use->set(results[cast<OpResult>(use->get()).getResultNumber()]);
  setTag(loop, Tag::Made);
  setTag(getOwner(block), Tag::Made);
  for (Operation *division : divisions)
    division->replaceAllUsesWith(ValueRange(block));
  builder.setInsertionPointToStart(&loop.getBody().front());
  Value trip = builder.apply(Opcode::Add, {first, loop.getCounter()});
  loop.getCounter().replaceAllUsesExcept(trip, trip.getDefiningOp());
}

void vyre::addUnlessNothing(IrBuilder &builder, Value total, Value buffer,
                            ValueRange indices) {
  DataType type = getDataType(total);
  Value bits = builder.bitcast(total, getUnsignedType(type));
  auto nothing = static_cast<int64_t>(getIdentity(Opcode::Add, type));
  builder.createIf(builder.apply(Opcode::Ne, bits, nothing), [&] {
    Value old = createLoad(builder, buffer, indices);
    StoreOp::create(builder, builder.apply(Opcode::Add, {old, total}), buffer,
                    indices);
  });
}
