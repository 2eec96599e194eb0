#include "backends/schedule/Team.h"

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

Elements Elements::of(SchedBuilder &b, Region &body, ValueRange extents) {
  auto get = [&b, &body, box = Values(extents)](ValueRange positions) {
    return inlineJammed(b, body,
                        llvm::map_to_vector<1>(positions, [&](Value position) {
                          return b.delinearize(position, box);
                        }));
  };
  // Private memory, or an atomic on it, may keep a CPU from using lanes.
  bool usesPrivateMemory = false;
  body.walk([&](Operation *op) {
    auto atomic = dyn_cast<sched::AtomicOp>(op);
    auto alloc = atomic ? atomic.getBuffer().getDefiningOp<AllocOp>()
                        : dyn_cast<AllocOp>(op);
    usesPrivateMemory |=
        (alloc && !isOutermost(alloc)) || isa<sched::LocalOp>(op);
  });
  Elements elements{get, vyre::isSmall(body, 32) && !usesPrivateMemory};
  if (extents.size() > 1 &&
      getConstantIndex(extents.back()).value_or(INT64_MAX) > 4) {
    elements.box = extents;
    elements.body = &body;
  }
  return elements;
}

Elements Elements::in(SchedBuilder &b, ValueRange buffers, Value first) {
  auto get = [&b, arrays = Values(buffers), first](ValueRange positions) {
    return llvm::map_to_vector<1>(positions, [&](Value position) {
      return b.loadTuple(arrays, b.add(first, position));
    });
  };
  return {get, /*isSmall=*/true};
}

Elements Elements::effect(const std::function<void(Value)> &body) {
  auto get = [body](ValueRange positions) {
    llvm::for_each(positions, body);
    return SmallVector<Values>(positions.size());
  };
  return {get, /*isSmall=*/false};
}

Elements Elements::from(SchedBuilder &b, Value first) const {
  auto shifted = [&b, original = get, first](ValueRange positions) {
    return original(llvm::map_to_vector(
        positions, [&](Value position) { return b.add(first, position); }));
  };
  return {shifted, isSmall, copies};
}

bool Team::fits(const Target &target, int64_t bytes) {
  // Lanes that no shuffle joins pass their values through shared memory.
  constexpr int64_t exchangeBytes = workgroupSize * 8;
  return (!target.isGpu || target.device.maxWorkgroupSize >= workgroupSize) &&
         std::cmp_less_equal(bytes + exchangeBytes,
                             target.device.maxWorkgroupBytes);
}

int64_t Team::getReduceBytes(Region &combiner) {
  return getTupleBytes(getTupleTypes(combiner)) * 2560;
}

int64_t Team::getScanBytes(Region &combiner) {
  return getTupleBytes(getTupleTypes(combiner)) * 4400;
}

sched::LaunchOp Team::launch(SchedBuilder &b, const Target &target,
                             Value groups, Value grain,
                             function_ref<void(Team &, Value)> body) {
  sched::LaunchOp launch =
      b.createLaunch(groups, grain, target.isGpu ? workgroupSize : 1,
                     [&](Value group, Value id) {
                       body(*(target.isGpu ? createWorkgroupTeam(b, target, id)
                                           : createVectorTeam(b)),
                            group);
                     });
  if (hasOp(launch, llvm::IsaPred<sched::ShuffleOp>))
    launch.setSubgroupSize(target.device.subgroupSize);
  return launch;
}

Values Team::reduceLanes(const Tree &tree, ValueRange own, Value lane,
                         Value room, int64_t step) {
  Values value(own);
  Value ahead = room ? b.sub(room, b.mul(b.cast(lane, getDataType(room)), step))
                     : Value();
  for (int64_t level = 1; level < laneCount; level *= 2) {
    int64_t distance = tree.isHalving ? laneCount / 2 / level : level;
    value = tree.combineIf(room ? b.gt(ahead, distance * step) : Value(), value,
                           fetch(value, -1, distance));
  }
  return value;
}

Values Team::reduceToAll(const Tree &tree, SmallVector<Values> own, Value lane,
                         int64_t lanes) {
  auto join = [&](ValueRange kept, ValueRange sent, int64_t distance) {
    return tree.combine(kept, fetch(sent, -1, distance));
  };
  // While a lane has several subtrees, two partners each take half of them.
  SmallVector<int64_t> parted;
  for (int64_t distance = lanes / 2; distance != 0; distance /= 2) {
    size_t half = own.size() / 2;
    if (half == 0) {
      own[0] = join(own[0], own[0], distance);
      continue;
    }
    Value isUpper = b.ne(b.bitAnd(lane, distance), 0);
    for (size_t low = 0, high = half; low < half; ++low, ++high)
      own[low] = join(b.select(isUpper, own[high], own[low]),
                      b.select(isUpper, own[low], own[high]), distance);
    own.truncate(half);
    parted.push_back(distance);
  }
  for (int64_t distance : parted)
    own[0] = join(own[0], own[0], distance);
  return own[0];
}

Values Team::reduceRun(const Tree &tree, const Elements &elements, Value first,
                       Value count) {
  Values results =
      b.createLocal(tree.getTypes(), halvingBlockSize, /*shared=*/true);
  reduceBlocks(tree, elements, first, count, results, b.index(0));
  synchronize();
  Values total = b.createIfOr(
      b.gt(count, halvingBlockSize),
      [&] {
        return reduceTile(tree, results, b.ceilDiv(count, halvingBlockSize));
      },
      b.loadTuple(results, b.index(0)));
  synchronize();
  return total;
}

Values Team::reduce(const Tree &tree, const Elements &elements, Value count) {
  constexpr int64_t run = halvingBlockSize * halvingBlockSize;
  return reduceInTurn(b, tree.combiner, tree.isHalving, b.ceilDiv(count, run),
                      [&](Value position) {
                        Value first = b.mul(position, run);
                        return reduceRun(tree, elements, first,
                                         b.min(b.sub(count, first), run));
                      });
}
