#include "backends/schedule/Schedule.h"

#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

/// A workgroup is a piece of one row, and lanes run along the row, so that the
/// last index is contiguous and the others are uniform.
static void scheduleOnCpu(SchedBuilder &b, MapOp map, const Target &target) {
  bool isHeavy = hasLoop(map.getBody());
  int64_t piece = isHeavy ? target.lanes : 4096;
  ValueRange outer = map.getExtents().drop_back();
  Value length = clampSize(b, map.getExtents().back());
  Value pieces = b.ceilDiv(length, piece);
  Value grain = isHeavy ? b.index(1)
                        : b.div(b.index(cpuTaskIterations),
                                b.max(b.min(length, piece), 1));

  Values grid = concat(outer, pieces);
  b.createLaunch(b.getVolume(grid), grain, 1, [&](Value group, Value) {
    Values indices = b.delinearize(group, grid);
    Value first = b.mul(indices.back(), piece);
    b.createLanes(b.min(b.sub(length, first), piece), [&](Value lane) {
      indices.back() = b.add(first, lane);
      b.inlineRegion(map.getBody(), indices);
    });
  });
}

/// Neighbouring invocations take neighbouring indices. With a small body each
/// takes several, a workgroup apart, to keep enough loads in flight.
static void scheduleOnGpu(SchedBuilder &b, MapOp map, const Target &target) {
  int64_t size = std::min<int64_t>(256, target.device.maxWorkgroupSize);
  int64_t copies = isSmall(map.getBody(), 32) ? 4 : 1;
  ValueRange extents = map.getExtents();
  Value total = b.getVolume(extents);

  Value groups = b.ceilDiv(total, size * copies);
  b.createLaunch(groups, b.index(1), size, [&](Value group, Value id) {
    Value first = b.add(b.mul(group, size * copies), id);
    auto runOne = [&](Value position) {
      b.inlineRegion(map.getBody(), b.delinearize(position, extents));
    };
    if (copies == 1)
      return b.createIf(b.lt(first, total), [&] { runOne(first); });
    b.createIf(
        b.lt(b.add(first, size * (copies - 1)), total),
        [&] {
          SmallVector<Values> indices;
          for (int64_t copy = 0; copy < copies; ++copy)
            indices.push_back(
                b.delinearize(b.add(first, size * copy), extents));
          inlineJammed(b, map.getBody(), indices);
          return Values();
        },
        [&] {
          b.createFor(first, total, b.index(size), runOne);
          return Values();
        });
  });
}

void vyre::scheduleMap(MapOp map, const Target &target) {
  SchedBuilder b(map);
  (target.isGpu ? scheduleOnGpu : scheduleOnCpu)(b, map, target);
  map.erase();
}
