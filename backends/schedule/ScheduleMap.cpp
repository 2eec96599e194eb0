// Chooses among the schedules of an outermost `map`.

#include "backends/schedule/Product.h"
#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

void vyre::moveAxisLast(MapOp map, unsigned axis) {
  Region &body = map.getBody();
  BlockArgument index = body.getArgument(axis);
  index.replaceAllUsesWith(body.addArgument(index.getType(), index.getLoc()));
  body.eraseArgument(axis);
  Value extent = map.getExtents()[axis];
  map.getExtentsMutable().erase(axis);
  map.getExtentsMutable().append(extent);
}

/// A map over a vector's components or a pixel's channels becomes straight
/// code.
static void unrollShortMaps(MapOp outer) {
  constexpr int64_t longest = 4;
  outer.getBody().walk([](MapOp map) {
    int64_t length = getConstantIndex(map.getExtents()[0]).value_or(0);
    if (map.getExtents().size() != 1 || length < 1 || length > longest ||
        !isSmall(map.getBody(), 32))
      return;
    SchedBuilder b(map);
    SmallVector<Values> indices;
    for (int64_t index = 0; index < length; ++index)
      indices.push_back({b.index(index)});
    inlineJammed(b, map.getBody(), indices);
    map.erase();
  });
}

void vyre::scheduleMap(MapOp map, const Target &target) {
  unrollShortMaps(map);
  exposeProducts(map, target);
  if (scheduleRows(map, target) || privatizeAtomics(map, target))
    return;
  std::optional<LoopInMap> sums;
  if (!isRare(map))
    sums = LoopInMap::match(map);
  if (std::optional<Product> product =
          sums ? Product::match(*sums) : std::nullopt)
    (target.isGpu ? tileOnGpu : tileOnCpu)(*product, target);

  moveAxisLast(map, chooseLaneAxis(map).axis);
  std::optional<unsigned> cross = findCrossAxis(map);
  if (cross) {
    moveAxisLast(map, *cross);
    moveAxisLast(map, map.getExtents().size() - 2);
  }

  (target.isGpu ? launchMapOnGpu : launchMapOnCpu)(map, sums, cross.has_value(),
                                                   target);
  map.erase();
}
