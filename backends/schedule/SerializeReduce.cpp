// A reduction inside another form runs on one invocation, with private memory
// that grows only with the logarithm of its length.

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

using GetElement = function_ref<Values(Value)>;

static Values reduceAdjacent(SchedBuilder &b, Region &combiner, Value total,
                             GetElement getElement) {
  auto combine = getCombine(b, combiner);
  TreeStack stack(b, getTupleTypes(combiner), combine);
  b.createFor(b.index(0), total, {}, [&](Value position) {
    stack.push(position, getElement(position));
  });
  return stack.fold(total);
}

/// Reverses the bits of each byte.
static Value reverseDigits(SchedBuilder &b, Value x) {
  for (auto [distance, mask] :
       {std::pair<int64_t, int64_t>{1, 0x5555555555555555},
        {2, 0x3333333333333333},
        {4, 0x0F0F0F0F0F0F0F0F}})
    x = b.bitOr(b.shl(b.bitAnd(x, mask), distance),
                b.bitAnd(b.shr(x, distance), mask));
  return x;
}

/// `halving` joins positions that differ in bit 7, then bit 6, ... bit 0, then
/// bit 15, and so on. So its leaves, from left to right, are the positions in
/// order of `reverseDigits`. This walks the leaves in that order with a binary
/// counter. A subtree exists if its leftmost leaf does; a missing one is always
/// a right child, and is stepped over whole.
static Values reduceHalving(SchedBuilder &b, Region &combiner, Value total,
                            GetElement getElement) {
  auto combine = getCombine(b, combiner);
  Values slots = b.createLocal(getTupleTypes(combiner), 64);
  auto exists = [&](Value leaf) {
    return b.isWithin(reverseDigits(b, leaf), total);
  };
  // Whole bytes, enough for the last position.
  Value bits = b.sub(b.index(64), b.apply(Opcode::Clz, b.sub(total, 1)));
  Value height = b.bitAnd(b.add(bits, 7), ~int64_t{7});
  auto getBit = [&](Value level) { return b.shl(b.index(1), level); };

  // The state is (next leaf, level of the last finished subtree, that subtree).
  Values state = b.createWhile(
      concat({b.index(0), b.index(-1)}, b.getZeros(getTupleTypes(combiner))),
      [&](ValueRange now) { return b.lt(now[1], height); },
      [&](ValueRange now) {
        Value leaf = now[0];
        Values element = getElement(reverseDigits(b, leaf));
        auto isRight = [&](Value level) {
          return b.ne(b.bitAnd(leaf, getBit(level)), 0);
        };
        auto getSibling = [&](Value level) {
          return b.shl(b.bitOr(b.shr(leaf, level), 1), level);
        };

        // Climb until this is a left child whose sibling is still to come.
        Values top = b.createWhile(
            concat(b.index(0), element),
            [&](ValueRange at) {
              Value alone = b.apply(Opcode::Not, exists(getSibling(at[0])));
              return b.bitAnd(b.lt(at[0], height),
                              b.bitOr(isRight(at[0]), alone));
            },
            [&](ValueRange at) {
              ValueRange subtree = at.drop_front();
              auto join = [&] {
                return combine(b.loadTuple(slots, at[0]), subtree);
              };
              return concat(b.add(at[0], 1),
                            b.createIfOr(isRight(at[0]), join, subtree));
            });
        b.storeTuple(ValueRange(top).drop_front(), slots, b.min(top[0], 63));
        return concat(getSibling(top[0]), top);
      });
  return ValueRange(state).drop_front(2);
}

Values vyre::reduceInTurn(SchedBuilder &b, Region &combiner, bool isHalving,
                          Value count, GetElement getElement) {
  return (isHalving ? reduceHalving : reduceAdjacent)(b, combiner, count,
                                                      getElement);
}

/// The same tree, with each block in an array. That reads the elements in
/// order, and takes far fewer steps.
static Values reduceHalvingInBlocks(SchedBuilder &b, Region &combiner,
                                    Value total, GetElement getElement) {
  Values tile = b.createLocal(getTupleTypes(combiner), halvingBlockSize);
  Value zero = b.index(0);
  auto halve = [&](ValueRange length) {
    Value half =
        b.shl(b.index(1),
              b.sub(b.index(63), b.apply(Opcode::Clz, b.sub(length[0], 1))));
    b.createFor(zero, b.sub(length[0], half), {}, [&](Value left) {
      b.storeTuple(
          getCombine(b, combiner)(b.loadTuple(tile, left),
                                  b.loadTuple(tile, b.add(left, half))),
          tile, left);
    });
    return Values{half};
  };
  auto getBlock = [&](Value block) {
    Value first = b.mul(block, halvingBlockSize);
    Value length = b.min(b.sub(total, first), halvingBlockSize);
    b.createFor(zero, length, {}, [&](Value at) {
      b.storeTuple(getElement(b.add(first, at)), tile, at);
    });
    b.createWhile(
        length, [&](ValueRange now) { return b.gt(now[0], 1); }, halve);
    return b.loadTuple(tile, zero);
  };
  return reduceHalving(b, combiner, b.ceilDiv(total, halvingBlockSize),
                       getBlock);
}

/// Private memory is scarce, and a nest would need an array at each level. But
/// a CPU's team has one copy for all its lanes, and much to gain from order.
static bool hasRoomForBlock(ReduceOp reduce) {
  return getTupleBytes(reduce.getResultTypes()) <= 16 &&
         (!hasLoop(reduce.getBody()) ||
          hasOp(reduce, llvm::IsaPred<sched::LanesOp>));
}

void vyre::serializeReduce(ReduceOp reduce) {
  SchedBuilder b(reduce);
  Region &combiner = reduce.getCombiner();
  auto combine = getCombine(b, combiner);
  if (isOrderFree(combiner))
    return replaceOp(
        reduce,
        b.createLoopNest(reduce.getExtents(), reduce.getInits(),
                         [&](ValueRange indices, ValueRange left) {
                           return combine(
                               left, b.inlineRegion(reduce.getBody(), indices));
                         }));

  Value total = b.getVolume(reduce.getExtents());
  auto getElement = [&](Value position) {
    return b.inlineRegion(reduce.getBody(),
                          b.delinearize(position, reduce.getExtents()));
  };
  bool isHalving = reduce.getOrder() == Order::Halving;
  auto run = [&] {
    return combine(
        reduce.getInits(),
        isHalving && hasRoomForBlock(reduce)
            ? reduceHalvingInBlocks(b, combiner, total, getElement)
            : reduceInTurn(b, combiner, isHalving, total, getElement));
  };
  replaceOp(reduce, b.createIfOr(b.gt(total, 0), run, reduce.getInits()));
}
