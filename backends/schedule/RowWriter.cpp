// The middle of a row gets simpler code than its ends.
//
// An index that is clamped at an edge, as a stencil's is, needs no clamp there.
//
// And a CPU reads a cache line before it writes any of it. For an output that
// no cache would hold anyway, whole aligned lines go straight to memory
// instead, which saves a third of a copy's traffic.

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

static SmallVector<OpOperand *> findClamps(Region &body) {
  SmallVector<OpOperand *> clamps;
  Strides lanes(body.getArguments().back());
  for (Operation &op : body.front()) {
    if (!llvm::is_contained({Opcode::Min, Opcode::Max}, getOpcode(&op)) ||
        getTypeOf(&op) != DataType::Index ||
        !isIndexArithmetic(op.getResults(), body))
      continue;
    for (OpOperand &use : op.getOpOperands())
      if (!lanes.varies(op.getOperand(1 - use.getOperandNumber())) &&
          (lanes.get(use.get()) == 1 ||
           llvm::any_of(clamps, [&](OpOperand *inner) {
             return inner->getOwner() == use.get().getDefiningOp();
           })))
        clamps.push_back(&use);
  }
  return clamps;
}

RowWriter::RowWriter(MapOp map, MapOp outer, const Target &target)
    : map(map), width(chooseVectorWidth(map.getBody(), target)) {
  if (width == 1 || isRare(outer) || !isSmall(map.getBody(), 128))
    return;
  clamps = findClamps(map.getBody());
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

/// Copies the ops of a body that `isWanted`, without the clamps.
static void copyUnclamped(SchedBuilder &b, Region &body, IRMapping &mapping,
                          ArrayRef<OpOperand *> clamps,
                          function_ref<bool(Operation *)> isWanted) {
  for (Operation &op : body.front().without_terminator()) {
    const auto *clamp = llvm::find_if(
        clamps, [&](OpOperand *use) { return use->getOwner() == &op; });
    if (clamp != clamps.end())
      mapping.map(op.getResult(0), mapping.lookupOrDefault((*clamp)->get()));
    else if (isWanted(&op))
      b.clone(op, mapping);
  }
}

void RowWriter::emit(SchedBuilder &b, ValueRange outer, Value first,
                     Value count) {
  Region &body = map.getBody();
  auto emitLanes = [&](Value from, Value to, ArrayRef<OpOperand *> idle) {
    Value origin = b.add(first, from);
    auto lanes = b.createLanes(b.sub(to, from), [&](Value lane) {
      IRMapping mapping;
      mapping.map(body.getArguments(), concat(outer, b.add(origin, lane)));
      copyUnclamped(b, body, mapping, idle, [](Operation *) { return true; });
    });
    lanes.setWidth(width);
    return lanes;
  };
  Value zero = b.index(0);
  if (!output && clamps.empty()) {
    emitLanes(zero, count, {});
    return;
  }

  // The middle of the run is from `head` to `tail`.
  IRMapping atFirst;
  atFirst.map(body.getArguments(), concat(outer, first));
  copyUnclamped(b, body, atFirst, clamps, [&](Operation *op) {
    return isIndexArithmetic(op->getResults(), body);
  });
  Value head = zero, tail = count;
  for (OpOperand *clamp : clamps) {
    Operation *op = clamp->getOwner();
    auto getDistanceTo = [&](Value limit) {
      return b.apply(Opcode::SubSat,
                     {limit, atFirst.lookupOrDefault(clamp->get())});
    };
    Value edge = getDistanceTo(
        atFirst.lookupOrDefault(op->getOperand(1 - clamp->getOperandNumber())));
    bool isFloor = getOpcode(op) == Opcode::Max;
    head = isFloor ? b.max(head, edge) : head;
    tail = b.min(tail, isFloor ? getDistanceTo(b.index(INT64_MAX)) : edge);
  }
  head = b.min(head, count);
  if (output) {
    int64_t line = lineBytes / getByteSize(getDataType(output.getBuffer()));
    Value place =
        b.add(b.add(start, atFirst.lookupOrDefault(output.getOffset())), head);
    head = b.min(b.add(head, b.remainder(b.sub(zero, place), line)), count);
    tail = b.add(head, b.bitAnd(b.sub(b.max(tail, head), head),
                                -std::max<int64_t>(line, width)));
  } else {
    tail = b.max(tail, head);
  }

  auto emitStreamed = [&] {
    sched::LanesOp lanes = emitLanes(head, tail, clamps);
    lanes.setWhole(true);
    for (sched::StoreOp store : lanes.getBody().getOps<sched::StoreOp>())
      if (store.getBuffer() == output.getBuffer())
        store.setStreaming(true);
    return Values();
  };
  auto emitCached = [&] {
    emitLanes(head, tail, clamps).setWhole(output != nullptr);
    return Values();
  };
  if (!output) {
    emitCached();
  } else if (!clamps.empty()) {
    b.createIf(isLarge, emitStreamed, emitCached);
  } else {
    head = b.select(isLarge, head, count);
    tail = b.select(isLarge, tail, count);
    emitStreamed();
  }
  b.createFor(zero, b.index(2), {}, [&](Value end) {
    Value isHead = b.eq(end, 0);
    emitLanes(b.select(isHead, zero, tail), b.select(isHead, head, count), {});
  });
}
