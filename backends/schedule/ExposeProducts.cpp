// Some nests hold a matrix product that is not one loop in a `map` over both of
// its sides. Each gets a variant in which it is one.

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
  Operation *first = findFirstLoop(region);
  for (Operation *op = first; op; op = op->getNextNode())
    if (op != first && hasOp(op, isLoopOrForm))
      return nullptr;
  return first;
}

/// The host's test that the rows of a map may all be taken as long as the range
/// of their `extent` allows. That range can be far too wide, as it is for a
/// band or for a `select`, so the middle row must fill a fair part of it.
static Value fillsRange(SchedBuilder &b, MapOp map, Value extent,
                        const HostRanges::Range &range) {
  constexpr int64_t mostWaste = 8;
  if (range.low == range.high)
    return range.isValid;
  HostRanges middle(map);
  for (auto [index, count] :
       llvm::zip_equal(map.getBody().getArguments(), map.getExtents()))
    middle.pin(index, b.div(count, 2));
  std::optional<HostRanges::Range> row = middle.get(extent);
  if (!row)
    return b.boolean(false);
  return b.bitAnd(
      b.bitAnd(range.isValid, row->isValid),
      b.apply(Opcode::Le, {b.div(range.high, mostWaste), row->low}));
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
  // Outside the triangle, a loop that differs by element might take any number
  // of trips.
  Strides elements(inner.getBody().getArgument(0));
  ValueRange bounds = isParallelForm(loop) ? getExtents(loop)
                                           : loop->getOperands().take_front(2);
  if (hasLoop(loop->getRegion(0)) ||
      (!isa<ForOp>(loop) && !isParallelForm(loop)) ||
      llvm::any_of(bounds, [&](Value bound) { return elements.varies(bound); }))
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
  addVariant(map, fillsRange(b, map, inner.getExtents()[0], *range), [&] {
    whole->moveBefore(map);
    finish(whole);
  });
  markRare(map);
}

namespace {
/// A loop or a reduction that looks through sums, such as for the nearest
/// centroid or the greatest of attention's scores.
struct Search {
  static std::optional<Search> match(MapOp map);

  Operation *op;
  Value counter, extent;
  ValueRange carried;
  /// The loop that gives each sum.
  ForOp sum;
};
} // namespace

std::optional<Search> Search::match(MapOp map) {
  Operation *op = findFirstLoop(map.getBody());
  Search search{op, {}, {}, {}, {}};
  if (auto loop = dyn_cast_or_null<ForOp>(op); loop && isNormalized(loop))
    search = {op, loop.getCounter(), loop.getUpper(), loop.getCarried(), {}};
  else if (isa_and_nonnull<ReduceOp>(op) && getExtents(op).size() == 1)
    search = {op, op->getRegion(0).getArgument(0), getExtents(op)[0], {}, {}};
  else
    return std::nullopt;
  search.sum = dyn_cast_or_null<ForOp>(findOnlyLoop(op->getRegion(0)));
  if (!search.sum || !onlyReads(search.sum))
    return std::nullopt;

  // Every sum is to be computed before any is looked at, or anything written.
  llvm::DenseSet<Value> found = getVarying(search.carried), written;
  for (const FlatAccess &access : FlatAccess::collect(map))
    if (access.writes())
      written.insert(access.buffer);
  llvm::SetVector<Operation *> needed;
  needed.insert(search.sum);
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value input : getInputs(needed[next])) {
      if (found.contains(input) || written.contains(input))
        return std::nullopt;
      if (Operation *from = input.getDefiningOp();
          from && map->isAncestor(from))
        needed.insert(from);
    }
  return search;
}

/// Computes all the sums of a batch of rows first, into memory that is small
/// enough to stay in a cache. A triangle is filled out, as above.
static void splitOffSums(MapOp map, Search search, const Target &target) {
  HostRanges ranges(map);
  std::optional<HostRanges::Range> range = ranges.get(search.extent);
  // Outside a triangle, the sum might take any number of trips.
  if (!range ||
      (range->low != range->high && (isInside(search.sum.getLower(), map) ||
                                     isInside(search.sum.getUpper(), map))))
    return;

  SchedBuilder b(map);
  ValueRange leading = map.getExtents().drop_back();
  Value rows = map.getExtents().back(), candidates = range->high;
  int64_t bytes =
      std::max<int64_t>(getTupleBytes(search.sum.getResultTypes()), 1);
  auto getRowsIn = [&](int64_t room) {
    return b.div(b.index(room / bytes), b.max(candidates, 1));
  };
  // A tile needs some rows, even if no cache holds them.
  Value batch =
      b.max(b.bitAnd(getRowsIn(target.isGpu ? 32 << 20
                                            : target.threads * (512 << 10)),
                     -256),
            b.min(b.bitAnd(getRowsIn(64 << 20), -16), 256));
  Value suits = b.bitAnd(fillsRange(b, map, search.extent, *range),
                         b.bitAnd(b.gt(batch, 0), b.gt(candidates, 2)));
  // Any number of planes may hold no row.
  suits = b.bitAnd(suits, b.gt(rows, 0));
  // A batch is part of a plane of the map, or several whole planes.
  Value pitch = b.max(b.min(rows, batch), 0);
  Value planes = b.getVolume(leading);
  Value depth =
      leading.empty() ? planes : b.min(b.div(batch, b.max(pitch, 1)), planes);

  MapOp sums, searches;
  auto emitBatch = [&](ValueRange kept, Value firstPlane, Value firstRow) {
    Values box{b.min(b.sub(rows, firstRow), batch)};
    if (!leading.empty())
      box.insert(box.begin(), b.min(b.sub(planes, firstPlane), depth));
    auto bind = [&](ValueRange at) {
      Values indices;
      if (!leading.empty())
        indices = b.delinearize(b.add(firstPlane, at[0]), leading);
      IRMapping mapping;
      mapping.map(map.getBody().getArguments(),
                  concat(indices, b.add(firstRow, at.back())));
      return mapping;
    };
    // Lanes will run along the rows of a loop, and along a reduction.
    auto locate = [&](SchedBuilder &at, ValueRange row, Value candidate) {
      Value place =
          row.size() == 1 ? row[0] : at.add(at.mul(row[0], pitch), row[1]);
      return isa<ForOp>(search.op)
                 ? at.add(at.mul(candidate, at.mul(pitch, depth)), place)
                 : at.add(at.mul(place, candidates), candidate);
    };
    sums = b.createMap(concat(candidates, box), [&](ValueRange at) {
      IRMapping mapping = bind(at.drop_front());
      mapping.map(search.counter, at[0]);
      Values results = recompute(b, search.sum.getResults(), map, mapping);
      b.storeTuple(results, kept, locate(b, at.drop_front(), at[0]));
    });
    searches = b.createMap(box, [&](ValueRange at) {
      IRMapping mapping = bind(at);
      cloneUpTo(b, map.getBody().front().getTerminator(), mapping);
      Operation *sum = mapping.lookup(search.sum.getOperation());
      SchedBuilder inside(sum);
      replaceOp(sum,
                inside.loadTuple(
                    kept, locate(inside, at, mapping.lookup(search.counter))));
    });
  };
  b.createIf(suits, [&] {
    Values kept = b.createScratch(search.sum.getResultTypes(),
                                  b.mul(b.mul(pitch, depth), candidates));
    auto emitPlanes = [&](Value plane) {
      b.createFor(b.index(0), rows, batch,
                  [&](Value row) { emitBatch(kept, plane, row); });
    };
    if (leading.empty())
      emitPlanes(nullptr);
    else
      b.createFor(b.index(0), planes, depth, emitPlanes);
  });
  auto variant = cast<IfOp>(map->getPrevNode());
  if (!isProduct(sums))
    return variant.erase();
  map->moveBefore(variant.getElseRegion().front().getTerminator());
  markRare(map);
  scheduleMap(sums, target);
  scheduleMap(searches, target);
}

/// The loops, from the outermost, that carry one sum through a box.
static SmallVector<ForOp> findChain(MapOp map) {
  SmallVector<ForOp> chain;
  for (Region *region = &map.getBody(); hasLoop(*region);
       region = &chain.back().getBody()) {
    auto loop = dyn_cast_or_null<ForOp>(findOnlyLoop(*region));
    if (!loop || !isNormalized(loop) || !onlyReads(loop) ||
        isInside(loop.getUpper(), map))
      return {};
    if (!chain.empty() &&
        (!llvm::equal(loop.getInits(), chain.back().getCarried()) ||
         !llvm::equal(loop.getResults(), getYielded(*region)) ||
         !llvm::all_of(chain.back().getCarried(),
                       std::mem_fn(&Value::hasOneUse))))
      return {};
    chain.push_back(loop);
  }
  return chain;
}

/// A sum through several loops, such as a convolution's, is a product once they
/// are one. That costs divisions, which only the packing of a tile repays.
static void joinChain(MapOp map, const Target &target) {
  if (findChain(map).size() < 2)
    return;
  SchedBuilder b(map);
  auto whole = cast<MapOp>(b.clone(*map));
  SmallVector<ForOp> chain = findChain(whole);
  Values box = llvm::map_to_vector(
      chain, [](ForOp loop) -> Value { return loop.getUpper(); });
  b.setInsertionPoint(whole);
  Value trips = b.getVolume(box);
  b.setInsertionPoint(chain[0]);
  auto step = [&](Value position, ValueRange sums) {
    IRMapping mapping;
    for (auto [loop, counter] :
         llvm::zip_equal(chain, b.delinearize(position, box)))
      mapping.map(Value(loop.getCounter()), counter);
    mapping.map(chain.back().getCarried(), sums);
    return recompute(b, getYielded(chain.back().getBody()), chain[0], mapping);
  };
  replaceOp(chain[0],
            b.createFor(b.index(0), trips, {}, chain[0].getInits(), step));

  std::optional<LoopInMap> sums = LoopInMap::match(whole);
  std::optional<Product> product = sums ? Product::match(*sums) : std::nullopt;
  if (!product)
    return whole.erase();
  b.setInsertionPoint(map);
  Value side = b.min(map.getExtents()[product->left.axis],
                     map.getExtents()[product->right.axis]);
  addVariant(map, b.bitAnd(b.gt(side, 15), b.gt(trips, 15)), [&] {
    whole->moveBefore(map);
    scheduleMap(whole, target);
  });
}

void vyre::exposeProducts(MapOp map, const Target &target) {
  if (isRare(map))
    return;
  fillOutTriangle(map, isProduct,
                  [&](MapOp whole) { scheduleMap(whole, target); });
  joinChain(map, target);
  if (std::optional<Search> search = Search::match(map))
    splitOffSums(map, *search, target);
}
