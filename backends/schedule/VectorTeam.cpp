// A CPU's team is one thread. Whatever joins lanes works on 16 at a time, which
// LLVM splits into the registers that the target has.

#include "backends/schedule/Team.h"
#include "backends/schedule/TreeStack.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t blockSize = halvingBlockSize;

namespace {
class VectorTeam : public Team {
public:
  explicit VectorTeam(SchedBuilder &b) : Team(b) {}

  void synchronize(bool) override {}
  Value getMember() override { return b.index(0); }
  void once(function_ref<void()> body) override { body(); }
  void forEach(Value count, const Elements &body) override {
    b.createLanes(count, [&](Value position) { body.get(position); });
  }
  void inLanes(function_ref<void(Value)> body) override {
    b.createLanes(b.index(laneCount), body).setWidth(laneCount);
  }

  void reduceBlocks(const Tree &tree, const Elements &elements, Value first,
                    Value count, ValueRange results, Value offset) override;
  Values scanTile(const Tree &tree, const Elements &elements, Value first,
                  Value count, function_ref<Values(ValueRange)> getCarry,
                  function_ref<void(Value, ValueRange)> consume) override;

private:
  static constexpr int64_t vectorsInBlock = blockSize / laneCount;

  Values reduceTile(const Tree &tree, ValueRange tile, Value count) override {
    return reduceBlock(tree, Elements::in(b, tile, b.index(0)), b.index(0),
                       count);
  }
  Values fetch(ValueRange own, int64_t keep, int64_t flip) override {
    return b.permute(own, own, laneCount,
                     [&](int64_t lane) { return (lane & keep) ^ flip; });
  }

  /// `count` is null for a full block. Otherwise the elements after it are
  /// read too, and ignored.
  Values reduceBlock(const Tree &tree, const Elements &elements, Value first,
                     Value count);
  void stage(const Elements &elements, Value first, Value count,
             ValueRange tile);
  SmallVector<Values> scanBlock(const Tree &tree, ValueRange tile, Value lane);
};
} // namespace

void VectorTeam::stage(const Elements &elements, Value first, Value count,
                       ValueRange tile) {
  if (!elements.body) {
    b.createLanes(count, [&](Value position) {
      b.storeTuple(elements.getOne(b.add(first, position)), tile, position);
    });
    return;
  }
  // A row at a time, so that lanes neither divide nor gather.
  b.createWhile(
      b.index(0), [&](ValueRange done) { return b.lt(done[0], count); },
      [&](ValueRange done) {
        Values outer = b.delinearize(b.add(first, done[0]), elements.box);
        Value column = outer.pop_back_val();
        Value length =
            b.min(b.sub(count, done[0]), b.sub(elements.box.back(), column));
        b.createLanes(length, [&](Value lane) {
          b.storeTuple(b.inlineRegion(*elements.body,
                                      concat(outer, b.add(column, lane))),
                       tile, b.add(done[0], lane));
        });
        return Values{b.add(done[0], length)};
      });
}

Values VectorTeam::reduceBlock(const Tree &tree, const Elements &elements,
                               Value first, Value count) {
  Values result = b.createLocal(tree.getTypes(), laneCount);
  inLanes([&](Value lane) {
    // Memory is read in order, which is what a prefetcher expects.
    SmallVector<Values> vectors;
    for (int64_t start = 0; start < blockSize; start += laneCount)
      vectors.push_back(elements.getOne(b.add(b.add(first, start), lane)));
    auto getVector = [&](int64_t vector) { return vectors[vector]; };
    Value room = count ? b.cast(count, DataType::I32) : Value();
    auto getRoom = [&](int64_t span) {
      return count ? b.sub(room, b.mul(b.cast(lane, DataType::I32), span))
                   : Value();
    };
    // Two vectors of neighbouring subtrees become one, of subtrees twice as
    // large.
    auto pairUp = [&](auto &self, int64_t vector, int64_t span) -> Values {
      if (span == 1)
        return getVector(vector);
      Values low = self(self, vector, span / 2);
      Values high = self(self, vector + span / 2, span / 2);
      auto pick = [&](int64_t side) {
        return b.permute(low, high, laneCount,
                         [&](int64_t to) { return 2 * to + side; });
      };
      return tree.combineIf(
          count ? b.gt(getRoom(span), vector * laneCount + span / 2) : Value(),
          pick(0), pick(1));
    };
    Values own = tree.isHalving ? tree.reduce(vectorsInBlock, getVector,
                                              getRoom(1), laneCount)
                                : pairUp(pairUp, 0, vectorsInBlock);
    b.storeTuple(
        reduceLanes(tree, own, lane, room, tree.isHalving ? 1 : vectorsInBlock),
        result, lane);
  });
  return b.loadTuple(result, b.index(0));
}

void VectorTeam::reduceBlocks(const Tree &tree, const Elements &elements,
                              Value first, Value count, ValueRange results,
                              Value offset) {
  Values tile = b.createLocal(tree.getTypes(), blockSize);
  // Full blocks of a small body go straight from memory to registers.
  bool isDirect = elements.isSmall && !elements.body;
  Value direct = isDirect ? b.div(count, blockSize) : b.index(0);
  auto forBlocks = [&](Value from, Value to, function_ref<Values(Value)> get) {
    b.createFor(from, to, {}, [&](Value block) {
      b.storeTuple(get(b.mul(block, blockSize)), results, b.add(offset, block));
    });
  };
  if (isDirect)
    forBlocks(b.index(0), direct, [&](Value start) {
      return reduceBlock(tree, elements, b.add(first, start), nullptr);
    });
  forBlocks(direct, b.ceilDiv(count, blockSize), [&](Value start) {
    Value length = b.min(b.sub(count, start), blockSize);
    stage(elements, b.add(first, start), length, tile);
    return reduceTile(tree, tile, length);
  });
}

/// The prefixes within a block, a vector at a time.
SmallVector<Values> VectorTeam::scanBlock(const Tree &tree, ValueRange tile,
                                          Value lane) {
  SmallVector<Values> vectors;
  for (int64_t start = 0; start < blockSize; start += laneCount) {
    Values prefix = b.loadTuple(tile, b.add(lane, start));
    for (int64_t half = 1; half < laneCount; half *= 2)
      prefix = b.select(
          b.ne(b.bitAnd(lane, half), 0),
          tree.combine(fetch(prefix, -2 * half, half - 1), prefix), prefix);
    vectors.push_back(prefix);
  }
  tree.scan(vectors,
            [&](ValueRange prefix) { return fetch(prefix, 0, laneCount - 1); });
  return vectors;
}

/// The blocks before this one form a complete subtree for each set bit of its
/// number. `subtrees` holds those, and then the carry, as if for a higher bit.
Values VectorTeam::scanTile(const Tree &tree, const Elements &elements,
                            Value first, Value count,
                            function_ref<Values(ValueRange)> getCarry,
                            function_ref<void(Value, ValueRange)> consume) {
  constexpr int64_t levels = 4;
  static_assert(scanTileSize == blockSize << levels);
  size_t width = tree.getTypes().size();
  Values tile = b.createLocal(tree.getTypes(), blockSize);
  Values subtrees = b.createLocal(tree.getTypes(), levels + 2);
  b.storeTuple(getCarry({}), subtrees, b.index(levels + 1));
  Value carryBit = b.select(b.gt(first, 0), b.index(2 << levels), b.index(0));

  b.createFor(b.index(0), b.ceilDiv(count, blockSize), {}, [&](Value block) {
    Value start = b.add(first, b.mul(block, blockSize));
    Value length = b.min(b.sub(count, b.mul(block, blockSize)), blockSize);
    stage(elements, start, length, tile);
    inLanes([&](Value lane) {
      Values state{b.bitOr(block, carryBit)};
      for (const Values &vector : scanBlock(tree, tile, lane))
        llvm::append_range(state, vector);
      b.storeTuple(ValueRange(state).take_back(width), tile,
                   b.add(lane, blockSize - laneCount));
      state = b.createWhile(
          state, [&](ValueRange now) { return b.ne(now[0], 0); },
          [&](ValueRange now) {
            Values left = b.loadTuple(subtrees, b.apply(Opcode::Ctz, now[0]));
            Values next{b.bitAnd(now[0], b.sub(now[0], 1))};
            for (size_t at = 1; at < now.size(); at += width)
              llvm::append_range(next,
                                 tree.combine(left, now.slice(at, width)));
            return next;
          });
      // All lanes agree on these, so they are done once, as scalars.
      TreeStack(b, subtrees, b.index(0), getCombine(b, tree.combiner))
          .push(block, b.loadTuple(tile, b.index(blockSize - 1)));
      for (int64_t vector = 0; vector < vectorsInBlock; ++vector)
        b.storeTuple(ValueRange(state).slice(1 + vector * width, width), tile,
                     b.add(lane, vector * laneCount));
    });
    b.createLanes(length, [&](Value position) {
      consume(b.add(start, position), b.loadTuple(tile, position));
    });
  });
  return b.loadTuple(tile, b.index(blockSize - 1));
}

std::unique_ptr<Team> vyre::createVectorTeam(SchedBuilder &b) {
  return std::make_unique<VectorTeam>(b);
}
