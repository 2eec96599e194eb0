// A reduction inside another form runs on one invocation, with private memory
// that grows only with the logarithm of its length.

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

static Values reduceAdjacent(SchedBuilder &b, ReduceOp reduce,
                             Combine combine) {
  TreeStack stack(b, reduce.getResultTypes(), combine);
  Values count = b.createLoopNest(
      reduce.getExtents(), b.index(0),
      [&](ValueRange indices, ValueRange seen) {
        stack.push(seen[0], b.inlineRegion(reduce.getBody(), indices));
        return Values{b.add(seen[0], 1)};
      });
  return stack.fold(count[0]);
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
static Values reduceHalving(SchedBuilder &b, ReduceOp reduce, Value total,
                            Combine combine) {
  Values slots = b.createLocal(reduce.getResultTypes(), 64);
  auto exists = [&](Value leaf) {
    return b.isWithin(reverseDigits(b, leaf), total);
  };
  // Whole bytes, enough for the last position.
  Value bits = b.sub(b.index(64), b.apply(Opcode::Clz, b.sub(total, 1)));
  Value height = b.bitAnd(b.add(bits, 7), ~int64_t{7});
  auto getBit = [&](Value level) { return b.shl(b.index(1), level); };

  // The state is (next leaf, level of the last finished subtree, that subtree).
  Values state = b.createWhile(
      concat({b.index(0), b.index(-1)}, reduce.getInits()),
      [&](ValueRange now) { return b.lt(now[1], height); },
      [&](ValueRange now) {
        Value leaf = now[0];
        Values element = b.inlineRegion(
            reduce.getBody(),
            b.delinearize(reverseDigits(b, leaf), reduce.getExtents()));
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

void vyre::serializeReduce(ReduceOp reduce) {
  SchedBuilder b(reduce);
  auto combine = getCombine(b, reduce.getCombiner());
  Value total = b.getVolume(reduce.getExtents());
  auto run = [&] {
    return combine(reduce.getInits(),
                   reduce.getOrder() == Order::Halving
                       ? reduceHalving(b, reduce, total, combine)
                       : reduceAdjacent(b, reduce, combine));
  };
  replaceOp(reduce, b.createIfOr(b.gt(total, 0), run, reduce.getInits()));
}
