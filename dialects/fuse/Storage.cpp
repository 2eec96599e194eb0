// The temporaries that stay: when they are allocated, and whether they need
// zeroing.

#include "dialects/fuse/Fuse.h"
#include "dialects/fuse/Places.h"
#include "dialects/fuse/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

void fuse::sinkAllocs(Block &block) {
  DenseSet<Operation *> waiting;
  for (Operation &op : block) {
    if (isa<AllocOp>(op)) {
      waiting.insert(&op);
    } else if (!waiting.empty()) {
      op.walk([&](Operation *nested) {
        for (Value operand : nested->getOperands())
          if (Operation *alloc = operand.getDefiningOp(); waiting.erase(alloc))
            alloc->moveBefore(&op);
      });
    }
  }
}

/// Whether `access` is a store that the forms around it run once for each
/// element of `alloc`.
static bool covers(Operation *access, AllocOp alloc) {
  Place place = getPlace(access);
  if (!isa<StoreOp>(access) || !place.isExact || place.base != alloc)
    return false;
  llvm::SmallDenseSet<Value> unused;
  for (Operation *op = access; op->getBlock() != alloc->getBlock();
       op = op->getParentOp()) {
    if (!isa<MapOp, ReduceOp, ScanOp>(op->getParentOp()))
      return false;
    unused.insert_range(getIndices(*op->getParentRegion()));
  }
  for (auto [axis, index] : llvm::enumerate(place.indices))
    if (!unused.erase(index) ||
        !isExtentOfAxis(getExtentOf(index), alloc, axis))
      return false;
  return unused.empty();
}

/// The first access in the text is enough. A later read within the same forms
/// would be a race, unless it follows the store in that element's own
/// iteration.
LogicalResult vyre::markOverwrittenAllocs(ModuleOp module) {
  DenseSet<Value> seen;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isView(op) || isa<DimOp>(op))
      return;
    for (Value operand : op->getOperands())
      if (auto alloc = getRootBuffer(operand).getDefiningOp<AllocOp>();
          alloc && seen.insert(alloc).second && covers(op, alloc))
        alloc->setAttr(overwrittenAttrName, UnitAttr::get(op->getContext()));
  });
  return success();
}
