// A loop that is one `map` or one `reduce`.

#include "dialects/lift/Steps.h"
#include "dialects/transforms/Extract.h"

#include <vyre/Buffer.h>

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

size_t lift::getCost(Operation *op) {
  if (isa<ConstOp>(op))
    return 0;
  return lookupOp(op)->composition.empty() ? 1 : maxRepeatedCost + 1;
}

std::optional<Obstacle> lift::findSerialOp(ForOp loop) {
  std::optional<Obstacle> obstacle;
  Operation *check = nullptr;
  bool mayNeverEnd = false;
  hasOp(loop, [&](Operation *op) {
    mayNeverEnd |= isa<WhileOp>(op) && !hasTag(op, Tag::Settled);
    if (isa<CheckOp>(op)) {
      check = op;
    } else if (auto alloc = dyn_cast<AllocOp>(op)) {
      if (needsExpanding(alloc) && !canExpand(alloc.getSizes(), alloc, loop))
        obstacle = {RefusalKind::UnboundedAllocation, op};
    } else if (isPinned(op)) {
      obstacle = {RefusalKind::SerialOp, op};
    }
    return obstacle.has_value();
  });
  // A form may run on after a failure, into a trip that never ends.
  if (!obstacle && check && mayNeverEnd)
    return Obstacle{RefusalKind::SerialOp, check};
  return obstacle;
}

Operation *lift::getOnlyWork(Block &body) {
  Operation *work = body.back().getPrevNode();
  if (!work || work->getNumRegions() == 0)
    return nullptr;
  Roots written = getWrittenRoots(work);
  size_t count = 0;
  for (Operation &op : llvm::make_range(body.begin(), work->getIterator())) {
    auto load = dyn_cast<LoadOp>(op);
    if (load ? written.contains(getRootBuffer(load.getBuffer()))
             : !isPlainOp(&op))
      return nullptr;
    count += getCost(&op);
  }
  return count <= maxRepeatedCost ? work : nullptr;
}

MapOp lift::collapse(MapOp outer) {
  Block &body = outer.getBody().front();
  auto inner = dyn_cast_or_null<MapOp>(getOnlyWork(body));
  if (!inner ||
      outer.getExtents().size() + inner.getExtents().size() > maxRank ||
      !llvm::all_of(inner.getExtents(),
                    [&](Value extent) { return isInvariant(extent, outer); }))
    return outer;
  IrBuilder builder(outer);
  IRMapping mapping;
  for (auto [extent, index] :
       llvm::zip_equal(inner.getExtents(), inner.getBody().getArguments())) {
    outer.getExtentsMutable().append(
        recompute(builder, extent, outer, mapping));
    index.replaceAllUsesWith(body.addArgument(index.getType(), index.getLoc()));
  }
  inlineBody(inner);
  return outer;
}

namespace {
/// A `reduce` after the loop, of terms that wait for it in buffers.
struct Awaiting {
  ReduceOp reduce;
  SmallVector<StoreOp> stores;
};
} // namespace

static std::optional<Awaiting> findAwaiting(ForOp loop) {
  for (StoreOp first : loop.getBody().front().getOps<StoreOp>()) {
    if (!first.getBuffer().getDefiningOp<AllocOp>() ||
        !first.getBuffer().hasNUses(2))
      continue;
    Awaiting found;
    for (Operation *user : first.getBuffer().getUsers())
      if (user != first)
        found.reduce = dyn_cast<ReduceOp>(user->getParentOp());
    ReduceOp reduce = found.reduce;
    if (!reduce || reduce->getBlock() != loop->getBlock() ||
        reduce->isBeforeInBlock(loop) ||
        !llvm::equal(reduce.getExtents(), ValueRange(loop.getUpper())) ||
        reduce.getBody().front().getOperations().size() !=
            reduce.getNumResults() + 1 ||
        !isPlainBlock(reduce.getCombiner().front()))
      continue;
    Roots buffers;
    for (Value term : getYielded(reduce.getBody())) {
      auto load = term.getDefiningOp<LoadOp>();
      auto alloc = load ? load.getBuffer().getDefiningOp<AllocOp>() : nullptr;
      if (!alloc || load->getParentOp() != reduce ||
          !load.getBuffer().hasNUses(2) ||
          !llvm::equal(alloc.getSizes(), reduce.getExtents()) ||
          !llvm::equal(load.getIndices(), reduce.getBody().getArguments()) ||
          !buffers.insert(alloc))
        break;
      for (Operation *user : alloc->getUsers())
        if (auto store = dyn_cast<StoreOp>(user);
            store && store->getParentOp() == loop &&
            store.getIndices()[0] == loop.getCounter())
          found.stores.push_back(store);
    }
    if (found.stores.size() == reduce.getNumResults() &&
        llvm::all_of(getInputs(reduce),
                     [&](Value input) { return isAvailable(input, loop); }))
      return found;
  }
  return std::nullopt;
}

static void replaceByReduce(ForOp loop, MutableArrayRef<Reduction> reductions,
                            std::optional<Awaiting> awaiting) {
  Block &body = loop.getBody().front();
  Operation *end = &body.back();
  IrBuilder builder(loop);
  IrBuilder inside(end);
  bool commutes = llvm::all_of(reductions, std::mem_fn(&Reduction::commutes));
  if (awaiting && !commutes && awaiting->reduce.getOrder() == Order::Halving)
    awaiting.reset();

  Values inits;
  SmallVector<size_t> starts;
  size_t carriedCount = end->getNumOperands();
  for (Reduction &reduction : reductions) {
    starts.push_back(inits.size());
    auto [element, initial] = reduction.prepare(inside, builder);
    end->insertOperands(end->getNumOperands(), element);
    llvm::append_range(inits, initial);
  }
  starts.push_back(inits.size());
  end->eraseOperands(0, carriedCount);
  Order order = commutes ? Order::Halving : Order::Adjacent;
  if (awaiting) {
    order = awaiting->reduce.getOrder();
    llvm::append_range(inits, awaiting->reduce.getInits());
    for (StoreOp store : awaiting->stores) {
      end->insertOperands(end->getNumOperands(), store.getValue());
      store.erase();
    }
  }

  auto reduce = ReduceOp::create(builder, ValueRange(inits).getTypes(), order,
                                 ValueRange(loop.getUpper()), inits);
  if (!awaiting)
    setTag(reduce, Tag::Associative);
  auto getPart = [&](ValueRange element, size_t part) {
    return element.slice(starts[part], starts[part + 1] - starts[part]);
  };
  builder.fillRegion(
      reduce.getCombiner(), ValueRange(concat(inits, inits)).getTypes(),
      [&](ValueRange both) {
        ValueRange left = both.take_front(inits.size());
        ValueRange right = both.drop_front(inits.size());
        Values results;
        for (auto [part, reduction] : llvm::enumerate(reductions))
          llvm::append_range(results,
                             reduction.combine(builder, getPart(left, part),
                                               getPart(right, part)));
        if (awaiting)
          llvm::append_range(
              results,
              builder.inlineRegion(awaiting->reduce.getCombiner(),
                                   concat(left.drop_front(starts.back()),
                                          right.drop_front(starts.back()))));
        return results;
      });

  for (auto [part, reduction] : llvm::enumerate(reductions)) {
    Values results = getPart(reduce.getResults(), part);
    if (reduction.finish)
      results = reduction.finish(builder, results);
    for (auto [position, result] : llvm::zip(reduction.positions, results))
      loop.getResult(position).replaceAllUsesWith(result);
  }
  if (awaiting) {
    awaiting->reduce->replaceAllUsesWith(
        reduce.getResults().drop_front(starts.back()));
    Roots buffers = getReadRoots(awaiting->reduce);
    awaiting->reduce.erase();
    for (Value buffer : buffers)
      buffer.getDefiningOp()->erase();
  }
  // What still uses a carried value is the dead rest of its choice.
  for (auto [carried, init] : llvm::zip(loop.getCarried(), loop.getInits()))
    carried.replaceAllUsesWith(init);
  body.eraseArguments(1, carriedCount);
  reduce.getBody().takeBody(loop.getBody());
  loop.erase();
  prune(reduce);
}

bool lift::liftWhole(Value counter, Versions &versions, const Roots &apart) {
  ForOp loop = getLoop(counter);
  SmallVector<Reduction> reductions = findReductions(loop);
  size_t folded = 0;
  for (const Reduction &reduction : reductions)
    folded += reduction.positions.size();
  if (folded != loop.getNumResults())
    return false;
  Dependences facts(loop);
  SmallVector<Access> accesses = facts.getAccesses(loop);
  llvm::erase_if(accesses, [&](const Access &access) {
    return apart.contains(access.root);
  });
  if (facts.findConflict(accesses, counter))
    return false;
  versions.require(facts);

  loop.walk([](AllocOp alloc) {
    if (needsExpanding(alloc) && !hasTag(alloc, Tag::Private))
      setTag(alloc, Tag::Private);
  });
  std::optional<Awaiting> awaiting = findAwaiting(loop);
  if (awaiting || !reductions.empty()) {
    replaceByReduce(loop, reductions, awaiting);
    return true;
  }
  IrBuilder builder(loop);
  auto map = MapOp::create(builder, ValueRange(loop.getUpper()));
  map.getBody().takeBody(loop.getBody());
  loop.erase();
  absorbIntoScan(collapse(map));
  return true;
}
