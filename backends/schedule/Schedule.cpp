#include "backends/schedule/Schedule.h"

#include "backends/schedule/Passes.h"

using namespace mlir;
using namespace vyre;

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

static constexpr llvm::StringLiteral rareAttrName = "sched.rare";

void vyre::markRare(Operation *form) {
  form->setDiscardableAttr(rareAttrName, UnitAttr::get(form->getContext()));
}

bool vyre::isRare(Operation *form) {
  return static_cast<bool>(form->getDiscardableAttr(rareAttrName));
}

void vyre::addVariant(Operation *op, Value condition,
                      function_ref<void()> emit) {
  SchedBuilder b(op);
  b.setInsertionPointAfter(op);
  auto moveHere = [&] {
    op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    return Values();
  };
  b.createIf(
      condition,
      [&] {
        moveHere();
        emit();
        return Values();
      },
      moveHere);
}

SmallVector<Operation *> vyre::getOutermostForms(Operation *root) {
  SmallVector<Operation *> forms;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isParallel(op))
      forms.push_back(op);
    else if (!isa<sched::LaunchOp>(op))
      return WalkResult::advance();
    return WalkResult::skip();
  });
  return forms;
}

/// Turns the forms inside `parent` into loops, and its allocations private.
static void serializeWithin(Operation *parent) {
  parent->walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<MapOp>(serializeMap)
        .Case<ReduceOp>(serializeReduce)
        .Case<ScanOp>(decomposeScan);
  });
  lowerPrivateAllocs(parent);
}

LogicalResult vyre::scheduleForms(ModuleOp module, const Target &target) {
  // Of the orders that laws allow, this is the one that suits lanes.
  module.walk([](ReduceOp reduce) {
    if (isOrderFree(reduce.getCombiner()))
      reduce.setOrder(Order::Halving);
  });
  // A scan may become maps.
  for (Operation *form : getOutermostForms(module))
    if (auto scan = dyn_cast<ScanOp>(form))
      scheduleScan(scan, target);
  for (Operation *form : getOutermostForms(module))
    TypeSwitch<Operation *>(form)
        .Case([&](MapOp map) { scheduleMap(map, target); })
        .Case([&](ReduceOp reduce) { scheduleReduce(reduce, target); })
        .Case([&](DispatchOp dispatch) {
          serializeWithin(dispatch);
          scheduleDispatch(dispatch, target);
        });
  module.walk([](sched::LaunchOp launch) { serializeWithin(launch); });
  return success();
}
