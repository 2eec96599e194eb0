#include "backends/schedule/Decompose.h"

#include "backends/schedule/Bounds.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

namespace {
class ScatterLowering {
public:
  explicit ScatterLowering(ScatterOp scatter);

  void runAtomically(ArrayRef<Opcode> atomics);
  void runSerially();
  void runBlocksFromHost();
  void runBlocksPerElement();

private:
  void runBlocksInTurn();
  /// Combines the tree of `count` blocks, if there are any, into an element.
  void addTree(ValueRange position, TreeStack &stack, Value count);

  void forEachSourceOf(Value block, AcceptTerm accept);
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
      sizes(getCommonSizes(b, destinations)),
      total(b.getVolume(scatter.getExtents())),
      blocks(b.ceilDiv(total, accumulationBlockSize)) {}

Values vyre::getCommonSizes(SchedBuilder &b, ValueRange buffers) {
  Values sizes = getSizes(b, buffers[0]);
  for (Value other : buffers.drop_front())
    for (auto [axis, size] : llvm::enumerate(sizes))
      size = b.min(size, getSize(b, other, axis));
  return sizes;
}

Value vyre::isKept(SchedBuilder &b, ScatterOp scatter, ValueRange position) {
  Value inBounds = b.boolean(true);
  for (Value destination : scatter.getDestinations())
    inBounds = b.bitAnd(inBounds, isInBounds(b, destination, position));
  return inBounds;
}

void vyre::withTerm(SchedBuilder &b, ScatterOp scatter, ValueRange source,
                    AcceptTerm accept) {
  Values yielded = b.inlineRegion(scatter.getBody(), source);
  unsigned rank = getRank(scatter.getDestinations()[0]);
  ValueRange position = ValueRange(yielded).take_front(rank);
  b.createIf(isKept(b, scatter, position),
             [&] { accept(position, ValueRange(yielded).drop_front(rank)); });
}

void vyre::accumulate(SchedBuilder &b, ScatterOp scatter, ValueRange term,
                      ValueRange sums, Value present, Value offset) {
  Value hasSum = b.load(present, offset);
  Values old = b.loadTuple(sums, offset);
  Values sum = b.createIfOr(
      hasSum, [&] { return getCombine(b, scatter.getCombiner())(old, term); },
      term);
  b.storeTuple(sum, sums, offset);
  b.store(b.boolean(true), present, offset);
}

std::optional<SmallVector<Opcode>> vyre::matchAtomics(ScatterOp scatter,
                                                      const Target &target) {
  std::optional<SmallVector<Opcode>> updates =
      matchScalarOps(scatter.getCombiner());
  if (!updates || !isOrderFree(scatter.getCombiner()))
    return std::nullopt;
  SmallVector<Opcode> atomics;
  for (auto [update, buffer] :
       llvm::zip_equal(*updates, scatter.getDestinations())) {
    DataType type = getDataType(buffer);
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
    withTerm(b, scatter, source, [&](ValueRange position, ValueRange term) {
      for (auto [atomic, buffer, value] :
           llvm::zip_equal(atomics, destinations, term))
        b.atomic(atomic, buffer, value, position);
    });
  });
}

void ScatterLowering::runSerially() {
  b.createLoopNest(
      scatter.getExtents(), {}, [&](ValueRange source, ValueRange) {
        withTerm(b, scatter, source, [&](ValueRange position, ValueRange term) {
          storeElements(b,
                        combine(loadElements(b, destinations, position), term),
                        destinations, position);
        });
        return Values();
      });
}

void ScatterLowering::forEachSourceOf(Value block, AcceptTerm accept) {
  Value first = b.mul(block, accumulationBlockSize);
  Value end = b.add(first, b.min(b.sub(total, first), accumulationBlockSize));
  b.createFor(first, end, {}, [&](Value source) {
    withTerm(b, scatter, b.delinearize(source, scatter.getExtents()), accept);
  });
}

void ScatterLowering::addTree(ValueRange position, TreeStack &stack,
                              Value count) {
  b.createIf(b.gt(count, 0), [&] {
    Values old = loadElements(b, destinations, position);
    storeElements(b, combine(old, stack.fold(count)), destinations, position);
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
      accumulate(b, scatter, term, sums, present, element);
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

/// Whether `x` comes before `y` in row-major order.
static Value precedes(SchedBuilder &b, ValueRange x, ValueRange y) {
  Value result = b.boolean(false);
  for (auto [left, right] : llvm::reverse(llvm::zip_equal(x, y)))
    result = b.select(b.eq(left, right), result, b.lt(left, right));
  return result;
}

/// A kernel cannot allocate by size, so each element that has a term rereads
/// every source. That pass also finds the next such element, since a view may
/// have far too many to visit, or to number.
void ScatterLowering::runBlocksPerElement() {
  // A cursor is a stage and a position. The first pass is for no element.
  enum Stage : int64_t { Start, AtElement, End };
  Value zero = b.index(0);
  auto getCursor = [&](Stage stage) {
    return concat(b.index(stage), Values(sizes.size(), zero));
  };
  Values sums = b.createLocal(types, 1);
  Value present = b.createLocal(b.getI1Type(), 1)[0];
  Values next =
      b.createLocal(SmallVector<Type>(sizes.size() + 1, b.getIndexType()), 1);

  auto visit = [&](ValueRange cursor, ValueRange position, ValueRange term) {
    Values own = concat(b.index(AtElement), position);
    Values least = b.loadTuple(next, zero);
    Value isLater = precedes(b, cursor, own);
    b.storeTuple(
        b.select(b.bitAnd(isLater, precedes(b, own, least)), own, least), next,
        zero);
    Value isElsewhere = b.bitOr(isLater, precedes(b, own, cursor));
    b.createIf(b.apply(Opcode::Not, isElsewhere),
               [&] { accumulate(b, scatter, term, sums, present, zero); });
  };
  auto runPass = [&](ValueRange cursor) {
    auto combineTuples = getCombine(b, scatter.getCombiner());
    TreeStack stack(b, types, combineTuples);
    b.storeTuple(getCursor(End), next, zero);
    Values count =
        b.createFor(zero, blocks, {}, zero, [&](Value block, ValueRange seen) {
          b.store(b.boolean(false), present, zero);
          forEachSourceOf(block, [&](ValueRange position, ValueRange term) {
            visit(cursor, position, term);
          });
          auto push = [&] {
            stack.push(seen[0], b.loadTuple(sums, zero));
            return Values{b.add(seen[0], 1)};
          };
          return b.createIfOr(b.load(present, zero), push, seen);
        });
    addTree(cursor.drop_front(), stack, count[0]);
    return b.loadTuple(next, zero);
  };
  b.createWhile(
      getCursor(Start),
      [&](ValueRange cursor) { return b.lt(cursor[0], b.index(End)); },
      runPass);
}

/// Room for each element is a waste if there are far more of them than it takes
/// steps to reread the sources.
void ScatterLowering::runBlocksFromHost() {
  constexpr int64_t elementsPerStep = 1024;
  Value steps = b.getVolume({total, total});
  b.createIf(
      b.lt(steps, b.ceilDiv(b.getVolume(sizes), elementsPerStep)),
      [&] {
        markRare(b.createMap(b.index(1),
                             [&](ValueRange) { runBlocksPerElement(); }));
        return Values();
      },
      [&] {
        runBlocksInTurn();
        return Values();
      });
}

void vyre::decomposeScatter(ScatterOp scatter, const Target &target) {
  ScatterLowering lowering(scatter);
  bool outermost = isOutermost(scatter);
  std::optional<SmallVector<Opcode>> atomics = matchAtomics(scatter, target);
  if (atomics && outermost) {
    lowering.runAtomically(*atomics);
  } else if (atomics || scatter.getOrder() == Order::Sequential) {
    if (outermost)
      emitRemark(scatter.getLoc(), "this 'scatter' runs serially, since any "
                                   "two sources may name one element");
    lowering.runSerially();
  } else if (outermost) {
    lowering.runBlocksFromHost();
  } else {
    lowering.runBlocksPerElement();
  }
  scatter.erase();
}
