// Follows what each buffer is known to hold, in one walk.
//
// What is known before a form still holds inside it, up to the iteration's own
// writes: were another iteration to write an element that this one reads, that
// would be a race. A sequential loop forgets all that it writes anywhere.

#include "dialects/Sizes.h"
#include "dialects/fuse/Footprint.h"
#include "dialects/fuse/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// How many elements of one buffer are remembered.
static constexpr size_t maxKnownElements = 16;

namespace {
struct Contents {
  /// The loads and the store that touched it last, since any other write.
  SmallVector<std::pair<Operation *, Place>, 2> known;
  /// The last store, unless something may have read it.
  StoreOp unreadStore;
  bool isZero = false;
};

class Forwarder {
public:
  bool run(FuncOp function);

private:
  void visit(Region &region);
  void visit(Operation *op);
  void visitLoad(LoadOp load);
  void visitStore(StoreOp store);
  Value findValue(LoadOp load, const Contents &contents, const Place &place);

  DenseMap<Value, Contents> buffers;
  /// Each root that an op other than a store, a view or a `dim` still uses.
  DenseSet<Value> observed;
  bool changed = false;
};
} // namespace

Value Forwarder::findValue(LoadOp load, const Contents &contents,
                           const Place &place) {
  IrBuilder builder(load);
  if (contents.isZero)
    return builder.constant(getDataType(load.getResult()), 0);
  if (!place.isExact)
    return nullptr;
  for (const auto &[op, known] : llvm::reverse(contents.known)) {
    if (known != place ||
        !op->getParentRegion()->isAncestor(load->getParentRegion()))
      continue;
    auto store = dyn_cast<StoreOp>(op);
    if (!store)
      return op->getResult(0);
    if (isView(place.base.getDefiningOp()))
      return nullptr;
    // Out of bounds, the store did nothing and the load gives 0.
    SmallVector<std::pair<Value, Value>> bounds;
    for (auto [axis, index] : llvm::enumerate(place.indices))
      if (!isWithinAxis(index, place.base, axis))
        bounds.emplace_back(index, getSize(builder, place.base, axis));
    return buildGuarded(builder, store.getValue(), bounds);
  }
  return nullptr;
}

void Forwarder::visitLoad(LoadOp load) {
  Value root = getRootBuffer(load.getBuffer());
  Contents &contents = buffers[root];
  Place place = getPlace(load);
  if (Value value = findValue(load, contents, place)) {
    load.replaceAllUsesWith(value);
    load.erase();
    changed = true;
    return;
  }
  observed.insert(root);
  contents.unreadStore = nullptr;
  if (contents.known.size() == maxKnownElements)
    contents.known.erase(contents.known.begin());
  contents.known.emplace_back(load, std::move(place));
}

void Forwarder::visitStore(StoreOp store) {
  Contents &contents = buffers[getRootBuffer(store.getBuffer())];
  Place place = getPlace(store);
  if (StoreOp last = contents.unreadStore;
      last && last->getBlock() == store->getBlock() && place.isExact &&
      getPlace(last) == place) {
    last.erase();
    changed = true;
  }
  contents = {{{store, std::move(place)}}, store};
}

void Forwarder::visit(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return visitLoad(load);
  if (auto store = dyn_cast<StoreOp>(op))
    return visitStore(store);
  if (auto alloc = dyn_cast<AllocOp>(op))
    buffers[alloc].isZero = true;
  if (isa<ReturnOp>(op))
    observed.insert_range(op->getOperands());
  if (isInert(op))
    return;

  // Invocations hand each other values, so a `dispatch` is left as it is.
  bool isOpaque = isa<DispatchOp>(op) || op->getNumRegions() == 0;
  if (isOpaque || isa<ForOp, WhileOp, ScatterOp, PairwiseOp>(op)) {
    Footprint footprint(op);
    for (const auto &[root, use] : footprint.roots) {
      Contents &contents = buffers[root];
      if (use.isWritten)
        contents = {};
      if (isOpaque || llvm::is_contained(use.accesses, op)) {
        observed.insert(root);
        contents.unreadStore = nullptr;
      }
    }
  }
  if (!isOpaque)
    for (Region &region : op->getRegions())
      visit(region);
  if (isa<ScatterOp, PairwiseOp>(op))
    for (Value operand : op->getOperands())
      buffers.erase(getRootBuffer(operand));
}

void Forwarder::visit(Region &region) {
  for (Block &block : region)
    for (Operation &op : llvm::make_early_inc_range(block))
      visit(&op);
}

bool Forwarder::run(FuncOp function) {
  visit(function.getBody());
  function.walk([&](StoreOp store) {
    Value root = getRootBuffer(store.getBuffer());
    if (root.getDefiningOp<AllocOp>() && buffers.contains(root) &&
        !observed.contains(root)) {
      store.erase();
      changed = true;
    }
  });
  return changed;
}

bool fuse::forwardStores(FuncOp function) { return Forwarder().run(function); }
