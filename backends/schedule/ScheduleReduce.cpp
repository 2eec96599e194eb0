// Both orders are trees in which each aligned block of 256 elements is a
// subtree. So a reduction is a launch that reduces every block, and then the
// same on the blocks' results until one is left. No step depends on the device
// or on the number of threads.

#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t blockSize = halvingBlockSize;
static constexpr int64_t blockLevels = 8;
static_assert(blockSize == 1 << blockLevels);

namespace {
/// The elements of one level of blocks.
struct Source : Elements {
  Value count;
  /// What one is worth, as `estimateWork` counts.
  Value work;
};

/// Emits one launch, which leaves the result of block i in `results[start +
/// i]`.
class LevelBuilder {
public:
  LevelBuilder(SchedBuilder &b, ReduceOp reduce, const Source &source,
               ValueRange results, Value start)
      : b(b), source(source), results(results), start(start),
        types(reduce.getResultTypes()),
        isHalving(reduce.getOrder() == Order::Halving),
        tree{b, reduce.getCombiner(), isHalving} {}

  void launchOnCpu(const Target &target);
  void launchOnGpu(const Target &target);

private:
  Value getBlockLength(Value block) {
    return b.min(b.sub(source.count, b.mul(block, blockSize)), blockSize);
  }
  /// The distance between partners at a level, where results stay in place.
  Value getDistance(Value level) {
    return isHalving ? b.shr(b.index(blockSize / 2), level)
                     : b.shl(b.index(1), level);
  }
  void combineInPlace(ValueRange tile, Value left, Value distance) {
    b.storeTuple(tree.combine(b.loadTuple(tile, left),
                              b.loadTuple(tile, b.add(left, distance))),
                 tile, left);
  }

  Values reduceAnyBlockInLanes(Value block);
  void reduceFullBlocksInStages(Value firstBlock, Value id, int64_t team);
  void reduceAnyBlockInWorkgroup(Value block, Value id, ValueRange tile);

  /// The blocks of a GPU workgroup, and so the loads that each invocation has
  /// in flight.
  static constexpr int64_t gpuBlocks = 16;

  SchedBuilder &b;
  const Source &source;
  ValueRange results;
  Value start;
  SmallVector<Type> types;
  bool isHalving;
  Tree tree;
};
} // namespace

Values LevelBuilder::reduceAnyBlockInLanes(Value block) {
  Values tile = b.createLocal(types, blockSize);
  Value first = b.mul(block, blockSize);
  Value length = getBlockLength(block);
  b.createLanes(length, [&](Value lane) {
    b.storeTuple(source.getOne(b.add(first, lane)), tile, lane);
  });
  b.createFor(b.index(0), b.index(blockLevels), {}, [&](Value level) {
    Value distance = getDistance(level);
    Value end = b.sub(length, distance);
    b.createFor(b.index(0), isHalving ? b.min(end, distance) : end,
                isHalving ? Value() : b.mul(distance, 2),
                [&](Value left) { combineInPlace(tile, left, distance); });
  });
  return b.loadTuple(tile, b.index(0));
}

void LevelBuilder::launchOnCpu(const Target &target) {
  Value grain = getGrain(b, b.mul(source.work, blockSize));
  sched::LaunchOp launch = Team::launch(
      b, target, b.ceilDiv(source.count, blockSize), grain,
      [&](Team &team, Value block) {
        Value place = b.add(start, block);
        if (isPlain(tree.combiner))
          team.reduceBlocks(tree, source, b.mul(block, blockSize),
                            getBlockLength(block), results, place);
        else
          b.storeTuple(reduceAnyBlockInLanes(block), results, place);
      });
  prefetchAhead(launch);
}

/// In each stage an invocation reduces a subtree in registers, and leaves the
/// result in workgroup memory: 256 elements a block become `team`, then 4,
/// then 1.
void LevelBuilder::reduceFullBlocksInStages(Value firstBlock, Value id,
                                            int64_t team) {
  Values tile;
  int64_t inputs = blockSize, pitch = blockSize;
  for (int64_t outputs : std::array<int64_t, 3>{team, 4, 1}) {
    // Rows are padded so that the next stage's reads fall in different banks.
    int64_t nextPitch = outputs + std::max<int64_t>(outputs / 8, 1);
    Values next = outputs == 1 ? Values()
                               : b.createLocal(types, gpuBlocks * nextPitch,
                                               /*shared=*/true);
    int64_t share = inputs / outputs;
    int64_t tasks = gpuBlocks * outputs;

    auto runTasks = [&] {
      Value member = b.remainder(id, outputs);
      Values blocks, positions;
      for (int64_t task = 0; task < tasks; task += blockSize) {
        blocks.push_back(b.add(b.quotient(id, outputs), task / outputs));
        Value row =
            tile.empty() ? b.add(firstBlock, blocks.back()) : blocks.back();
        Value first =
            b.add(b.mul(row, pitch), isHalving ? member : b.mul(member, share));
        for (int64_t i = 0; i < share; ++i)
          positions.push_back(b.add(first, isHalving ? i * outputs : i));
      }
      SmallVector<Values> elements =
          tile.empty() ? source.get(positions)
                       : llvm::map_to_vector<1>(positions, [&](Value position) {
                           return b.loadTuple(tile, position);
                         });
      for (auto [task, block] : llvm::enumerate(blocks)) {
        Values subtree = tree.reduce(
            share, [&](int64_t leaf) { return elements[task * share + leaf]; });
        if (next.empty())
          b.storeTuple(subtree, results,
                       b.add(start, b.add(firstBlock, block)));
        else
          b.storeTuple(subtree, next, b.add(b.mul(block, nextPitch), member));
      }
    };
    if (tile.empty()) {
      runTasks();
    } else {
      sched::BarrierOp::create(b, /*local=*/true);
      b.createIf(b.lt(id, tasks), runTasks);
    }
    tile = next;
    inputs = outputs;
    pitch = nextPitch;
  }
}

void LevelBuilder::reduceAnyBlockInWorkgroup(Value block, Value id,
                                             ValueRange tile) {
  Value length = getBlockLength(block);
  b.createIf(b.lt(id, length), [&] {
    b.storeTuple(source.getOne(b.add(b.mul(block, blockSize), id)), tile, id);
  });
  sched::BarrierOp::create(b, /*local=*/true);
  b.createFor(b.index(0), b.index(blockLevels), {}, [&](Value level) {
    Value distance = getDistance(level);
    Value isLeft = isHalving
                       ? b.lt(id, distance)
                       : b.eq(b.bitAnd(id, b.sub(b.mul(distance, 2), 1)), 0);
    b.createIf(b.bitAnd(isLeft, b.lt(b.add(id, distance), length)),
               [&] { combineInPlace(tile, id, distance); });
    sched::BarrierOp::create(b, /*local=*/true);
  });
  b.createIf(b.eq(id, 0), [&] {
    b.storeTuple(b.loadTuple(tile, id), results, b.add(start, block));
  });
}

void LevelBuilder::launchOnGpu(const Target &target) {
  // The stages take up to 656 tuples of workgroup memory.
  bool useStages =
      isPlain(tree.combiner) && source.isSmall && types.size() <= 4;
  int64_t blocksPerGroup = useStages ? gpuBlocks : 1;
  Value blocks = b.ceilDiv(source.count, blockSize);
  Value groups = b.ceilDiv(blocks, blocksPerGroup);
  b.createLaunch(groups, b.index(1), blockSize, [&](Value group, Value id) {
    Values tile = b.createLocal(types, blockSize, /*shared=*/true);
    if (!useStages)
      return reduceAnyBlockInWorkgroup(group, id, tile);
    Value first = b.mul(group, gpuBlocks);
    b.createIf(
        b.lt(b.sub(source.count, b.mul(first, blockSize)),
             gpuBlocks * blockSize),
        [&] {
          b.createFor(first, blocks, {}, [&](Value block) {
            reduceAnyBlockInWorkgroup(block, id, tile);
          });
          return Values();
        },
        [&] {
          // Teams of 32 load whole cache lines, and take two blocks each. But
          // where adds are guarded by branches, one block a team measures
          // faster.
          reduceFullBlocksInStages(first, id,
                                   target.floats.f32.subnormals ? 32 : 16);
          return Values();
        });
  });
}

/// Where each element is itself a row's worth of work, a `map` computes them, a
/// batch at a time. `consume` receives each batch, and its first position.
static void mapInBatches(SchedBuilder &b, ReduceOp reduce, Value total,
                         const Target &target,
                         function_ref<void(const Source &, Value)> consume) {
  constexpr int64_t batch = blockSize << 14;
  Values elements =
      b.createScratch(reduce.getResultTypes(), b.min(total, batch));
  b.createFor(b.index(0), total, b.index(batch), [&](Value first) {
    Value count = b.min(b.sub(total, first), batch);
    scheduleMap(
        b.createMap(count,
                    [&](ValueRange row) {
                      Values indices = b.delinearize(b.add(first, row[0]),
                                                     reduce.getExtents());
                      b.storeTuple(b.inlineRegion(reduce.getBody(), indices),
                                   elements, row[0]);
                    }),
        target);
    consume({Elements::in(b, elements, b.index(0)), count, b.index(1)}, first);
  });
}

void vyre::scheduleReduce(ReduceOp reduce, const Target &target) {
  SchedBuilder b(reduce);
  Region &body = reduce.getBody();
  ValueRange extents = reduce.getExtents();
  Value total = b.getVolume(extents);
  Value blocks = b.ceilDiv(total, blockSize);

  // The levels follow each other in one buffer. There are at most 8, and each
  // is the one before divided by 256 and rounded up.
  Values results = b.createScratch(reduce.getResultTypes(),
                                   b.add(b.add(blocks, b.div(blocks, 128)), 8));
  auto launch = [&](const Source &source, Value start) {
    LevelBuilder level(b, reduce, source, results, start);
    target.isGpu ? level.launchOnGpu(target) : level.launchOnCpu(target);
  };

  if (!isRare(reduce) && hasWorkForTeam(body)) {
    mapInBatches(b, reduce, total, target,
                 [&](const Source &batch, Value first) {
                   launch(batch, b.div(first, blockSize));
                 });
  } else {
    Source source{Elements::of(b, body, extents), total,
                  HostRanges(reduce).estimateWork(body)};
    source.isSmall &= !isRare(reduce);
    launch(source, b.index(0));
  }

  Values last = b.createWhile(
      {b.index(0), blocks}, [&](ValueRange level) { return b.gt(level[1], 1); },
      [&](ValueRange level) {
        Value next = b.add(level[0], level[1]);
        launch({Elements::in(b, results, level[0]), level[1], b.index(1)},
               next);
        return Values{next, b.ceilDiv(level[1], blockSize)};
      });

  auto finish = [&] {
    return getCombine(b, reduce.getCombiner())(reduce.getInits(),
                                               b.loadTuple(results, last[0]));
  };
  replaceOp(reduce, b.createIfOr(b.gt(total, 0), finish, reduce.getInits()));
}
