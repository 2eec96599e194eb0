// A `map` whose body holds other forms gives each of its iterations, a row, to
// a team. The members share out the inner forms, and all run the scalar code
// between them, of which only one does the writes.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static bool canShareOut(Operation *op) {
  if (!isParallelForm(op) || llvm::all_of(getExtents(op), [](Value extent) {
        return getConstantIndex(extent).value_or(INT64_MAX) <= 4;
      }))
    return false;
  if (auto scan = dyn_cast<ScanOp>(op))
    return canScanAsTeam(scan);
  auto reduce = dyn_cast<ReduceOp>(op);
  return !reduce || isPlain(reduce.getCombiner());
}

bool vyre::hasWorkForTeam(Region &body) {
  return llvm::any_of(body.front(),
                      [](Operation &op) { return hasOp(&op, canShareOut); });
}

/// The cost of a form's accesses with lanes along it, for each row.
static uint64_t getCostInLanes(Operation *form, MapOp rows) {
  unsigned axis = isa<MapOp>(form) ? chooseLaneAxis(cast<MapOp>(form)).axis
                                   : getExtents(form).size() - 1;
  uint64_t cost = 0;
  for (Region &region : form->getRegions()) {
    if (region.getRegionNumber() == 1)
      continue;
    Strides strides(region.getArgument(axis));
    region.walk([&](Operation *op) {
      if (std::optional<FlatAccess> access = FlatAccess::match(op))
        cost += strides.getCost(*access) * guessFrequency(op, rows);
    });
  }
  return cost;
}

namespace {
/// The ops of a row that are not simply run by every member.
struct RowPlan {
  /// If it `isDeep`, an inner form may run as a loop round better ones.
  RowPlan(MapOp map, const Target &target, bool isDeep = false)
      : map(map), target(&target), isDeep(isDeep) {
    cost = visit(map.getBody());
  }

  bool isUsable() const {
    return !forms.empty() && isPossible && Team::fits(*target, sharedBytes);
  }

  MapOp map;
  const Target *target;
  bool isDeep;
  SmallVector<Operation *> forms, writers;
  SmallVector<AllocOp> allocs;
  uint64_t cost = 0;
  int64_t sharedBytes = 0;
  bool isPossible = true;

private:
  uint64_t visit(Region &region);
  uint64_t visit(Operation *op);
};
} // namespace

uint64_t RowPlan::visit(Region &region) {
  uint64_t total = 0;
  for (Block &block : region)
    for (Operation &op : block)
      total += visit(&op);
  return total;
}

uint64_t RowPlan::visit(Operation *op) {
  uint64_t own = canShareOut(op) ? getCostInLanes(op, map) : UINT64_MAX;
  // A CPU loses nothing by running a map so, however short the others are.
  bool mayLoop = isDeep ? isa<MapOp, ReduceOp>(op)
                        : !target->isGpu && isa<MapOp>(op) && canShareOut(op);
  if (mayLoop && hasWorkForTeam(op->getRegion(0))) {
    RowPlan deeper = *this;
    if (uint64_t other = deeper.visit(op->getRegion(0)); other <= own) {
      *this = std::move(deeper);
      return other;
    }
  }
  if (canShareOut(op)) {
    forms.push_back(op);
    if (!isa<MapOp>(op))
      sharedBytes += (isa<ScanOp>(op) ? Team::getScanBytes
                                      : Team::getReduceBytes)(op->getRegion(1));
    return own;
  }
  if (isControlFlow(op) && hasOp(op, canShareOut)) {
    uint64_t total = 0;
    for (Region &region : op->getRegions())
      total += visit(region);
    return total;
  }

  uint64_t total = 0;
  bool writes = false;
  for (const FlatAccess &access : FlatAccess::collect(op)) {
    total += Strides::scatteredCost * guessFrequency(access.op, map);
    Operation *owner = access.buffer.getDefiningOp();
    writes |= access.writes() && !(owner && op->isAncestor(owner));
  }
  if (!target->isGpu)
    return total;
  if (auto alloc = dyn_cast<AllocOp>(op)) {
    allocs.push_back(alloc);
    sharedBytes += getStaticCount(alloc).value_or(0) * 8 + 32;
    // Workgroup memory may lack the atomics.
    isPossible &= llvm::none_of(op->getUsers(), llvm::IsaPred<sched::AtomicOp>);
  }
  if (writes) {
    writers.push_back(op);
    isPossible &= op->use_empty();
  }
  isPossible &= !isa<sched::LocalOp>(op);
  return total;
}

bool vyre::needsOrdering(Operation *op, Operation *row) {
  for (const FlatAccess &access : FlatAccess::collect(op)) {
    if (!access.writes())
      continue;
    for (Operation *user : access.buffer.getUsers())
      if (row->isAncestor(user) && !op->isAncestor(user))
        return true;
    for (Operation *at = op->getParentOp(); at != row; at = at->getParentOp())
      if (!isa<IfOp>(at))
        return true;
  }
  return false;
}

static Values shareOut(SchedBuilder &b, Team &team, Operation *form) {
  if (auto scan = dyn_cast<ScanOp>(form)) {
    scanAsTeam(b, team, scan);
    return {};
  }
  Region &body = form->getRegion(0);
  ValueRange extents = getExtents(form);
  Value count = b.getVolume(extents);
  if (auto reduce = dyn_cast<ReduceOp>(form)) {
    Tree tree{b, reduce.getCombiner(), reduce.getOrder() == Order::Halving};
    auto run = [&] {
      return tree.combine(
          reduce.getInits(),
          team.reduce(tree, Elements::of(b, body, extents), count));
    };
    return b.createIfOr(b.gt(count, 0), run, reduce.getInits());
  }
  team.forEach(count, Elements::of(b, body, extents));
  return {};
}

static Values runInLanes(SchedBuilder &b, MapOp map, RowWriter &writer) {
  return b.createLoopNest(
      map.getExtents().drop_back(), {}, [&](ValueRange outer, ValueRange) {
        writer.emit(b, outer, b.index(0), b.max(map.getExtents().back(), 0));
        return Values();
      });
}

/// Rewrites the row where it stands, and then moves it into the launch.
static void scheduleAnyRows(MapOp map, const Target &target,
                            bool isDeep = false) {
  SchedBuilder b(map);
  Value grain = getGrain(b, HostRanges(map).estimateWork(map.getBody()));
  RowPlan plan(map, target, isDeep);
  llvm::SmallPtrSet<Operation *, 8> ordered;
  for (Operation *op : llvm::concat<Operation *>(plan.forms, plan.writers))
    if (needsOrdering(op, map))
      ordered.insert(op);

  llvm::DenseMap<Operation *, RowWriter> inLanes;
  for (Operation *form : plan.forms)
    if (auto inner = dyn_cast<MapOp>(form)) {
      moveAxisLast(inner, chooseLaneAxis(inner).axis);
      if (!target.isGpu)
        inLanes.try_emplace(form, inner, map, target);
    }

  Value rows = b.getVolume(map.getExtents());
  Team::launch(b, target, rows, grain, [&](Team &team, Value row) {
    Values indices = b.delinearize(row, map.getExtents());
    OpBuilder::InsertionGuard guard(b);
    Block *launched = b.getInsertionBlock();
    auto rewrite = [&](Operation *op, function_ref<Values()> emit) {
      b.setInsertionPoint(op);
      b.setLoc(op->getLoc());
      bool isOrdered = ordered.contains(op) || isa<AllocOp>(op);
      if (isOrdered)
        team.synchronize(/*buffers=*/true);
      Values results = emit();
      if (isOrdered)
        team.synchronize(/*buffers=*/true);
      if (results.empty())
        return op->erase();
      replaceOp(op, results);
    };
    Block &body = map.getBody().front();
    for (auto [argument, index] : llvm::zip_equal(body.getArguments(), indices))
      argument.replaceAllUsesWith(index);
    launched->getOperations().splice(launched->end(), body.getOperations(),
                                     body.begin(), std::prev(body.end()));

    for (Operation *form : plan.forms)
      rewrite(form, [&] {
        auto writer = inLanes.find(form);
        return writer == inLanes.end()
                   ? shareOut(b, team, form)
                   : runInLanes(b, cast<MapOp>(form), writer->second);
      });
    for (Operation *writer : plan.writers)
      rewrite(writer, [&] {
        team.once([&] { b.clone(*writer); });
        return Values();
      });
    for (AllocOp alloc : plan.allocs)
      rewrite(alloc, [&] {
        int64_t count = getStaticCount(alloc).value_or(0);
        Value local = sched::LocalOp::create(b, alloc.getType(), count, true);
        team.forEach(b.index(count), Elements::effect([&](Value at) {
                       b.store(b.constant(getDataType(local), 0), local, at);
                     }));
        return Values{local};
      });
  });
  map.erase();
}

/// Adds a variant for forms within forms, where the innermost are long enough
/// to keep a team busy.
static void addDeepVariant(const RowPlan &shallow) {
  MapOp map = shallow.map;
  const Target &target = *shallow.target;
  auto holdsWork = [&](Operation *op) {
    return op != map && isa<MapOp, ReduceOp>(op) &&
           hasWorkForTeam(op->getRegion(0));
  };
  if (!hasOp(map, holdsWork))
    return;
  RowPlan deep(map, target, /*isDeep=*/true);
  if (!deep.isUsable() || deep.forms == shallow.forms ||
      deep.cost > chooseLaneAxis(map).cost)
    return;
  SchedBuilder b(map);
  HostRanges ranges(map);
  Value suits = b.boolean(true);
  for (Operation *form : deep.forms) {
    if (llvm::is_contained(shallow.forms, form))
      continue;
    Values box;
    for (Value extent : getExtents(form)) {
      std::optional<HostRanges::Range> range = ranges.get(extent);
      if (!range)
        return;
      box.push_back(range->high);
    }
    int64_t least = target.isGpu ? Team::workgroupSize : Team::laneCount;
    suits = b.bitAnd(suits, b.gt(b.getVolume(box), least - 1));
  }
  addVariant(map, suits, [&] {
    b.setInsertionPoint(map);
    scheduleAnyRows(cast<MapOp>(b.clone(*map)), target, /*isDeep=*/true);
  });
}

bool vyre::scheduleRows(MapOp map, const Target &target) {
  RowPlan plan(map, target);
  if (!isRare(map))
    addDeepVariant(plan);
  if (!plan.isUsable())
    return false;
  if (plan.cost > chooseLaneAxis(map).cost) {
    if (!target.isGpu || isRare(map))
      return false;
    // An invocation a row would access memory better, but a few long rows would
    // leave most of the device idle.
    SchedBuilder b(map);
    Value work = HostRanges(map).estimateWork(map.getBody());
    Value suits =
        b.bitAnd(b.lt(b.getVolume(map.getExtents()), 8192), b.gt(work, 255));
    addVariant(map, suits, [&] {
      b.setInsertionPoint(map);
      scheduleAnyRows(cast<MapOp>(b.clone(*map)), target);
    });
    return false;
  }
  if (!isRare(map) && plan.forms.size() == 1)
    splitLongRows(map, target);
  if (!isRare(map) && !target.isGpu)
    prefetchNextRow(map);
  if (!isRare(map))
    keepShortRowsOnChip(map, target);
  scheduleAnyRows(map, target);
  return true;
}
