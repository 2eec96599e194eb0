// Measures and copies the bodies of forms, for every schedule.

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

bool vyre::isLoopOrForm(Operation *op) {
  return isa<ForOp, WhileOp>(op) || isParallelForm(op);
}

bool vyre::hasLoop(Region &region) {
  return llvm::any_of(region.front(),
                      [](Operation &op) { return hasOp(&op, isLoopOrForm); });
}

unsigned vyre::countOps(Region &region) {
  unsigned count = 0;
  region.walk([&](Operation *op) { count += !isa<ConstOp, YieldOp>(op); });
  return count;
}

/// Each copy of an `alloc` takes private memory of its own.
static bool holdsArray(Region &region) {
  constexpr int64_t fewElements = 16;
  int64_t elements = 0;
  region.walk([&](AllocOp alloc) {
    elements += getStaticCount(alloc).value_or(fewElements + 1);
  });
  return elements > fewElements;
}

bool vyre::isSmall(Region &region, unsigned limit) {
  return countOps(region) <= limit && !hasLoop(region) && !holdsArray(region);
}

Value vyre::getGrain(SchedBuilder &b, Value work) {
  return b.ceilDiv(b.index(cpuTaskIterations), b.max(work, 1));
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
    return lookUp(copy, getYielded(region));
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
