// A `map` whose iterations a CPU's lanes run each by itself.

#include "backends/schedule/Product.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

/// A workgroup is a piece of one row, and lanes run along the row, so that the
/// last index is contiguous and the others are uniform. `body` receives those
/// others, the piece's first index and its length.
static sched::LaunchOp
launchPieces(SchedBuilder &b, MapOp map, Value piece,
             function_ref<void(ValueRange, Value, Value)> body) {
  Value length = clampSize(b, map.getExtents().back());
  Value work =
      b.mul(HostRanges(map).estimateWork(map.getBody()), b.min(length, piece));
  Values grid = concat(map.getExtents().drop_back(), b.ceilDiv(length, piece));
  return b.createLaunch(
      b.getVolume(grid), getGrain(b, work), 1, [&](Value group, Value) {
        Values indices = b.delinearize(group, grid);
        Value first = b.mul(indices.pop_back_val(), piece);
        body(indices, first, b.min(b.sub(length, first), piece));
      });
}

/// Whether each step of the loop reads a row of memory that lies along the
/// lanes, as a sum of columns does.
static bool sweepsRows(const LoopInMap &sums) {
  ForOp loop = sums.loop;
  Strides lanes(sums.map.getBody().getArguments().back());
  Strides steps(loop.getCounter());
  return !lanes.varies(loop.getLower()) && !lanes.varies(loop.getUpper()) &&
         isSmall(loop.getBody(), 32) &&
         getTupleBytes(loop.getResultTypes()) <= 32 &&
         llvm::any_of(FlatAccess::collect(loop), [&](const FlatAccess &access) {
           return lanes.get(access.offset) == 1 &&
                  steps.get(access.offset).value_or(INT64_MAX) >= 128;
         });
}

/// Takes a few steps at a time along a long piece, whose sums wait in L1, so
/// that memory is read in order.
static void sweepOnCpu(SchedBuilder &b, const LoopInMap &sums,
                       const Target &target) {
  constexpr int64_t longest = 2048, steps = 8;
  ForOp loop = sums.loop;
  // A piece of a row is too short for the hardware to learn what comes next.
  Strides lanes(sums.map.getBody().getArguments().back());
  auto rowLoads = llvm::filter_to_vector(
      loop.getBody().getOps<sched::LoadOp>(), [&](sched::LoadOp load) {
        return lanes.get(load.getOffset()) == 1 &&
               isIndexArithmetic(load.getOffset(), loop.getBody());
      });
  OperandRange extents = sums.map.getExtents();
  Value rows = b.max(b.getVolume(extents.drop_back()), 1);
  Value length = b.max(extents.back(), 1);
  Value pieces = b.max(b.ceilDiv(length, longest),
                       b.ceilDiv(b.index(target.threads), rows));
  Value piece = b.mul(b.ceilDiv(b.ceilDiv(length, pieces), 64), 64);

  launchPieces(
      b, sums.map, piece, [&](ValueRange outer, Value first, Value count) {
        Values kept = b.createLocal(loop.getResultTypes(), longest);
        auto inLanes = [&](function_ref<void(ValueRange, Value)> body) {
          b.createLanes(count, [&](Value lane) {
            body(concat(outer, b.add(first, lane)), lane);
          });
        };
        auto advance = [&](Value counter, int64_t trips) {
          inLanes([&](ValueRange indices, Value lane) {
            Values now = b.loadTuple(kept, lane);
            for (int64_t trip = 0; trip < trips; ++trip) {
              IRMapping mapping = sums.bind(indices, b.add(counter, trip));
              mapping.map(loop.getCarried(), now);
              IRMapping later =
                  sums.bind(indices, b.add(counter, trip + steps));
              later.map(loop.getCarried(), now);
              for (sched::LoadOp load : rowLoads)
                sched::PrefetchOp::create(
                    b, load.getBuffer(),
                    sums.emit(b, load.getOffset(), later)[0],
                    getByteSize(getDataType(load.getType())));
              now =
                  sums.emit(b, getYielded(loop.getBody()), std::move(mapping));
            }
            b.storeTuple(now, kept, lane);
          });
        };
        inLanes([&](ValueRange indices, Value lane) {
          b.storeTuple(sums.emit(b, loop.getInits(), sums.bind(indices)), kept,
                       lane);
        });
        Values bounds = sums.emit(b, {loop.getLower(), loop.getUpper()},
                                  sums.bind(concat(outer, first)));
        Value trips = b.max(b.apply(Opcode::SubSat, {bounds[1], bounds[0]}), 0);
        Value rest = b.add(bounds[0], b.bitAnd(trips, -steps));
        b.createFor(bounds[0], rest, b.index(steps),
                    [&](Value counter) { advance(counter, steps); });
        b.createFor(rest, bounds[1], {},
                    [&](Value counter) { advance(counter, 1); });
        inLanes([&](ValueRange indices, Value lane) {
          sums.emitEpilogue(b, indices, b.loadTuple(kept, lane));
        });
      });
}

/// Whether the body does so little beside gathering that it is faster an
/// iteration at a time. A gather costs each lane about as much as eight scalar
/// ops, and any other vector op costs all lanes about two.
static bool isBetterScalar(Region &body, const Strides &lanes,
                           const Target &target) {
  uint64_t scalar = 0, vector = 0;
  body.walk([&](Operation *op) {
    if (isa<YieldOp, ConstOp>(op))
      return;
    uint64_t frequency = guessFrequency(op, body.getParentOp());
    std::optional<FlatAccess> access = FlatAccess::match(op);
    uint64_t cost = access ? lanes.getCost(*access) : 1;
    bool isSlow = getOpcode(op) == Opcode::Div || getOpcode(op) == Opcode::Sqrt;
    scalar += frequency * target.lanes * (isSlow ? 12 : 1);
    vector += frequency *
              (cost < Strides::scatteredCost ? 2 * cost : 8 * target.lanes);
  });
  return scalar < vector;
}

unsigned vyre::chooseVectorWidth(Region &body, const Target &target) {
  Strides lanes(body.getArguments().back());
  if (isBetterScalar(body, lanes, target))
    return 1;
  // A loop whose trips differ wastes more lanes the more there are.
  bool isUniform = true, isLatent = false;
  body.walk([&](Operation *op) {
    auto loop = dyn_cast<ForOp>(op);
    if (loop && !lanes.varies(loop.getLower()) &&
        !lanes.varies(loop.getUpper()))
      isLatent |= loop.getNumResults() == 1 && isSmall(loop.getBody(), 12);
    else if (loop || isa<WhileOp, AllocOp>(op) || isParallelForm(op))
      isUniform = false;
    if (auto access = FlatAccess::match(op);
        access && op->getParentOfType<ForOp>() &&
        body.isAncestor(op->getParentOfType<ForOp>()->getParentRegion()))
      isUniform &= lanes.getCost(*access) <= 2;
  });
  // One short chain of dependent steps leaves most of the vector unit idle.
  return isUniform && isLatent ? 4 * target.lanes : target.lanes;
}

static void launchPlainly(SchedBuilder &b, MapOp map, const Target &target) {
  RowWriter writer(map, map, target);
  Value piece =
      b.index(hasLoop(map.getBody()) ? std::max(writer.getWidth(), 4U) : 4096);
  sched::LaunchOp launch = launchPieces(
      b, map, piece, [&](ValueRange outer, Value first, Value count) {
        writer.emit(b, outer, first, count);
      });
  if (!isRare(map) && !hasLoop(map.getBody()))
    prefetchAhead(launch);
}

void vyre::launchMapOnCpu(MapOp map, const std::optional<LoopInMap> &sums,
                          bool isCrossed, const Target &target) {
  SchedBuilder b(map);
  if (isCrossed)
    runInSquares(b, map, target);
  else if (sums && sweepsRows(*sums))
    sweepOnCpu(b, *sums, target);
  else
    launchPlainly(b, map, target);
}
