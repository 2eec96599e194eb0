#include "backends/schedule/Decompose.h"

#include "backends/schedule/Bounds.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

namespace {
class ScatterLowering {
public:
  explicit ScatterLowering(ScatterOp scatter);

  /// The atomic that each destination's combiner is, if laws free the order.
  std::optional<SmallVector<Opcode>> matchAtomics(const Target &target);

  void runAtomically(ArrayRef<Opcode> atomics);
  void runSerially();
  void runBlocks();
  void runBlocksPerElement();

private:
  void runBlocksInParallel();
  void runBlocksInTurn();
  /// Combines the tree of `count` blocks, if there are any, into an element.
  void addTree(ValueRange position, TreeStack &stack, Value count);

  using Accept = function_ref<void(ValueRange position, ValueRange term)>;
  /// Evaluates a source, and calls `accept` if its position is in bounds.
  void withTerm(ValueRange source, Accept accept);
  void forEachSourceOf(Value block, Accept accept);
  /// Combines a term into `sums[offset]`, which `present[offset]` says has one.
  void accumulate(ValueRange term, ValueRange sums, Value present,
                  Value offset);
  /// Finishes one element; `getBlock` says where a block's result for it is.
  void finishElement(ValueRange position, ValueRange sums, Value present,
                     function_ref<Value(Value block)> getBlock);
  Values combine(ValueRange left, ValueRange right) {
    return getCombine(b, scatter.getCombiner())(left, right);
  }

  ScatterOp scatter;
  SchedBuilder b;
  ValueRange destinations;
  SmallVector<Type> types;
  /// The box of positions that every destination has.
  Values sizes;
  Value total, blocks;
};
} // namespace

ScatterLowering::ScatterLowering(ScatterOp scatter)
    : scatter(scatter), b(scatter), destinations(scatter.getDestinations()),
      types(getTupleTypes(scatter.getCombiner())),
      sizes(getSizes(b, destinations[0])),
      total(b.getVolume(scatter.getExtents())),
      blocks(b.ceilDiv(total, accumulationBlockSize)) {
  for (Value other : destinations.drop_front())
    for (auto [axis, size] : llvm::enumerate(sizes))
      size = b.min(size, getSize(b, other, axis));
}

void ScatterLowering::withTerm(ValueRange source, Accept accept) {
  Values yielded = b.inlineRegion(scatter.getBody(), source);
  ValueRange position = ValueRange(yielded).take_front(sizes.size());
  Value inBounds = b.boolean(true);
  for (Value destination : destinations)
    inBounds = b.bitAnd(inBounds, isInBounds(b, destination, position));
  b.createIf(inBounds, [&] {
    accept(position, ValueRange(yielded).drop_front(sizes.size()));
  });
}

std::optional<SmallVector<Opcode>>
ScatterLowering::matchAtomics(const Target &target) {
  std::optional<SmallVector<Opcode>> updates =
      matchScalarOps(scatter.getCombiner());
  if (!updates || !isOrderFree(scatter.getCombiner()))
    return std::nullopt;
  SmallVector<Opcode> atomics;
  for (auto [update, element] : llvm::zip_equal(*updates, types)) {
    DataType type = getDataType(element);
    if (getBitWidth(type) == 64 && !target.device.hasAtomics64)
      return std::nullopt;
    const OpInfo *atomic =
        llvm::find_if(getRegistry(), [&](const OpInfo &each) {
          return getAtomicUpdate(each.opcode) == update &&
                 each.category == Category::A && each.supports(type);
        });
    if (atomic == getRegistry().end())
      return std::nullopt;
    atomics.push_back(atomic->opcode);
  }
  return atomics;
}

void ScatterLowering::runAtomically(ArrayRef<Opcode> atomics) {
  b.createMap(scatter.getExtents(), [&](ValueRange source) {
    withTerm(source, [&](ValueRange position, ValueRange term) {
      for (auto [atomic, buffer, value] :
           llvm::zip_equal(atomics, destinations, term))
        b.atomic(atomic, buffer, value, position);
    });
  });
}

void ScatterLowering::runSerially() {
  b.createLoopNest(
      scatter.getExtents(), {}, [&](ValueRange source, ValueRange) {
        withTerm(source, [&](ValueRange position, ValueRange term) {
          storeElements(b,
                        combine(loadElements(b, destinations, position), term),
                        destinations, position);
        });
        return Values();
      });
}

void ScatterLowering::forEachSourceOf(Value block, Accept accept) {
  Value first = b.mul(block, accumulationBlockSize);
  Value end = b.add(first, b.min(b.sub(total, first), accumulationBlockSize));
  b.createFor(first, end, {}, [&](Value source) {
    withTerm(b.delinearize(source, scatter.getExtents()), accept);
  });
}

void ScatterLowering::accumulate(ValueRange term, ValueRange sums,
                                 Value present, Value offset) {
  Values sum = b.createIfOr(
      b.load(present, offset),
      [&] { return combine(b.loadTuple(sums, offset), term); }, term);
  b.storeTuple(sum, sums, offset);
  b.store(b.boolean(true), present, offset);
}

void ScatterLowering::finishElement(ValueRange position, ValueRange sums,
                                    Value present,
                                    function_ref<Value(Value)> getBlock) {
  auto combineTuples = getCombine(b, scatter.getCombiner());
  TreeStack stack(b, types, combineTuples);
  Value count = b.createFor(
      b.index(0), blocks, {}, b.index(0), [&](Value block, ValueRange seen) {
        Value offset = getBlock(block);
        return b.createIfOr(
            b.load(present, offset),
            [&] {
              stack.push(seen[0], b.loadTuple(sums, offset));
              return Values{b.add(seen[0], 1)};
            },
            seen);
      })[0];
  addTree(position, stack, count);
}

void ScatterLowering::addTree(ValueRange position, TreeStack &stack,
                              Value count) {
  b.createIf(b.gt(count, 0), [&] {
    Values old = loadElements(b, destinations, position);
    storeElements(b, combine(old, stack.fold(count)), destinations, position);
  });
}

/// Each block accumulates into a copy of the destinations of its own.
void ScatterLowering::runBlocksInParallel() {
  Value volume = b.getVolume(sizes);
  Value count = b.getVolume({blocks, volume});
  Values sums = b.createScratch(types, count);
  Value present = AllocOp::create(b, BufferType::get(b.getI1Type(), 1), count);
  auto getOffset = [&](Value block, ValueRange position) {
    return b.add(b.mul(block, volume), b.linearize(position, sizes));
  };

  b.createMap(blocks, [&](ValueRange block) {
    forEachSourceOf(block[0], [&](ValueRange position, ValueRange term) {
      accumulate(term, sums, present, getOffset(block[0], position));
    });
  });
  b.createMap(volume, [&](ValueRange element) {
    Values position = b.delinearize(element[0], sizes);
    finishElement(position, sums, present,
                  [&](Value block) { return getOffset(block, position); });
  });
}

/// One invocation takes the blocks in turn. It lists the elements that a block
/// touches, and pushes their sums onto a stack that each element has.
void ScatterLowering::runBlocksInTurn() {
  auto combineTuples = getCombine(b, scatter.getCombiner());
  Value zero = b.index(0);
  Value volume = b.getVolume(sizes);
  Value levels = b.sub(b.index(64), b.apply(Opcode::Clz, blocks));
  Values slots = b.createScratch(types, b.getVolume({volume, levels}));
  Values sums = b.createScratch(types, volume);
  Value present = AllocOp::create(b, BufferType::get(b.getI1Type(), 1), volume);
  Value counts =
      AllocOp::create(b, BufferType::get(b.getIndexType(), 1), volume);
  // Element 0 is the length of the list after it.
  Value touched =
      b.createScratch(b.getIndexType(), b.index(accumulationBlockSize + 2))[0];
  auto getStack = [&](Value element) {
    return TreeStack(b, slots, b.mul(element, levels), combineTuples);
  };

  b.createFor(zero, blocks, {}, [&](Value block) {
    b.store(zero, touched, zero);
    forEachSourceOf(block, [&](ValueRange position, ValueRange term) {
      Value element = b.linearize(position, sizes);
      Value length = b.load(touched, zero);
      Value longer = b.add(length, 1);
      b.store(element, touched, longer);
      b.store(b.select(b.load(present, element), length, longer), touched,
              zero);
      accumulate(term, sums, present, element);
    });
    b.createFor(zero, b.load(touched, zero), {}, [&](Value entry) {
      Value element = b.load(touched, b.add(entry, 1));
      Value count = b.load(counts, element);
      getStack(element).push(count, b.loadTuple(sums, element));
      b.store(b.add(count, 1), counts, element);
      b.store(b.boolean(false), present, element);
    });
  });
  b.createMap(volume, [&](ValueRange element) {
    TreeStack stack = getStack(element[0]);
    addTree(b.delinearize(element[0], sizes), stack,
            b.load(counts, element[0]));
  });
}

/// A copy for each block suits few destinations, and is quadratic with many.
void ScatterLowering::runBlocks() {
  Value copies = b.getVolume({blocks, b.getVolume(sizes)});
  b.createIf(
      b.gt(b.div(copies, 16), b.max(total, 1 << 18)),
      [&] {
        runBlocksInTurn();
        return Values();
      },
      [&] {
        runBlocksInParallel();
        return Values();
      });
}

/// A kernel cannot allocate by size, so each element rereads every source. With
/// no element the sources are still read once, since they may fail a check.
void ScatterLowering::runBlocksPerElement() {
  Values sums = b.createLocal(types, 1);
  Value present = b.createLocal(b.getI1Type(), 1)[0];
  Value zero = b.index(0);
  b.createFor(zero, b.max(b.getVolume(sizes), 1), {}, [&](Value element) {
    finishElement(
        b.delinearize(element, sizes), sums, present, [&](Value block) {
          b.store(b.boolean(false), present, zero);
          forEachSourceOf(block, [&](ValueRange position, ValueRange term) {
            b.createIf(b.eq(b.linearize(position, sizes), element),
                       [&] { accumulate(term, sums, present, zero); });
          });
          return zero;
        });
  });
}

void vyre::decomposeScatter(ScatterOp scatter, const Target &target) {
  ScatterLowering lowering(scatter);
  bool outermost = isOutermost(scatter);
  std::optional<SmallVector<Opcode>> atomics = lowering.matchAtomics(target);
  if (atomics && outermost) {
    lowering.runAtomically(*atomics);
  } else if (atomics || scatter.getOrder() == Order::Sequential) {
    if (outermost)
      emitRemark(scatter.getLoc(), "this 'scatter' runs serially, since any "
                                   "two sources may name one element");
    lowering.runSerially();
  } else if (outermost) {
    lowering.runBlocks();
  } else {
    lowering.runBlocksPerElement();
  }
  scatter.erase();
}
