// A CPU reads a cache line before it writes any of it. For an output that no
// cache would hold anyway, whole aligned lines go straight to memory instead,
// which saves a third of a copy's traffic.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t lineBytes = 64, leastBytes = 32 << 20;

/// A store along the lanes, to a buffer that `outer` does not otherwise touch.
static sched::StoreOp findOutput(Region &body, Operation *outer) {
  Strides lanes(body.getArguments().back());
  for (sched::StoreOp store : body.getOps<sched::StoreOp>()) {
    Value buffer = store.getBuffer();
    if (lanes.get(store.getOffset()) == 1 &&
        isIndexArithmetic(store.getOffset(), body) &&
        getByteSize(getDataType(buffer)) >= 4 &&
        !outer->isAncestor(buffer.getParentRegion()->getParentOp()) &&
        llvm::none_of(buffer.getUsers(), [&](Operation *user) {
          return user != store && outer->isAncestor(user);
        }))
      return store;
  }
  return nullptr;
}

RowWriter::RowWriter(MapOp map, MapOp outer, const Target &target)
    : map(map), width(chooseVectorWidth(map.getBody(), target)) {
  if (width == 1 || isRare(outer) || !isSmall(map.getBody(), 128))
    return;
  HostRanges ranges(outer);
  Values box(outer.getExtents());
  if (map != outer)
    for (Value extent : map.getExtents()) {
      std::optional<HostRanges::Range> range = ranges.get(extent);
      if (!range)
        return;
      box.push_back(range->low);
    }
  output = findOutput(map.getBody(), outer);
  if (!output)
    return;
  SchedBuilder b(outer);
  Value buffer = output.getBuffer();
  int64_t bytes = getByteSize(getDataType(buffer));
  isLarge = b.bitAnd(b.gt(b.getVolume(box), leastBytes / bytes - 1),
                     b.gt(box.back(), 255));
  // The Plan's own buffers start on a line.
  start =
      isa<BlockArgument>(buffer)
          ? b.div(sched::AddressOp::create(b, b.getIndexType(), buffer), bytes)
          : b.index(0);
}

void RowWriter::emit(SchedBuilder &b, ValueRange outer, Value first,
                     Value count) {
  Region &body = map.getBody();
  auto emitLanes = [&](Value from, Value length) {
    auto lanes = b.createLanes(length, [&](Value lane) {
      b.inlineRegion(body, concat(outer, b.add(from, lane)));
    });
    lanes.setWidth(width);
    return lanes;
  };
  if (!output) {
    emitLanes(first, count);
    return;
  }

  IRMapping indices;
  indices.map(body.getArguments(), concat(outer, first));
  for (Operation &op : body.front().without_terminator())
    if (isIndexArithmetic(op.getResults(), body))
      b.clone(op, indices);
  int64_t line = lineBytes / getByteSize(getDataType(output.getBuffer()));
  Value place = b.add(start, indices.lookupOrDefault(output.getOffset()));
  Value head = b.min(b.remainder(b.sub(b.index(0), place), line), count);
  head = b.select(isLarge, head, count);
  Value middle = b.bitAnd(b.sub(count, head), -std::max<int64_t>(line, width));
  Value tail = b.add(head, middle);

  sched::LanesOp streamed = emitLanes(b.add(first, head), middle);
  streamed.setWhole(true);
  for (sched::StoreOp store : streamed.getBody().getOps<sched::StoreOp>())
    if (store.getBuffer() == output.getBuffer())
      store.setStreaming(true);
  b.createFor(b.index(0), b.index(2), {}, [&](Value end) {
    Value isHead = b.eq(end, 0);
    emitLanes(b.select(isHead, first, b.add(first, tail)),
              b.select(isHead, head, b.sub(count, tail)));
  });
}
