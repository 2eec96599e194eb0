// One CPU thread runs a whole workgroup. The code between two barriers becomes
// a loop over the invocations, and the control flow around barriers, which all
// invocations agree on, runs once, as invocation 0 decides. A value that
// outlives its loop is recomputed if that is cheap, and otherwise kept in an
// array with an element for each invocation.

#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

namespace {
class BarrierSplitter {
public:
  BarrierSplitter(sched::LaunchOp launch, int64_t size)
      : launch(launch), id(launch.getLocalId()), size(size) {}

  void run();

private:
  Values createArrays(TypeRange types);
  void passThroughMemory(Operation *control);
  void split(Block &block);
  void wrapInLanes(ArrayRef<Operation *> ops);
  bool isCheap(Value value, unsigned &budget);
  Value recompute(SchedBuilder &b, Value value);
  void keepAlive(Value value, sched::LanesOp home);

  sched::LaunchOp launch;
  /// Stands for the current invocation until the very end.
  Value id;
  int64_t size;
};
} // namespace

Values BarrierSplitter::createArrays(TypeRange types) {
  SchedBuilder b(launch);
  b.setInsertionPointToStart(&launch.getBody().front());
  return b.createLocal(types, size, /*shared=*/true);
}

/// Rewrites an `if`, `for` or `while` so that it carries and gives no values.
void BarrierSplitter::passThroughMemory(Operation *control) {
  SchedBuilder b(control);
  auto send = [&](Operation *op, ValueRange arrays) {
    unsigned kept = op->getNumOperands() - arrays.size();
    b.setInsertionPoint(op);
    b.storeTuple(op->getOperands().drop_front(kept), arrays, id);
    if (op != control)
      op->eraseOperands(kept, arrays.size());
  };
  auto receive = [&](Region &region, ValueRange arrays) {
    unsigned kept = region.getNumArguments() - arrays.size();
    b.setInsertionPointToStart(&region.front());
    for (auto [argument, array] :
         llvm::zip_equal(region.getArguments().drop_front(kept), arrays))
      argument.replaceAllUsesWith(b.load(array, id));
    region.front().eraseArguments(kept, arrays.size());
  };
  auto getEnd = [](Region &region) { return region.front().getTerminator(); };

  Values results = createArrays(control->getResultTypes());
  Operation *bare = nullptr;
  if (auto loop = dyn_cast<ForOp>(control)) {
    receive(loop.getBody(), results);
    send(getEnd(loop.getBody()), results);
    send(loop, results);
    bare = ForOp::create(b, TypeRange(), loop.getLower(), loop.getUpper(),
                         loop.getStep(), ValueRange());
  } else if (auto general = dyn_cast<WhileOp>(control)) {
    Values carried = createArrays(general.getInits().getTypes());
    receive(general.getBefore(), carried);
    send(getEnd(general.getBefore()), results);
    receive(general.getAfter(), results);
    send(getEnd(general.getAfter()), carried);
    send(general, carried);
    bare = WhileOp::create(b, TypeRange(), ValueRange());
  } else {
    for (Region &branch : control->getRegions())
      send(getEnd(branch), results);
    b.setInsertionPoint(control);
    bare = IfOp::create(b, TypeRange(), control->getOperand(0));
  }
  for (auto [to, from] :
       llvm::zip_equal(bare->getRegions(), control->getRegions()))
    to.takeBody(from);
  replaceOp(control, b.loadTuple(results, id));
}

void BarrierSplitter::wrapInLanes(ArrayRef<Operation *> ops) {
  if (ops.empty())
    return;
  SchedBuilder b(ops.front());
  b.createLanes(b.index(size), [&](Value) {
    for (Operation *op : ops)
      op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  });
}

void BarrierSplitter::split(Block &block) {
  auto isCollective = [](Operation *op) {
    return hasOp(op, llvm::IsaPred<sched::BarrierOp>);
  };
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    if (isControlFlow(op) && isCollective(op))
      passThroughMemory(op);

  SmallVector<Operation *> run;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    auto local = dyn_cast<sched::LocalOp>(op);
    if (local && local.getShared()) {
      op->moveBefore(&block, block.begin());
    } else if (isCollective(op) || op->hasTrait<OpTrait::IsTerminator>()) {
      wrapInLanes(std::exchange(run, {}));
      for (Region &region : op->getRegions())
        split(region.front());
      if (isa<sched::BarrierOp>(op))
        op->erase();
    } else {
      run.push_back(op);
    }
  }
}

static sched::LanesOp getLanes(Operation *op) {
  return op ? op->getParentOfType<sched::LanesOp>() : nullptr;
}

bool BarrierSplitter::isCheap(Value value, unsigned &budget) {
  Operation *op = value.getDefiningOp();
  if (!getLanes(op))
    return true;
  const OpInfo *info = lookupOp(op);
  if (!info || !(info->isScalar() || isa<ConstOp>(op)) || budget == 0)
    return false;
  --budget;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isCheap(operand, budget); });
}

Value BarrierSplitter::recompute(SchedBuilder &b, Value value) {
  Operation *op = value.getDefiningOp();
  if (!getLanes(op))
    return value;
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, recompute(b, operand));
  return b.clone(*op, mapping)->getResult(0);
}

void BarrierSplitter::keepAlive(Value value, sched::LanesOp home) {
  SmallVector<OpOperand *> escapes;
  for (OpOperand &use : value.getUses())
    if (!home->isProperAncestor(use.getOwner()))
      escapes.push_back(&use);
  if (escapes.empty())
    return;

  // Private memory gets a copy of each element for each invocation.
  if (auto local = value.getDefiningOp<sched::LocalOp>()) {
    local->moveBefore(&launch.getBody().front().front());
    local.setCount(local.getCount() * size);
    local.setShared(true);
    for (OpOperand &use : value.getUses()) {
      SchedBuilder b(use.getOwner());
      OpOperand &offset =
          use.getOwner()->getOpOperand(use.getOperandNumber() + 1);
      offset.set(b.add(b.mul(offset.get(), size), id));
    }
    return;
  }

  unsigned budget = 16;
  Value array =
      isCheap(value, budget) ? nullptr : createArrays(value.getType())[0];
  for (OpOperand *use : escapes) {
    SchedBuilder b(use->getOwner());
    use->set(array ? b.load(array, id) : recompute(b, value));
  }
  if (array)
    SchedBuilder(home.getBody().front().getTerminator())
        .store(value, array, id);
}

void BarrierSplitter::run() {
  split(launch.getBody().front());

  SmallVector<std::pair<Value, sched::LanesOp>> defined;
  launch.walk([&](sched::LanesOp lanes) {
    for (Operation &op : lanes.getBody().front())
      for (Value result : op.getResults())
        defined.emplace_back(result, lanes);
  });
  for (auto [value, home] : defined)
    keepAlive(value, home);

  for (OpOperand &use : llvm::make_early_inc_range(id.getUses())) {
    sched::LanesOp lanes = getLanes(use.getOwner());
    use.set(lanes ? lanes.getBody().getArgument(0)
                  : SchedBuilder(use.getOwner()).index(0));
  }
}

void vyre::splitAtBarriers(sched::LaunchOp launch, int64_t size) {
  BarrierSplitter(launch, size).run();
}
