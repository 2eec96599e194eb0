// A `blocked` contraction is for long sums into few outputs, and its blocks are
// the parallelism that the outputs lack. So a `map` round one becomes a `map`
// over blocks and outputs, which is a batch of matrix products if the original
// was one, and then a tree over the blocks' slabs of results.

#include "backends/schedule/Decompose.h"
#include "backends/schedule/Product.h"
#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

/// Leaves the `adjacent` tree of `count` slabs in the first, four levels at a
/// time.
static void reduceSlabs(const Tree &tree, ValueRange slabs, Value count,
                        Value volume) {
  constexpr int64_t radix = 16;
  SchedBuilder &b = tree.b;
  b.createWhile(
      {count, volume}, [&](ValueRange level) { return b.gt(level[0], 1); },
      [&](ValueRange level) {
        Value left = level[0], pitch = level[1];
        Value groups = b.ceilDiv(left, radix);
        b.createMap({groups, volume}, [&](ValueRange at) {
          Value first = b.mul(at[0], radix);
          auto getPlace = [&](int64_t slab) {
            return b.add(
                b.mul(b.min(b.add(first, slab), b.sub(left, 1)), pitch), at[1]);
          };
          auto getLeaf = [&](int64_t slab) {
            return b.loadTuple(slabs, getPlace(slab));
          };
          b.storeTuple(tree.reduce(radix, getLeaf, b.sub(left, first)), slabs,
                       getPlace(0));
        });
        return Values{groups, b.mul(pitch, radix)};
      });
}

/// The one blocked contraction of a map, if nothing is written before it.
static ContractOp findContraction(MapOp map) {
  for (Operation &op : map.getBody().front()) {
    if (!onlyReads(&op) || hasOp(&op, llvm::IsaPred<WhileOp>))
      return nullptr;
    auto contract = dyn_cast<ContractOp>(op);
    if (contract && contract.getOrder() == Order::Blocked)
      return contract;
  }
  return nullptr;
}

static bool canSplit(MapOp map) {
  ContractOp contract = findContraction(map);
  return contract && getNeutralSums(contract) &&
         map.getExtents().size() < maxRank &&
         llvm::none_of(
             contract.getExtents(),
             [&](Value extent) {
               return extent.getParentRegion() == &map.getBody();
             });
}

void vyre::splitBlockedContraction(MapOp map, const Target &target) {
  if (!canSplit(map))
    return fillOutTriangle(map, canSplit, [&](MapOp whole) {
      splitBlockedContraction(whole, target);
    });
  ContractOp contract = findContraction(map);

  SchedBuilder b(map);
  TypeRange types = contract.getResultTypes();
  Value total = b.getVolume(contract.getExtents());
  Value blocks = b.ceilDiv(total, accumulationBlockSize);
  Value volume = b.getVolume(map.getExtents());
  Value count = b.getVolume({blocks, volume});
  auto most = static_cast<int64_t>(
      std::min<uint64_t>(target.device.maxBufferBytes - 1, 1 << 30));
  Value fits =
      b.bitAnd(b.gt(count, 0), b.lt(count, most / getTupleBytes(types)));

  // Neutral sums exist only for one op in each position, which is all that this
  // combiner needs to be.
  Region combiner;
  SmallVector<Type> pair(types);
  llvm::append_range(pair, types);
  b.fillRegion(combiner, pair, [&](ValueRange both) {
    return combineSums(b, contract, both.take_front(types.size()),
                       both.drop_front(types.size()));
  });
  Tree tree{b, combiner, /*isHalving=*/false};

  // Copies the map's body, with the contraction replaced.
  auto copyBody = [&](ValueRange indices, bool hasEpilogue,
                      function_ref<Values(ContractOp)> replace) {
    IRMapping mapping;
    mapping.map(map.getBody().getArguments(), indices);
    for (Operation &op : map.getBody().front().without_terminator()) {
      Operation *copy = b.clone(op, mapping);
      if (&op != contract)
        continue;
      mapping.map(op.getResults(), replace(cast<ContractOp>(copy)));
      copy->erase();
      if (!hasEpilogue)
        return;
    }
  };
  addVariant(map, fits, [&] {
    b.setInsertionPoint(map);
    Values slabs = b.createScratch(types, count);
    b.createMap(concat(blocks, map.getExtents()), [&](ValueRange indices) {
      ValueRange output = indices.drop_front();
      copyBody(output, false, [&](ContractOp copy) {
        Values sums = sumBlock(b, copy, indices[0]);
        b.storeTuple(sums, slabs,
                     b.add(b.mul(indices[0], volume),
                           b.linearize(output, map.getExtents())));
        return sums;
      });
    });
    reduceSlabs(tree, slabs, blocks, volume);
    b.createMap(map.getExtents(), [&](ValueRange output) {
      copyBody(output, true, [&](ContractOp copy) {
        return tree.combine(
            copy.getInits(),
            b.loadTuple(slabs, b.linearize(output, map.getExtents())));
      });
    });
  });
  markRare(map);
}
