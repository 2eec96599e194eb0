// A team for each of a few long rows would leave most of a device idle. In both
// orders an aligned run of 65,536 elements is a subtree, so one map can reduce
// every run of every row, and a second the runs of each row.

#include "backends/schedule/Combiners.h"
#include "backends/schedule/Product.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t runLength = halvingBlockSize * halvingBlockSize;

void vyre::splitLongRows(MapOp map, const Target &target) {
  auto reduce = dyn_cast_or_null<ReduceOp>(findFirstLoop(map.getBody()));
  if (!reduce || !onlyReads(reduce) || reduce.getExtents().size() != 1 ||
      isInside(reduce.getExtents()[0], map) ||
      map.getExtents().size() == maxRank)
    return;
  Value length = reduce.getExtents()[0];
  SchedBuilder b(map);
  Values neutral = createNeutral(b, reduce.getCombiner());
  if (neutral.empty() ||
      getConstantIndex(length).value_or(INT64_MAX) <= runLength)
    return;

  Value rows = b.getVolume(map.getExtents());
  Value isFew = b.lt(rows, target.isGpu ? 256 : 4 * int64_t{target.threads});
  addVariant(map, b.bitAnd(isFew, b.gt(length, runLength)), [&] {
    b.setInsertionPoint(map);
    Value runs = b.ceilDiv(length, runLength);
    Values totals =
        b.createScratch(reduce.getResultTypes(), b.getVolume({rows, runs}));
    // Copies the row into a body, and gives the reduction's copy.
    auto copyRow = [&](ValueRange indices, Operation *end) {
      IRMapping mapping;
      mapping.map(map.getBody().getArguments(), indices);
      cloneUpTo(b, end, mapping);
      return cast<ReduceOp>(mapping.lookup(reduce.getOperation()));
    };
    auto locate = [&](ValueRange row) {
      return b.mul(b.linearize(row, map.getExtents()), runs);
    };

    MapOp first =
        b.createMap(concat(map.getExtents(), runs), [&](ValueRange at) {
          Value start = b.mul(at.back(), runLength);
          Value count = b.min(b.sub(length, start), runLength);
          ReduceOp part = copyRow(at.drop_back(), reduce->getNextNode());
          part.getExtentsMutable().assign(count);
          part.getInitsMutable().assign(neutral);
          Value index = part.getBody().getArgument(0);
          auto inside = SchedBuilder(&part.getBody().front().front());
          Value shifted = inside.add(start, index);
          index.replaceAllUsesExcept(shifted, shifted.getDefiningOp());
          b.storeTuple(part.getResults(), totals,
                       b.add(locate(at.drop_back()), at.back()));
        });
    MapOp second = b.createMap(map.getExtents(), [&](ValueRange at) {
      Value start = locate(at);
      ReduceOp whole = copyRow(at, map.getBody().front().getTerminator());
      whole.getExtentsMutable().assign(runs);
      whole.getBody().dropAllReferences();
      whole.getBody().getBlocks().clear();
      b.fillRegion(whole.getBody(), b.getIndexType(), [&](ValueRange run) {
        return b.loadTuple(totals, b.add(start, run[0]));
      });
    });
    for (MapOp each : {first, second}) {
      markRare(each);
      scheduleMap(each, target);
    }
  });
}
