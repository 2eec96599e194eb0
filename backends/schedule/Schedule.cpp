#include "backends/schedule/Schedule.h"

#include "backends/schedule/Passes.h"

using namespace mlir;
using namespace vyre;

bool vyre::hasLoop(Region &region) {
  return llvm::any_of(region.front(), [](Operation &op) {
    return containsOp(&op, llvm::IsaPred<ForOp, WhileOp>);
  });
}

bool vyre::isSmall(Region &region, unsigned limit) {
  unsigned count = 0;
  region.walk([&](Operation *op) { count += !isa<ConstOp, YieldOp>(op); });
  return count <= limit && !hasLoop(region);
}

SmallVector<Values> vyre::inlineJammed(SchedBuilder &b, Region &region,
                                       ArrayRef<Values> arguments) {
  SmallVector<IRMapping> copies(arguments.size());
  for (auto [copy, values] : llvm::zip_equal(copies, arguments))
    copy.map(region.getArguments(), values);
  for (Operation &op : region.front().without_terminator())
    for (IRMapping &copy : copies)
      b.clone(op, copy);
  return llvm::map_to_vector<1>(copies, [&](IRMapping &copy) {
    return Values(llvm::map_range(getYielded(region), [&](Value value) {
      return copy.lookupOrDefault(value);
    }));
  });
}

int64_t vyre::getStaticCount(ArrayRef<int64_t> sizes) {
  // Far beyond any device's room, yet safe to multiply by lanes and bytes.
  constexpr uint64_t ceiling = uint64_t{1} << 40;
  uint64_t count = 1;
  for (int64_t size : sizes)
    count =
        llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 0));
  return static_cast<int64_t>(std::min(count, ceiling));
}

std::optional<int64_t> vyre::getStaticCount(AllocOp alloc) {
  SmallVector<int64_t> sizes;
  for (Value size : alloc.getSizes()) {
    std::optional<int64_t> constant = getConstantIndex(size);
    if (!constant)
      return std::nullopt;
    sizes.push_back(*constant);
  }
  return getStaticCount(sizes);
}

void vyre::lowerPrivateAllocs(Operation *op) {
  op->walk([](AllocOp alloc) {
    SchedBuilder b(alloc);
    int64_t count = getStaticCount(alloc).value();
    Value local = sched::LocalOp::create(b, alloc.getType(), count, false);
    Value zero = b.constant(getDataType(local), 0);
    if (count == 1)
      b.store(zero, local, b.index(0));
    else
      b.createFor(b.index(0), b.index(count), {},
                  [&](Value offset) { b.store(zero, local, offset); });
    replaceOp(alloc, local);
  });
}

static void serializeMap(MapOp map) {
  SchedBuilder b(map);
  b.createLoopNest(map.getExtents(), {}, [&](ValueRange indices, ValueRange) {
    return b.inlineRegion(map.getBody(), indices);
  });
  map.erase();
}

LogicalResult vyre::scheduleForms(ModuleOp module, const Target &target) {
  // Inner forms come first, and so are loops when their parent is scheduled.
  module.walk([&](Operation *op) {
    if (!isa<MapOp, ReduceOp, DispatchOp>(op))
      return;
    auto map = dyn_cast<MapOp>(op);
    auto reduce = dyn_cast<ReduceOp>(op);
    if (!isOutermost(op))
      return map ? serializeMap(map) : serializeReduce(reduce);
    lowerPrivateAllocs(op);
    if (map)
      scheduleMap(map, target);
    else if (reduce)
      scheduleReduce(reduce, target);
    else
      scheduleDispatch(cast<DispatchOp>(op), target);
  });
  return success();
}
