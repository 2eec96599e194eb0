// The prefix of element i of a tile is an `adjacent` tree of i + 1 elements.
// That is one complete subtree for each set bit of i + 1, combined from the
// smallest (the rightmost) to the largest.

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t tileLevels = 12;
static_assert(scanTileSize == 1 << tileLevels);

/// One pass, with the current tile's subtrees on a stack.
static void scanSerially(ScanOp scan) {
  SchedBuilder b(scan);
  auto combine = getCombine(b, scan.getCombiner());
  SmallVector<Type> types = getTupleTypes(scan.getCombiner());
  TreeStack stack(b, types, combine, tileLevels + 1);

  Values inits = concat(b.index(0), b.getZeros(types));
  b.createLoopNest(
      scan.getExtents(), inits, [&](ValueRange indices, ValueRange state) {
        Value position = state[0];
        ValueRange carry = state.drop_front();
        Value before = b.bitAnd(position, scanTileSize - 1);
        stack.push(before, b.inlineRegion(scan.getBody(), indices));
        Values local = stack.fold(b.add(before, 1));
        Values prefix = b.createIfOr(
            b.gt(position, scanTileSize - 1),
            [&] { return combine(carry, local); }, local);
        b.inlineRegion(scan.getConsumer(), concat(indices, prefix));

        Value endsTile = b.eq(before, scanTileSize - 1);
        Values next{b.add(position, 1)};
        for (auto [last, kept] : llvm::zip_equal(prefix, carry))
          next.push_back(b.select(endsTile, last, kept));
        return next;
      });
}

/// Brent and Kung's up-sweep, in place: afterwards element i holds the largest
/// complete subtree that ends at it. Each map does four of the twelve levels.
static void buildSubtrees(SchedBuilder &b, Combine combine, ValueRange tree,
                          Value total) {
  constexpr int64_t levelsPerMap = 4;
  constexpr int64_t run = 1 << levelsPerMap;
  Value passes = b.index(tileLevels / levelsPerMap);
  b.createFor(
      b.index(0), passes, {}, b.index(1), [&](Value, ValueRange carried) {
        Value unit = carried[0];
        b.createMap(b.ceilDiv(total, b.mul(unit, run)), [&](ValueRange group) {
          Value base = b.sub(b.mul(group[0], b.mul(unit, run)), 1);
          b.createFor(b.index(0), b.index(levelsPerMap), {}, [&](Value step) {
            Value half = b.shl(unit, step);
            Value span = b.mul(half, 2);
            Value end = b.min(b.add(b.add(base, b.mul(unit, run)), 1), total);
            b.createFor(b.add(base, span), end, span, [&](Value right) {
              b.storeTuple(combine(b.loadTuple(tree, b.sub(right, half)),
                                   b.loadTuple(tree, right)),
                           tree, right);
            });
          });
        });
        return Values{b.mul(unit, run)};
      });
}

static void scanInParallel(ScanOp scan) {
  SchedBuilder b(scan);
  auto combine = getCombine(b, scan.getCombiner());
  ValueRange extents = scan.getExtents();
  Value total = b.getVolume(extents);
  Values tree = b.createScratch(getTupleTypes(scan.getCombiner()), total);

  b.createMap(extents, [&](ValueRange indices) {
    b.storeTuple(b.inlineRegion(scan.getBody(), indices), tree,
                 b.linearize(indices, extents));
  });
  buildSubtrees(b, combine, tree, total);

  // The last element of each full tile becomes its final prefix.
  b.createFor(b.index(2 * scanTileSize - 1), total, b.index(scanTileSize),
              [&](Value last) {
                b.storeTuple(
                    combine(b.loadTuple(tree, b.sub(last, scanTileSize)),
                            b.loadTuple(tree, last)),
                    tree, last);
              });

  // Dropping the lowest set bit of a count of elements leads to the end of the
  // next subtree on the left, and at last to the end of the previous tile.
  b.createMap(extents, [&](ValueRange indices) {
    Value position = b.linearize(indices, extents);
    Values state = b.createWhile(
        concat(b.add(position, 1), b.loadTuple(tree, position)),
        [&](ValueRange now) {
          return b.bitAnd(b.ne(b.bitAnd(now[0], scanTileSize - 1), 0),
                          b.ne(b.bitAnd(now[0], b.sub(now[0], 1)), 0));
        },
        [&](ValueRange now) {
          Value count = b.bitAnd(now[0], b.sub(now[0], 1));
          return concat(count, combine(b.loadTuple(tree, b.sub(count, 1)),
                                       now.drop_front()));
        });
    b.inlineRegion(scan.getConsumer(),
                   concat(indices, ValueRange(state).drop_front()));
  });
}

void vyre::decomposeScan(ScanOp scan) {
  if (isOutermost(scan))
    scanInParallel(scan);
  else
    scanSerially(scan);
  scan.erase();
}
