// The loops that hold a `scatter` or a `scan`.

#include "dialects/analysis/Sharing.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"
#include "dialects/transforms/Extract.h"

#include <vyre/Buffer.h>

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

/// Whether buffers with an element for each index around `op` may stand at
/// `loop`.
static bool canRecord(Operation *op, ForOp loop) {
  return canExpandBefore(
      llvm::map_to_vector(getEnclosingCounters(op, loop), getExtent), loop);
}

/// `for i { scatter (j) }` -> `scatter (i, j)`, which has the same order.
static bool mergeIntoScatter(ForOp loop) {
  Block &body = loop.getBody().front();
  auto scatter = dyn_cast_or_null<ScatterOp>(getOnlyWork(body));
  if (!scatter || loop.getNumResults() != 0 ||
      scatter.getOrder() != Order::Sequential ||
      scatter.getExtents().size() == maxRank ||
      llvm::any_of(scatter->getOperands(),
                   [&](Value value) { return isInside(value, loop); }))
    return false;
  // Only within one scatter is it a race for two positions to be one element.
  Roots destinations;
  for (Value buffer : scatter.getDestinations())
    if (mayRepeatElements(buffer) ||
        !destinations.insert(getRootBuffer(buffer)))
      return false;
  Roots written = getWrittenRoots(scatter);
  if (llvm::any_of(
          getInputs(scatter),
          [&](Value input) {
            return isInside(input, loop) &&
                   llvm::any_of(input.getUsers(), [&](Operation *op) {
                     return scatter.getCombiner().findAncestorOpInRegion(*op);
                   });
          }) ||
      hasOp(scatter, [&](Operation *op) {
        return op != scatter && op->getNumRegions() == 0 &&
               llvm::any_of(getReadRoots(op),
                            [&](Value root) { return written.contains(root); });
      }))
    return false;

  Block &terms = scatter.getBody().front();
  terms.getOperations().splice(terms.begin(), body.getOperations(),
                               body.begin(), scatter->getIterator());
  loop.getCounter().replaceAllUsesWith(
      terms.insertArgument(0U, loop.getCounter().getType(), loop.getLoc()));
  scatter.getExtentsMutable().assign(
      concat(loop.getUpper(), scatter.getExtents()));
  scatter->moveBefore(loop);
  return true;
}

std::optional<Values> lift::extractScatters(Value counter) {
  ForOp loop = getLoop(counter);
  if (hasOp(loop, llvm::IsaPred<CheckOp>))
    return std::nullopt;
  if (mergeIntoScatter(loop))
    return Values();

  std::optional<Values> made;
  for (Value root : getWrittenRoots(loop)) {
    SmallVector<Update> updates =
        isInside(root, loop) ? SmallVector<Update>() : getUpdates(loop, root);
    if (updates.empty())
      continue;
    // Only laws let the terms of one update be combined first, or those of
    // several be taken one update after another.
    const Fold &first = updates[0].fold;
    if ((isFloat(getDataType(root)) ||
         !isOrderFree(first.combiner, getDataType(root))) &&
        (updates.size() != 1 || first.links.size() != 2 || first.isGuarded ||
         getOpcode(first.links[1].getDefiningOp()) == Opcode::Fma))
      continue;

    Dependences facts(loop);
    if (!facts.findConflict(getAccessesTo(root, facts.getAccesses(loop)),
                            counter))
      continue;

    DenseSet<Value> followers = getFollowers(counter, true);
    SmallVector<Accumulation> plans;
    bool isDecidedByData = false;
    for (Update &update : updates) {
      Values counters = llvm::to_vector(
          llvm::reverse(getEnclosingCounters(update.store, loop)));
      // Floats keep their order, but columns that are apart need not share one.
      Position place = *Position::of(update.store);
      Values sources = llvm::filter_to_vector(counters, [&](Value each) {
        return each == counter || !isFloat(getDataType(root)) ||
               place.buffer != root || !llvm::is_contained(place.indices, each);
      });
      plans.push_back(
          {update.store, counters, sources, true, Order::Sequential});
      for (Operation *op :
           getSlice(update.store->getOperands().drop_front(), loop))
        isDecidedByData |= op->getNumResults() != 0 &&
                           followers.contains(op->getResult(0)) &&
                           !isView(op) &&
                           !llvm::is_contained({Opcode::Add, Opcode::Sub,
                                                Opcode::Mul, Opcode::Cast},
                                               getOpcode(op));
    }
    if (!isDecidedByData || !llvm::all_of(plans, [&](const Accumulation &plan) {
          return plan.counters.size() <= maxRank &&
                 llvm::all_of(plan.counters, getExtent) && canExtract(plan) &&
                 canRecord(plan.store, loop);
        }))
      continue;
    for (auto [plan, update] : llvm::zip_equal(plans, updates))
      made = concat(made.value_or(Values()), extractAccumulation(plan, update));
  }
  return made;
}

/// The buffers whose one access is a store at a count, in just those trips that
/// add 1 to the count. So no two trips store at one position.
static void addCompacted(ForOp loop, unsigned position, Dependences &facts,
                         Roots &compacted) {
  Value count = loop.getCarried()[position];
  Operation *next = getYielded(loop.getBody())[position].getDefiningOp();
  if (getOpcode(next) != Opcode::Select || !isSigned(getDataType(count)))
    return;
  unsigned arm = next->getOperand(1) == count;
  Polynomial old = facts.algebra.expand(count);
  if (next->getOperand(2 - arm) != count ||
      facts.algebra.expand(next->getOperand(1 + arm)) != old + 1)
    return;
  SmallVector<Access> all = facts.getAccesses(loop);
  for (Value root : getWrittenRoots(loop)) {
    SmallVector<Access> accesses = getAccessesTo(root, all);
    auto branch = accesses.size() == 1 && isa<StoreOp>(accesses[0].op)
                      ? dyn_cast<IfOp>(accesses[0].op->getParentOp())
                      : nullptr;
    if (!branch || branch.getCondition() != next->getOperand(0) ||
        accesses[0].op->getParentRegion()->getRegionNumber() != arm)
      continue;
    auto isCount = [&](Value index) {
      Operation *op = index.getDefiningOp();
      return (getOpcode(op) == Opcode::Cast ? op->getOperand(0) : index) ==
             count;
    };
    Position place = *Position::of(accesses[0].op);
    unsigned width = getBitWidth(getDataType(count));
    if (place.buffer == root && llvm::any_of(place.indices, isCount) &&
        (width == 64 ||
         facts.assume(IsSmall{facts.algebra.expand(loop.getUpper()), width})))
      compacted.insert(root);
  }
}

std::optional<Roots> lift::extractScans(Value counter, Versions &versions) {
  if (hasOp(getLoop(counter), llvm::IsaPred<CheckOp>) ||
      !canRecord(&getLoop(counter).getBody().front().back(), getLoop(counter)))
    return std::nullopt;
  while (!getOutermostForm(getLoop(counter)) &&
         carryPreviousElement(getLoop(counter), [](Opcode combiner, Value y) {
           return isOrderFree(combiner, getDataType(y));
         })) {
  }

  ForOp loop = getLoop(counter);
  Dependences facts(loop);
  Roots compacted;
  SmallVector<unsigned> positions;
  for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
    std::optional<Fold> fold = Fold::match(loop, position);
    DataType type = getDataType(carried);
    if (fold && !fold->escapes.empty() && isOrderFree(fold->combiner, type) &&
        !(isFloat(type) && fold->isGuarded) &&
        canComputeFirst(loop, position, InPlace::AtShiftedCounter)) {
      positions.push_back(position);
      addCompacted(loop, position, facts, compacted);
    }
  }
  if (positions.empty())
    return std::nullopt;
  versions.require(facts);
  extractScan(loop, positions);
  return compacted;
}

/// Whether each element that the scan's body reads of a buffer that the map
/// writes is one that the map's iteration of the same index touches anyway.
static bool readsOwnElements(ScanOp scan, MapOp map) {
  Dependences facts(map->getParentOp());
  Roots written = getWrittenRoots(map);
  SmallVector<Access> own = facts.getAccesses(map);
  Polynomial scanIndex = facts.algebra.expand(scan.getBody().getArgument(0));
  Polynomial mapIndex = facts.algebra.expand(map.getBody().getArgument(0));
  auto isSameElement = [&](const Access &read, const Access &access) {
    return read.root == access.root && access.site->getParentOp() == map &&
           llvm::all_of(llvm::drop_end(llvm::zip_equal(read.subscripts,
                                                       access.subscripts)),
                        [&](auto pair) {
                          auto &[a, b] = pair;
                          return a && b && a->bits == 64 && b->bits == 64 &&
                                 a->value.divide(scanIndex) ==
                                     b->value.divide(mapIndex);
                        });
  };
  return llvm::all_of(facts.getAccesses(scan), [&](const Access &read) {
    return !written.contains(read.root) ||
           llvm::any_of(own, [&](const Access &access) {
             return isSameElement(read, access);
           });
  });
}

void lift::absorbIntoScan(MapOp map) {
  // Between them stand only the loads of totals, and plain ops.
  Operation *op = map->getPrevNode();
  while (op && (isPlainOp(op) || isa<LoadOp>(op)))
    op = op->getPrevNode();
  auto scan = dyn_cast_or_null<ScanOp>(op);
  if (!scan || scan.getExtents().size() != 1 ||
      !llvm::equal(scan.getExtents(), map.getExtents()) ||
      !llvm::all_of(getInputs(map),
                    [&](Value input) { return isAvailable(input, scan); }))
    return;
  Block &consumer = scan.getConsumer().front();
  Value index = map.getBody().getArgument(0);
  Roots written = getWrittenRoots(map);
  for (op = scan->getNextNode(); op != map; op = op->getNextNode())
    if (llvm::any_of(getReadRoots(op),
                     [&](Value root) { return written.contains(root); }))
      return;

  // What the consumer writes is either prefixes, or nothing that the map uses.
  SmallVector<std::pair<StoreOp, SmallVector<LoadOp>>> prefixes;
  for (Value root : getWrittenRoots(scan)) {
    SmallVector<Operation *> accessors = getAccessors(root);
    if (llvm::none_of(accessors,
                      [&](Operation *each) { return map->isAncestor(each); }))
      continue;
    auto alloc = root.getDefiningOp<AllocOp>();
    if (!alloc || !llvm::equal(alloc.getSizes(), map.getExtents()))
      return;
    auto &[store, loads] = prefixes.emplace_back();
    for (Operation *user : root.getUsers()) {
      std::optional<Position> position = Position::of(user);
      if (isa<LoadOp>(user) && position->indices[0] == index)
        loads.push_back(cast<LoadOp>(user));
      else if (isa<StoreOp>(user) && !store && user->getBlock() == &consumer &&
               position->indices[0] == consumer.getArgument(0))
        store = cast<StoreOp>(user);
      else
        return;
    }
    if (!store)
      return;
  }
  if (prefixes.empty() || hasOp(map, llvm::IsaPred<CheckOp, AllocOp>) ||
      hasOp(scan, llvm::IsaPred<CheckOp>) || !readsOwnElements(scan, map))
    return;

  Block &body = map.getBody().front();
  consumer.getOperations().splice(std::prev(consumer.end()),
                                  body.getOperations(), body.begin(),
                                  std::prev(body.end()));
  index.replaceAllUsesWith(consumer.getArgument(0));
  map.erase();
  for (auto &[store, loads] : prefixes) {
    for (LoadOp load : loads) {
      load.replaceAllUsesWith(store.getValue());
      load.erase();
    }
    Operation *alloc = store.getBuffer().getDefiningOp();
    store.erase();
    alloc->erase();
  }
}
