// Two nests hold a matrix product that is not a `map` over both of its sides.
// Each gets a variant in which it is one.

#include "backends/schedule/Product.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

static bool isProduct(MapOp map) {
  std::optional<LoopInMap> sums = LoopInMap::match(map);
  return sums && Product::match(*sums);
}

/// The only loop or form of a block, if nothing before it writes.
static Operation *findOnlyLoop(Region &region) {
  Operation *found = nullptr;
  for (Operation &op : region.front()) {
    if (hasOp(&op, isLoopOrForm)) {
      if (found)
        return nullptr;
      found = &op;
    } else if (!found && !onlyReads(&op)) {
      return nullptr;
    }
  }
  return found;
}

/// Clones the ops that precede `end` in its block.
static void cloneUpTo(SchedBuilder &b, Operation *end, IRMapping &mapping) {
  for (Operation &op :
       llvm::make_range(end->getBlock()->begin(), end->getIterator()))
    b.clone(op, mapping);
}

/// A triangle, such as causal attention's scores, is computed as the rectangle
/// round it, and only its own elements are stored. The extra loads are safe:
/// what lets one go unchecked holds for the whole range of each index.
void vyre::fillOutTriangle(MapOp map, function_ref<bool(MapOp)> isBetter,
                           function_ref<void(MapOp)> finish) {
  auto inner = dyn_cast_or_null<MapOp>(findOnlyLoop(map.getBody()));
  Operation *loop = inner ? findOnlyLoop(inner.getBody()) : nullptr;
  if (!loop || !onlyReads(loop) || inner.getExtents().size() != 1 ||
      map.getExtents().size() == maxRank || !isa<YieldOp>(inner->getNextNode()))
    return;
  // Outside the triangle, a deeper loop might take any number of trips.
  if (hasLoop(loop->getRegion(0)))
    return;
  HostRanges ranges(map);
  std::optional<HostRanges::Range> range = ranges.get(inner.getExtents()[0]);
  if (!range)
    return;

  SchedBuilder b(map);
  MapOp whole = b.createMap(
      concat(map.getExtents(), range->high), [&](ValueRange indices) {
        IRMapping mapping;
        mapping.map(map.getBody().getArguments(), indices.drop_back());
        mapping.map(inner.getBody().getArgument(0), indices.back());
        cloneUpTo(b, inner, mapping);
        cloneUpTo(b, loop->getNextNode(), mapping);
        b.createIf(b.lt(indices.back(),
                        mapping.lookupOrDefault(inner.getExtents()[0])),
                   [&] {
                     for (Operation *op = loop->getNextNode();
                          !isa<YieldOp>(op); op = op->getNextNode())
                       b.clone(*op, mapping);
                   });
      });
  if (!isBetter(whole))
    return whole.erase();
  addVariant(map, range->isValid, [&] {
    whole->moveBefore(map);
    finish(whole);
  });
  markRare(map);
}

/// A search among sums, such as for the nearest centroid, first computes all
/// the sums of a batch of rows, into memory that is small enough to stay in a
/// cache.
static void splitOffSums(MapOp map, ForOp search, const Target &target) {
  auto loop = dyn_cast_or_null<ForOp>(findOnlyLoop(search.getBody()));
  if (!loop || map.getExtents().size() != 1 || search.getStep() ||
      !onlyReads(search) || getConstantIndex(search.getLower()) != 0)
    return;
  llvm::DenseSet<Value> found = getVarying(search.getCarried());
  HostRanges ranges(map);
  std::optional<HostRanges::Range> range = ranges.get(search.getUpper());
  if (!range || range->low != range->high ||
      llvm::any_of(getInputs(loop),
                   [&](Value input) { return found.contains(input); }))
    return;

  SchedBuilder b(map);
  Value rows = map.getExtents()[0], candidates = range->high;
  int64_t room = (target.isGpu ? 32 << 20 : target.threads * (512 << 10)) /
                 std::max<int64_t>(getTupleBytes(loop.getResultTypes()), 1);
  Value batch = b.bitAnd(b.div(b.index(room), b.max(candidates, 1)), -256);
  Value suits =
      b.bitAnd(range->isValid, b.bitAnd(b.gt(batch, 0), b.gt(candidates, 2)));
  Value pitch = b.max(b.min(rows, batch), 0);

  MapOp sums, searches;
  b.createIf(suits, [&] {
    Values kept =
        b.createScratch(loop.getResultTypes(), b.mul(pitch, candidates));
    b.createFor(b.index(0), rows, batch, [&](Value first) {
      Value count = b.min(b.sub(rows, first), batch);
      sums = b.createMap({candidates, count}, [&](ValueRange at) {
        IRMapping mapping;
        mapping.map(map.getBody().getArgument(0), b.add(first, at[1]));
        cloneUpTo(b, search, mapping);
        mapping.map(Value(search.getCounter()), at[0]);
        mapping.map(search.getCarried(), b.getZeros(search.getResultTypes()));
        cloneUpTo(b, loop->getNextNode(), mapping);
        b.storeTuple(lookUp(mapping, loop.getResults()), kept,
                     b.add(b.mul(at[0], pitch), at[1]));
      });
      searches = b.createMap(count, [&](ValueRange at) {
        IRMapping mapping;
        mapping.map(map.getBody().getArgument(0), b.add(first, at[0]));
        cloneUpTo(b, map.getBody().front().getTerminator(), mapping);
        SchedBuilder inside(mapping.lookup(loop.getOperation()));
        Value row =
            inside.mul(mapping.lookup(Value(search.getCounter())), pitch);
        replaceOp(mapping.lookup(loop.getOperation()),
                  inside.loadTuple(kept, inside.add(row, at[0])));
      });
    });
  });
  auto variant = cast<IfOp>(map->getPrevNode());
  if (!isProduct(sums))
    return variant.erase();
  map->moveBefore(variant.getElseRegion().front().getTerminator());
  markRare(map);
  scheduleMap(sums, target);
  scheduleMap(searches, target);
}

void vyre::exposeProducts(MapOp map, const Target &target) {
  if (isRare(map))
    return;
  fillOutTriangle(map, isProduct,
                  [&](MapOp whole) { scheduleMap(whole, target); });
  if (auto search = dyn_cast_or_null<ForOp>(findOnlyLoop(map.getBody())))
    splitOffSums(map, search, target);
}
