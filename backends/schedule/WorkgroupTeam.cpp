// A GPU's team is a workgroup. Neighbouring invocations take neighbouring
// positions, so that their accesses coalesce; a tree or a scan then reads the
// elements back from shared memory in the arrangement that suits it.

#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t blockSize = halvingBlockSize;

namespace {
class WorkgroupTeam : public Team {
public:
  WorkgroupTeam(SchedBuilder &b, const Target &target, Value id)
      : Team(b), target(target), id(id) {}

  void synchronize(bool buffers = false) override {
    sched::BarrierOp::create(b, /*local=*/!buffers);
  }
  Value getMember() override { return id; }
  void once(function_ref<void()> body) override {
    b.createIf(b.eq(id, 0), body);
  }
  void forEach(Value count, const Elements &body) override;
  void inLanes(function_ref<void(Value)> body) override { body(id); }

  void reduceBlocks(const Tree &tree, const Elements &elements, Value first,
                    Value count, ValueRange results, Value offset) override;
  Values scanTile(const Tree &tree, const Elements &elements, Value first,
                  Value count, function_ref<Values(ValueRange)> getCarry,
                  function_ref<void(Value, ValueRange)> consume) override;

private:
  Values reduceTile(const Tree &tree, ValueRange tile, Value count) override {
    return getFirst(
        reduceBlock(tree, tile, b.index(0), count, /*isPadded=*/false));
  }
  Values fetch(ValueRange own, int64_t keep, int64_t flip) override;

  /// Each run of `laneCount` invocations may name a block of its own, and its
  /// first gets the result.
  Values reduceBlock(const Tree &tree, ValueRange tile, Value first,
                     Value count, bool isPadded);
  /// Calls `visit` with a thread's positions among `count`, which is at most
  /// `size`: all at once if they are all there and `canCopy`.
  void forEachInChunk(Value count, int64_t size, bool canCopy,
                      function_ref<void(ValueRange)> visit);
  void stage(const Elements &elements, Value first, Value count, int64_t size,
             ValueRange tile);
  /// A gap after every 32 tuples puts those that are 16 apart in other banks.
  Value pad(Value position) { return b.add(position, b.shr(position, 5)); }
  Values createTile(const Tree &tree, int64_t size) {
    return b.createLocal(tree.getTypes(), size + size / 32, /*shared=*/true);
  }

  const Target &target;
  Value id;
  Value exchange;
};
} // namespace

Values WorkgroupTeam::fetch(ValueRange own, int64_t keep, int64_t flip) {
  Value source = b.apply(Opcode::Xor, b.bitAnd(id, keep), flip);
  if (uint32_t width = target.device.subgroupSize;
      width <= workgroupSize && std::cmp_less(~keep | flip, width))
    return llvm::map_to_vector(own, [&](Value value) {
      return b.shuffle(value,
                       b.cast(b.bitAnd(source, width - 1), DataType::I32),
                       b.constant(DataType::I64, -1));
    });

  if (!exchange) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(id.getParentBlock());
    exchange = b.createLocal(b.getType(DataType::U64), workgroupSize, true)[0];
  }
  return llvm::map_to_vector(own, [&](Value value) {
    b.store(b.toWord(value), exchange, id);
    synchronize();
    Value word = b.load(exchange, source);
    synchronize();
    return b.fromWord(word, getDataType(value));
  });
}

void WorkgroupTeam::forEachInChunk(Value count, int64_t size, bool canCopy,
                                   function_ref<void(ValueRange)> visit) {
  auto inTurn = [&] {
    b.createFor(id, count, b.index(workgroupSize), visit);
    return Values();
  };
  if (!canCopy) {
    inTurn();
    return;
  }
  b.createIf(b.lt(count, size), inTurn, [&] {
    Values positions;
    for (int64_t start = 0; start < size; start += workgroupSize)
      positions.push_back(b.add(id, start));
    visit(positions);
    return Values();
  });
}

void WorkgroupTeam::forEach(Value count, const Elements &body) {
  int64_t chunk = body.copies * workgroupSize;
  if (!body.isSmall)
    return b.createFor(id, count, b.index(workgroupSize),
                       [&](Value position) { body.get(position); });
  b.createFor(b.index(0), count, b.index(chunk), [&](Value first) {
    forEachInChunk(
        b.min(b.sub(count, first), chunk), chunk, /*canCopy=*/true,
        [&](ValueRange positions) { body.from(b, first).get(positions); });
  });
}

void WorkgroupTeam::stage(const Elements &elements, Value first, Value count,
                          int64_t size, ValueRange tile) {
  forEachInChunk(count, size, elements.isSmall, [&](ValueRange positions) {
    for (auto [position, element] :
         llvm::zip_equal(positions, elements.from(b, first).get(positions)))
      b.storeTuple(element, tile, pad(position));
  });
  synchronize();
}

Values WorkgroupTeam::reduceBlock(const Tree &tree, ValueRange tile,
                                  Value first, Value count, bool isPadded) {
  constexpr int64_t share = blockSize / laneCount;
  int64_t slotStep = tree.isHalving ? laneCount : 1;
  int64_t laneStep = tree.isHalving ? 1 : share;
  Value lane = b.bitAnd(id, laneCount - 1);
  Value start = b.mul(lane, laneStep);
  Value room = b.cast(count, DataType::I32);
  Value base = isPadded ? pad(b.add(first, start)) : b.add(first, start);
  auto getLeaf = [&](int64_t slot) {
    int64_t ahead = slot * slotStep;
    return b.loadTuple(tile, b.add(base, ahead + (isPadded ? ahead / 32 : 0)));
  };
  Values own = tree.reduce(share, getLeaf,
                           b.sub(room, b.cast(start, DataType::I32)), slotStep);
  return reduceLanes(tree, own, lane, room, laneStep);
}

void WorkgroupTeam::reduceBlocks(const Tree &tree, const Elements &elements,
                                 Value first, Value count, ValueRange results,
                                 Value offset) {
  constexpr int64_t blocks = 8, chunk = blocks * blockSize;
  Values tile = createTile(tree, chunk);
  Value block = b.quotient(id, laneCount);
  Value mine = b.mul(b.bitAnd(block, blocks - 1), blockSize);
  b.createFor(b.index(0), count, b.index(chunk), [&](Value start) {
    Value length = b.min(b.sub(count, start), chunk);
    stage(elements, b.add(first, start), length, chunk, tile);
    Values total = reduceBlock(tree, tile, mine,
                               b.min(b.sub(length, mine), blockSize), true);
    b.createIf(b.bitAnd(b.eq(b.bitAnd(id, laneCount - 1), 0),
                        b.lt(b.mul(block, blockSize), length)),
               [&] {
                 Value position = b.add(b.quotient(start, blockSize), block);
                 b.storeTuple(total, results, b.add(offset, position));
               });
    synchronize();
  });
}

/// An invocation scans 16 neighbours in registers. Each later level of the
/// network passes one total from invocation to invocation.
Values WorkgroupTeam::scanTile(const Tree &tree, const Elements &elements,
                               Value first, Value count,
                               function_ref<Values(ValueRange)> getCarry,
                               function_ref<void(Value, ValueRange)> consume) {
  constexpr int64_t share = scanTileSize / workgroupSize, warp = 32;
  Values tile = createTile(tree, scanTileSize);
  stage(elements, first, count, scanTileSize, tile);
  Value base = pad(b.mul(id, share));
  SmallVector<Values> prefixes;
  for (int64_t slot = 0; slot < share; ++slot)
    prefixes.push_back(b.loadTuple(tile, b.add(base, slot)));
  tree.scan(prefixes, [](ValueRange prefix) { return Values(prefix); });
  auto prepend = [&](Value isWanted, ValueRange left) {
    for (Values &prefix : prefixes)
      prefix = b.select(isWanted, tree.combine(left, prefix), prefix);
  };
  auto isUpper = [&](int64_t half) { return b.ne(b.bitAnd(id, half), 0); };
  for (int64_t half = 1; half < warp; half *= 2)
    prepend(isUpper(half), fetch(prefixes.back(), -2 * half, half - 1));

  // Every invocation works out the subtrees of whole warps for itself.
  Values totals = b.createLocal(tree.getTypes(), workgroupSize / warp, true);
  b.createIf(b.eq(b.bitAnd(id, warp - 1), warp - 1), [&] {
    b.storeTuple(prefixes.back(), totals, b.quotient(id, warp));
  });
  synchronize();
  auto getSubtree = [&](Value start, int64_t warps) {
    return tree.reduce(warps, [&](int64_t each) {
      return b.loadTuple(totals, b.add(start, each));
    });
  };
  for (int64_t warps = 1; warps * warp < workgroupSize; warps *= 2)
    prepend(isUpper(warps * warp),
            getSubtree(b.bitAnd(b.quotient(id, warp), -2 * warps), warps));

  // No registers are held while the carry is awaited.
  for (auto [slot, prefix] : llvm::enumerate(prefixes))
    b.storeTuple(prefix, tile, b.add(base, static_cast<int64_t>(slot)));
  Values carry = getCarry(getSubtree(b.index(0), workgroupSize / warp));
  auto getPrefix = [&](Value position) {
    Values own = b.loadTuple(tile, pad(position));
    return b.select(b.gt(first, 0), tree.combine(carry, own), own);
  };
  synchronize();
  forEachInChunk(count, scanTileSize, elements.isSmall,
                 [&](ValueRange positions) {
                   for (Value position : positions)
                     consume(b.add(first, position), getPrefix(position));
                 });
  Values last = getPrefix(b.index(scanTileSize - 1));
  synchronize();
  return last;
}

std::unique_ptr<Team>
vyre::createWorkgroupTeam(SchedBuilder &b, const Target &target, Value id) {
  return std::make_unique<WorkgroupTeam>(b, target, id);
}
