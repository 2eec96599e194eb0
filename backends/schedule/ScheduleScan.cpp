// A team scans a tile of 4,096, given the last prefix of the tile before. Those
// carries form a chain that the spec has run from left to right.

#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

namespace {
class TiledScan {
public:
  TiledScan(SchedBuilder &b, ScanOp scan)
      : b(b), scan(scan), tree{b, scan.getCombiner(), /*isHalving=*/false},
        elements(Elements::of(b, scan.getBody(), scan.getExtents())),
        total(b.getVolume(scan.getExtents())),
        tiles(b.ceilDiv(total, scanTileSize)) {
    elements.isSmall &= isSmall(scan.getConsumer(), 32);
  }

  void runInTurn(Team &team);
  void launchInTwoPasses(const Target &target);
  void launchInOnePass(const Target &target);

private:
  Values scanTile(Team &team, Value tile,
                  function_ref<Values(ValueRange)> getCarry);
  void launchChain(const Target &target, ValueRange carries, Value first,
                   Value end);
  Value lookBack(Team &team, Value states, Value tile, Value own);

  SchedBuilder &b;
  ScanOp scan;
  Tree tree;
  Elements elements;
  Value total, tiles;
};
} // namespace

Values TiledScan::scanTile(Team &team, Value tile,
                           function_ref<Values(ValueRange)> getCarry) {
  Value first = b.mul(tile, scanTileSize);
  return team.scanTile(
      tree, elements, first, b.min(b.sub(total, first), scanTileSize), getCarry,
      [&](Value position, ValueRange prefix) {
        b.inlineRegion(
            scan.getConsumer(),
            concat(b.delinearize(position, scan.getExtents()), prefix));
      });
}

void TiledScan::runInTurn(Team &team) {
  b.createFor(b.index(0), tiles, {}, b.getZeros(tree.getTypes()),
              [&](Value tile, ValueRange carry) {
                return scanTile(team, tile,
                                [&](ValueRange) { return Values(carry); });
              });
}

/// Turns the trees of the tiles from `first` to `end` into their last prefixes.
/// One member does that in shared memory, where it need not wait for loads.
void TiledScan::launchChain(const Target &target, ValueRange carries,
                            Value first, Value end) {
  constexpr int64_t chunk = 1024;
  Value start = b.max(first, 1);
  Value one = b.index(1);
  Team::launch(
      b, target, b.min(b.sub(end, start), 1), one, [&](Team &team, Value) {
        Values staged = b.createLocal(tree.getTypes(), chunk, /*shared=*/true);
        b.createFor(start, end, b.index(chunk), [&](Value base) {
          Value count = b.min(b.sub(end, base), chunk);
          auto copy = [&](ValueRange from, Value source, ValueRange to,
                          Value place) {
            team.forEach(count, Elements::effect([&](Value at) {
                           b.storeTuple(b.loadTuple(from, b.add(source, at)),
                                        to, b.add(place, at));
                         }));
            team.synchronize(/*buffers=*/true);
          };
          copy(carries, base, staged, b.index(0));
          team.once([&] {
            b.createFor(
                b.index(0), count, {}, b.loadTuple(carries, b.sub(base, 1)),
                [&](Value at, ValueRange left) {
                  Values prefix = tree.combine(left, b.loadTuple(staged, at));
                  b.storeTuple(prefix, staged, at);
                  return prefix;
                });
          });
          team.synchronize();
          copy(staged, b.index(0), carries, base);
        });
      });
}

/// The first pass finds each tile's tree. A CPU takes a few tiles at a time, so
/// that the second pass finds them in its caches.
void TiledScan::launchInTwoPasses(const Target &target) {
  Value batch = target.isGpu ? tiles : b.index(target.threads * 64);
  Value grain = b.index(cpuTaskIterations / scanTileSize);
  Values carries = b.createScratch(tree.getTypes(), b.max(tiles, 1));
  b.createFor(b.index(0), tiles, batch, [&](Value first) {
    Value count = b.min(b.sub(tiles, first), batch);
    // Nothing follows the last tile, and so the others are full.
    Value followed = b.min(count, b.sub(b.sub(tiles, first), 1));
    Team::launch(b, target, followed, grain, [&](Team &team, Value group) {
      Value tile = b.add(first, group);
      Values own = team.reduceRun(tree, elements, b.mul(tile, scanTileSize),
                                  b.index(scanTileSize));
      team.once([&] { b.storeTuple(own, carries, tile); });
    });
    launchChain(target, carries, first, b.add(first, followed));
    Team::launch(b, target, count, grain, [&](Team &team, Value group) {
      Value tile = b.add(first, group);
      scanTile(team, tile, [&](ValueRange) {
        return b.loadTuple(carries, b.max(b.sub(tile, 1), 0));
      });
    });
  });
}

/// Merrill and Garland's decoupled look-back, but for its order: the team finds
/// the nearest tile whose last prefix is known, and then goes from there to the
/// right. A state is a word with the value below and its kind above.
Value TiledScan::lookBack(Team &team, Value states, Value tile, Value own) {
  constexpr int64_t isTree = 1, isPrefix = 2, window = 512;
  DataType type = getDataType(own);
  auto publish = [&](Value kind, Value value) {
    b.update(Opcode::AtomicExchange, states, tile,
             b.bitOr(b.shl(b.cast(kind, DataType::U64), 32),
                     b.bitAnd(b.toWord(value), UINT32_MAX)));
  };
  Value zero = b.index(0);
  Value seen = b.createLocal(own.getType(), window, /*shared=*/true)[0];
  // The distances to the nearest tile with no state, and with a prefix.
  Value nearest = b.createLocal(b.getI32Type(), 2, /*shared=*/true)[0];
  team.once([&] {
    publish(b.select(b.gt(tile, 0), b.index(isTree), b.index(isPrefix)), own);
  });

  auto poll = [&](ValueRange distances) {
    for (Value distance : distances)
      b.createIf(b.lt(distance, tile), [&] {
        Value state = b.load(states, b.sub(b.sub(tile, 1), distance));
        state.getDefiningOp<sched::LoadOp>().setPolling(true);
        b.store(b.fromWord(b.bitAnd(state, UINT32_MAX), type), seen, distance);
        Value kind = b.cast(b.shr(state, 32), DataType::Index);
        b.createIf(b.ne(kind, isTree), [&] {
          b.update(Opcode::AtomicMin, nearest, b.div(kind, isPrefix),
                   b.cast(distance, DataType::I32));
        });
      });
  };
  Value found = b.createWhile(
      b.select(b.gt(tile, 0), b.index(-1), zero),
      [&](ValueRange now) { return b.lt(now[0], 0); },
      [&](ValueRange) {
        team.once([&] {
          for (int64_t which : {0, 1})
            b.store(b.constant(DataType::I32, window), nearest, b.index(which));
        });
        team.synchronize();
        team.inLanes(
            [&](Value id) { poll({id, b.add(id, Team::workgroupSize)}); });
        team.synchronize();
        Value gap = b.load(nearest, zero), prefix = b.load(nearest, b.index(1));
        team.synchronize();
        return Values{b.select(b.lt(prefix, gap),
                               b.cast(prefix, DataType::Index), b.index(-1))};
      })[0];

  team.once([&] {
    b.createIf(b.gt(tile, 0), [&] {
      Values carry =
          b.createFor(zero, found, {}, b.load(seen, found),
                      [&](Value step, ValueRange left) {
                        return tree.combine(
                            left, b.load(seen, b.sub(b.sub(found, 1), step)));
                      });
      publish(b.index(isPrefix), tree.combine(carry, own)[0]);
      b.store(carry[0], seen, zero);
    });
  });
  team.synchronize();
  return b.load(seen, zero);
}

void TiledScan::launchInOnePass(const Target &target) {
  Value states =
      AllocOp::create(b, BufferType::get(b.getType(DataType::U64), 1), tiles);
  auto run = [&](Team &team, Value tile) {
    scanTile(team, tile, [&](ValueRange own) {
      return Values{lookBack(team, states, tile, own[0])};
    });
  };
  Team::launch(b, target, tiles, b.index(1), run).setResident(8);
}

bool vyre::canScanAsTeam(ScanOp scan) {
  return isPlain(scan.getCombiner()) &&
         getYielded(scan.getCombiner()).size() <= 4;
}

void vyre::scanAsTeam(SchedBuilder &b, Team &team, ScanOp scan) {
  TiledScan(b, scan).runInTurn(team);
}

void vyre::scheduleScan(ScanOp scan, const Target &target) {
  constexpr int64_t lookBackBytes = 2112;
  Region &combiner = scan.getCombiner();
  if (!canScanAsTeam(scan) ||
      !Team::fits(target, Team::getScanBytes(combiner) + lookBackBytes))
    return decomposeScan(scan);
  SchedBuilder b(scan);
  SmallVector<Type> types = getTupleTypes(combiner);
  if (target.startsGroupsInOrder && types.size() == 1 &&
      getTupleBytes(types) <= 4)
    TiledScan(b, scan).launchInOnePass(target);
  else
    TiledScan(b, scan).launchInTwoPasses(target);
  scan.erase();
}
