// A `blocked` scatter into few elements runs its blocks in parallel, each into
// a copy of the destinations. Then each element lists the blocks that had a
// term for it, and takes their tree. A `map` round the scatter, as over the
// columns of k-means' sums, adds its axes to the copies, so that lanes run
// along them.

#include "backends/schedule/Decompose.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

namespace {
class ScatterSplitter {
public:
  /// `whole` is the scatter, or a map whose body ends with it.
  ScatterSplitter(Operation *whole, ScatterOp scatter)
      : whole(whole), scatter(scatter), b(whole),
        types(getTupleTypes(scatter.getCombiner())) {
    if (whole != scatter)
      outer = getExtents(whole);
  }
  void run(const Target &target);

private:
  Value hoist(Value value, unsigned depth = 8);
  /// Runs `use` on a copy of the scatter, at some indices of the map.
  void withScatter(ValueRange indices, function_ref<void(ScatterOp)> use);
  MapOp sumBlocks();
  void sumBlocksPrivately(const Values &neutral, int64_t capacity,
                          int64_t batch);
  Value getPlace(ValueRange at, ValueRange position);
  void sumElements();

  Operation *whole;
  ScatterOp scatter;
  SchedBuilder b;
  SmallVector<Type> types;
  Values outer, sizes, sources;
  /// The copies, by block and then by element.
  Values sums;
  Value present, blocks, volume, count;
};
} // namespace

/// The same value from before `whole`, or null.
Value ScatterSplitter::hoist(Value value, unsigned depth) {
  if (!whole->isAncestor(value.getParentRegion()->getParentOp()))
    return value;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumRegions() != 0 || !isMemoryEffectFree(op))
    return nullptr;
  IRMapping operands;
  for (Value operand : op->getOperands()) {
    Value earlier = hoist(operand, depth - 1);
    if (!earlier)
      return nullptr;
    operands.map(operand, earlier);
  }
  return b.clone(*op, operands)->getResult(0);
}

void ScatterSplitter::withScatter(ValueRange indices,
                                  function_ref<void(ScatterOp)> use) {
  if (whole == scatter)
    return use(scatter);
  b.inlineRegion(whole->getRegion(0), indices);
  auto copy = cast<ScatterOp>(b.getInsertionBlock()->back());
  use(copy);
  copy.erase();
}

/// `at` is a block, and then the map's indices.
Value ScatterSplitter::getPlace(ValueRange at, ValueRange position) {
  return b.add(
      b.mul(at[0], volume),
      b.linearize(concat(position, at.drop_front()), concat(sizes, outer)));
}

MapOp ScatterSplitter::sumBlocks() {
  return b.createMap(concat(blocks, outer), [&](ValueRange at) {
    withScatter(at.drop_front(), [&](ScatterOp copy) {
      Value first = b.mul(at[0], accumulationBlockSize);
      Value end =
          b.min(b.add(first, accumulationBlockSize), b.getVolume(sources));
      b.createFor(first, end, {}, [&](Value source) {
        withTerm(b, copy, b.delinearize(source, sources),
                 [&](ValueRange position, ValueRange term) {
                   accumulate(b, copy, term, sums, present,
                              getPlace(at, position));
                 });
      });
    });
  });
}

/// Every source would wait for memory, and branch on what it finds. So the sums
/// start neutral in private memory, and a batch of sources is loaded before any
/// is added. A term that is out of bounds goes to a spare element.
void ScatterSplitter::sumBlocksPrivately(const Values &neutral,
                                         int64_t capacity, int64_t batch) {
  Value elements = b.getVolume(sizes), zero = b.index(0);
  b.createMap(concat(blocks, outer), [&](ValueRange at) {
    withScatter(at.drop_front(), [&](ScatterOp copy) {
      Values own = b.createLocal(types, capacity + 1);
      Value has = b.createLocal(b.getI1Type(), capacity + 1)[0];
      b.createFor(zero, elements, {}, [&](Value element) {
        b.storeTuple(neutral, own, element);
        b.store(b.boolean(false), has, element);
      });
      auto add = [&](Value first, int64_t count) {
        SmallVector<Values> indices;
        for (int64_t next = 0; next < count; ++next)
          indices.push_back(b.delinearize(b.add(first, next), sources));
        for (ValueRange yielded : inlineJammed(b, copy.getBody(), indices)) {
          ValueRange position = yielded.take_front(sizes.size());
          Value inBounds = isKept(b, copy, position);
          Value element = b.select(inBounds, b.linearize(position, sizes),
                                   b.index(capacity));
          b.storeTuple(
              getCombine(b, copy.getCombiner())(
                  b.loadTuple(own, element), yielded.drop_front(sizes.size())),
              own, element);
          b.store(b.boolean(true), has, element);
        }
      };
      Value first = b.mul(at[0], accumulationBlockSize);
      Value end =
          b.min(b.add(first, accumulationBlockSize), b.getVolume(sources));
      b.createFor(first, b.sub(end, batch - 1), b.index(batch),
                  [&](Value source) { add(source, batch); });
      b.createFor(b.max(b.bitAnd(end, -batch), first), end, {},
                  [&](Value source) { add(source, 1); });
      b.createFor(zero, elements, {}, [&](Value element) {
        Value place = getPlace(at, b.delinearize(element, sizes));
        b.storeTuple(b.loadTuple(own, element), sums, place);
        b.store(b.load(has, element), present, place);
      });
    });
  });
}

void ScatterSplitter::sumElements() {
  Values listed = b.createScratch(types, count);
  Values box = concat(sizes, outer);
  b.createMap(box.empty() ? Values{volume} : box, [&](ValueRange at) {
    at = at.take_front(box.size());
    Value element = b.linearize(at, box);
    Value list = b.mul(element, blocks);
    auto inBlock = [&](Value block) {
      return b.add(b.mul(block, volume), element);
    };
    Type index = b.getIndexType();
    SmallVector<Type> counts(2, b.getType(DataType::U32));
    auto fillCounter = [&](Operation *form) {
      b.fillRegion(form->getRegion(0), index, [&](ValueRange block) {
        return Values{
            b.cast(b.load(present, inBlock(block[0])), DataType::U32)};
      });
      b.fillRegion(form->getRegion(1), counts, [&](ValueRange both) {
        return Values{b.add(both[0], both[1])};
      });
    };
    auto counter = ReduceOp::create(b, counts[0], Order::Halving, blocks,
                                    b.constant(DataType::U32, 0));
    fillCounter(counter);
    Value length = b.cast(counter.getResult(0), DataType::Index);
    auto ranks = ScanOp::create(b, blocks);
    fillCounter(ranks);
    b.fillRegion(
        ranks.getConsumer(), {index, counts[0]}, [&](ValueRange ranked) {
          Value place = inBlock(ranked[0]);
          b.createIf(b.load(present, place), [&] {
            b.storeTuple(
                b.loadTuple(sums, place), listed,
                b.add(list, b.sub(b.cast(ranked[1], DataType::Index), 1)));
          });
          return Values();
        });

    b.createIf(b.gt(length, 0), [&] {
      withScatter(at.drop_front(sizes.size()), [&](ScatterOp copy) {
        ValueRange position = at.take_front(sizes.size());
        auto tree =
            ReduceOp::create(b, types, Order::Adjacent, length,
                             loadElements(b, copy.getDestinations(), position));
        b.fillRegion(tree.getBody(), index, [&](ValueRange rank) {
          return b.loadTuple(listed, b.add(list, rank[0]));
        });
        IRMapping mapping;
        copy.getCombiner().cloneInto(&tree.getCombiner(), mapping);
        storeElements(b, tree.getResults(), copy.getDestinations(), position);
      });
    });
  });
}

void ScatterSplitter::run(const Target &target) {
  SchedBuilder inside(scatter);
  sizes = getCommonSizes(inside, scatter.getDestinations());
  sources = scatter.getExtents();
  for (Value &size : llvm::concat<Value>(sizes, sources))
    if (size = hoist(size); !size)
      return;

  Value total = b.getVolume(sources);
  blocks = b.ceilDiv(total, accumulationBlockSize);
  volume = b.getVolume(concat(sizes, outer));
  count = b.getVolume({blocks, volume});
  // With many elements the copies would be quadratic.
  Value limit = b.max(b.getVolume(concat(total, outer)), 1 << 18);
  // That also lets 32 bits count the blocks.
  auto most = static_cast<int64_t>(
      std::min<uint64_t>(target.device.maxBufferBytes - 1, uint64_t{8} << 32));
  Value suits = b.bitAnd(b.lt(b.div(count, 16), limit), b.lt(count, most / 8));
  // With no block, `count` says nothing of how many elements there are.
  suits = b.bitAnd(suits, b.gt(blocks, 0));
  addVariant(whole, suits, [&] {
    b.setInsertionPoint(whole);
    sums = b.createScratch(types, count);
    present = AllocOp::create(b, BufferType::get(b.getI1Type(), 1), count);
    // A CPU's lanes share the branches of a map round the scatter.
    Values neutral = createNeutral(b, scatter.getCombiner());
    SmallVector<int64_t> capacities{512};
    if (target.isGpu)
      capacities = {64, 256};
    if ((!target.isGpu && !outer.empty()) || neutral.empty() ||
        getTupleBytes(types) > 16 || !isSmall(scatter.getBody(), 24))
      capacities.clear();
    Value elements = b.getVolume(sizes);
    MapOp general = sumBlocks();
    for (int64_t capacity : capacities) {
      b.setInsertionPoint(general);
      addVariant(general, b.lt(elements, capacity + 1), [&] {
        b.setInsertionPoint(general);
        sumBlocksPrivately(neutral, capacity, target.isGpu ? 16 : 2);
      });
    }
    b.setInsertionPoint(whole);
    sumElements();
  });
  markRare(whole);
}

void vyre::splitBlockedScatter(Operation *form, const Target &target) {
  Operation *last = form;
  if (auto map = dyn_cast<MapOp>(form)) {
    last = map.getBody().front().back().getPrevNode();
    // The rest of the body is run again for each block and each element.
    for (Operation *op = last ? last->getPrevNode() : nullptr; op;
         op = op->getPrevNode())
      if (!isMemoryEffectFree(op))
        return;
  }
  auto scatter = dyn_cast_or_null<ScatterOp>(last);
  if (scatter && scatter.getOrder() == Order::Blocked &&
      (last != form || !matchAtomics(scatter, target)))
    ScatterSplitter(form, scatter).run(target);
}
