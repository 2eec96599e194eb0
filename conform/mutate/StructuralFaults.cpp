#include "backends/schedule/Builder.h"
#include "conform/mutate/Fault.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::conform;

using Inject = std::function<bool(Operation *)>;
using Change = Value (*)(SchedBuilder &, Value);

/// A fault in one class of op.
template <typename Op>
static Inject on(const std::function<bool(Op)> &inject) {
  return
      [inject](Operation *op) { return isa<Op>(op) && inject(cast<Op>(op)); };
}

/// A fault that changes some operands of one class of op.
template <typename Op>
static Inject onOperands(MutableOperandRange (*choose)(Op), Change change) {
  return on<Op>([=](Op op) {
    SchedBuilder b(op);
    MutableOperandRange operands = choose(op);
    for (OpOperand &operand : operands)
      operand.set(change(b, operand.get()));
    return !operands.empty();
  });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// The `if` that checks an access's bounds has the access's location.
template <typename Access>
static bool dropBoundsCheck(Access access) {
  auto guard = dyn_cast<IfOp>(access->getParentOp());
  if (!guard || guard.getLoc() != access.getLoc())
    return false;
  guard.getConditionMutable().set(SchedBuilder(guard).boolean(true));
  return true;
}

static MutableOperandRange getLoadIndices(LoadOp load) {
  return load.getIndicesMutable();
}

static Value cutTo32Bits(SchedBuilder &b, Value index) {
  return b.cast(b.cast(index, DataType::I32), DataType::Index);
}

static Value clampAtZero(SchedBuilder &b, Value x) { return b.max(x, 0); }

static Value getMagnitude(SchedBuilder &b, Value x) {
  return b.apply(Opcode::Abs, x);
}

static bool assumeUnitStride(sched::StrideOp stride) {
  if (stride.getAxis() + 1 != getRank(stride.getBuffer()))
    return false;
  replaceOp(stride, SchedBuilder(stride).index(1));
  return true;
}

static bool hoistOutOfLoop(AllocOp alloc) {
  auto loop = dyn_cast<ForOp>(alloc->getParentOp());
  if (!loop || llvm::any_of(alloc.getSizes(), [&](Value size) {
        return loop.getBody().isAncestor(size.getParentRegion());
      }))
    return false;
  alloc->moveBefore(loop);
  return true;
}

/// The store that zeroes workgroup memory has that memory's location.
static bool leaveWorkgroupMemoryDirty(sched::StoreOp store) {
  auto local = store.getBuffer().getDefiningOp<sched::LocalOp>();
  if (!local || !local.getShared() || local.getLoc() != store.getLoc() ||
      getConstantBits(store.getValue()) != 0)
    return false;
  // What the memory holds is up to the device; this is one possibility.
  store.getValueMutable().set(
      SchedBuilder(store).constant(getDataType(store.getValue()), 1));
  return true;
}

static bool returnNewValue(Operation *op) {
  if (getOpcode(op) != Opcode::AtomicAdd || op->use_empty())
    return false;
  SchedBuilder b(op);
  b.setInsertionPointAfter(op);
  Value sum = b.add(op->getResult(0), AtomicAccess::match(op)->values[0]);
  op->getResult(0).replaceAllUsesExcept(sum, sum.getDefiningOp());
  return true;
}

static bool confuseAtomicSign(sched::AtomicOp atomic) {
  if (atomic.getKind() != Opcode::AtomicMin)
    return false;
  atomic.setIsSigned(!atomic.getIsSigned());
  return true;
}

static bool dropCanonicalization(Operation *op) {
  if (getOpcode(op) != Opcode::Canonicalize ||
      getOpcode(op->getOperand(0).getDefiningOp()) != Opcode::Div)
    return false;
  replaceOp(op, op->getOperand(0));
  return true;
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

static bool capTrips(ForOp loop) {
  if (loop.getStep())
    return false;
  SchedBuilder b(loop);
  Value last = b.apply(Opcode::AddSat, loop.getLower(), 65535);
  loop.getUpperMutable().set(b.min(loop.getUpper(), last));
  return true;
}

/// Fuses a `map` into the one before it, whatever they access.
static bool fuseBlindly(MapOp map) {
  auto first = dyn_cast_or_null<MapOp>(map->getPrevNode());
  if (!first || !llvm::equal(first.getExtents(), map.getExtents()))
    return false;
  SchedBuilder(first.getBody().front().getTerminator())
      .inlineRegion(map.getBody(), first.getBody().getArguments());
  map.erase();
  return true;
}

static bool eraseUnusedReduce(ReduceOp reduce) {
  if (!reduce->use_empty() || !hasOp(reduce, llvm::IsaPred<CheckOp>))
    return false;
  reduce.erase();
  return true;
}

/// Runs a `map` with a `check` backwards, and so reports the last failure.
static bool reportLastFailure(MapOp map) {
  if (!hasOp(map, llvm::IsaPred<CheckOp>))
    return false;
  SchedBuilder b(&map.getBody().front().front());
  BlockArgument index = map.getBody().getArgument(0);
  Value mirrored = b.sub(b.sub(map.getExtents()[0], 1), index);
  index.replaceAllUsesExcept(mirrored, mirrored.getDefiningOp());
  return true;
}

template <typename Barrier>
static bool dropBarrierInLoop(Barrier barrier) {
  if (!isa<ForOp, WhileOp>(barrier->getParentOp()))
    return false;
  barrier.erase();
  return true;
}

//===----------------------------------------------------------------------===//
// Parallel forms
//===----------------------------------------------------------------------===//

template <typename Form>
static Inject reorder(Order from, Order to) {
  return on<Form>([=](Form form) {
    if (form.getOrder() != from)
      return false;
    form.setOrder(to);
    return true;
  });
}

template <typename Form>
static bool swapCombinerOperands(Form form) {
  Block &combiner = form.getCombiner().front();
  unsigned count = combiner.getNumArguments() / 2;
  // Appending each left operand, and erasing the original, swaps the halves.
  for (unsigned i = 0; i < count; ++i) {
    BlockArgument left = combiner.getArgument(0);
    left.replaceAllUsesWith(
        combiner.addArgument(left.getType(), left.getLoc()));
    combiner.eraseArgument(0);
  }
  return true;
}

static bool skipEmptyContraction(StoreOp store) {
  auto contract = store.getValue().getDefiningOp<ContractOp>();
  if (!contract)
    return false;
  SchedBuilder b(store);
  b.createIf(b.gt(contract.getExtents()[0], 0), [&] { b.clone(*store); });
  store.erase();
  return true;
}

static Value roundUpToLanes(SchedBuilder &b, Value count) {
  return b.bitAnd(b.add(count, 7), -8);
}

static Value roundDownToLanes(SchedBuilder &b, Value count) {
  return b.bitAnd(count, -8);
}

static MutableOperandRange getLaneCount(sched::LanesOp lanes) {
  return lanes.getCountMutable();
}

std::vector<InjectedFault> conform::listStructuralFaults() {
  using enum Order;
  auto getSliceSteps = [](SliceOp op) { return op.getStepsMutable(); };
  auto getSliceSizes = [](SliceOp op) { return op.getSizesMutable(); };
  auto getLoopStep = [](ForOp op) { return op.getStepMutable(); };
  auto getGrid = [](DispatchOp op) { return op.getGridMutable(); };
  auto getReduceExtents = [](ReduceOp op) { return op.getExtentsMutable(); };
  auto getLane = [](sched::ShuffleOp op) -> MutableOperandRange {
    return op.getLaneMutable();
  };
  Change unbound = [](SchedBuilder &b, Value) { return b.index(INT32_MAX); };
  Change atLeastOne = [](SchedBuilder &b, Value x) { return b.max(x, 1); };
  Change capAxis = [](SchedBuilder &b, Value x) { return b.min(x, 65535); };
  Change inFirstFour = [](SchedBuilder &b, Value x) { return b.bitAnd(x, 3); };

  // clang-format off
  return {
      {"nan-not-made-canonical", "place-nans", dropCanonicalization, "div", "f32"},
      {"dropped-load-bounds-check", "lower-accesses", on<sched::LoadOp>(dropBoundsCheck<sched::LoadOp>), "load"},
      {"dropped-store-bounds-check", "lower-accesses", on<sched::StoreOp>(dropBoundsCheck<sched::StoreOp>), "store"},
      {"negative-index-clamped", "simplify", onOperands<LoadOp>(getLoadIndices, clampAtZero), "load"},
      {"index-cut-to-32-bits", "simplify", onOperands<LoadOp>(getLoadIndices, cutTo32Bits), "load"},
      {"inner-stride-assumed-one", "lower-accesses", on<sched::StrideOp>(assumeUnitStride), "load", "f32"},
      {"slice-step-loses-its-sign", "simplify", onOperands<SliceOp>(getSliceSteps, getMagnitude), "slice"},
      {"slice-has-no-bounds-of-its-own", "simplify", onOperands<SliceOp>(getSliceSizes, unbound), "slice"},
      {"alloc-hoisted-out-of-a-loop", "simplify", on<AllocOp>(hoistOutOfLoop), "alloc", "u32"},
      {"workgroup-memory-not-zeroed", "schedule", on<sched::StoreOp>(leaveWorkgroupMemoryDirty), "workgroup_alloc"},
      {"atomic-gives-the-new-value", "simplify", returnNewValue, "atomic_add"},
      {"atomic-min-has-the-wrong-sign", "lower-accesses", on<sched::AtomicOp>(confuseAtomicSign), "atomic_min"},
      {"loop-runs-with-no-step", "simplify", onOperands<ForOp>(getLoopStep, atLeastOne), "yield"},
      {"loop-trips-capped", "simplify", on<ForOp>(capTrips), "for"},
      {"fusion-breaks-write-after-read", "simplify", on<MapOp>(fuseBlindly), "for"},
      {"check-erased-with-an-unused-result", "inline", on<ReduceOp>(eraseUnusedReduce), "check"},
      {"last-failed-check-reported", "simplify", on<MapOp>(reportLastFailure), "check"},
      {"dropped-barrier", "simplify", on<BarrierOp>(dropBarrierInLoop<BarrierOp>), "barrier"},
      {"grid-capped", "simplify", onOperands<DispatchOp>(getGrid, capAxis), "dispatch"},
      {"dropped-tail", "schedule", onOperands<sched::LanesOp>(getLaneCount, roundDownToLanes), "not", "u32"},
      {"tail-runs-past-the-end", "schedule", onOperands<sched::LanesOp>(getLaneCount, roundUpToLanes), "not", "u32"},
      {"idle-lanes-padded-with-zero", "simplify", onOperands<ReduceOp>(getReduceExtents, roundUpToLanes), "reduce", "i32"},
      {"halving-reduced-as-adjacent", "simplify", reorder<ReduceOp>(Halving, Adjacent), "reduce", "f32"},
      {"adjacent-reduced-as-halving", "simplify", reorder<ReduceOp>(Adjacent, Halving), "reduce", "u32"},
      {"blocked-contraction-run-in-sequence", "simplify", reorder<ContractOp>(Blocked, Sequential), "contract", "f32"},
      {"sequential-contraction-split", "simplify", reorder<ContractOp>(Sequential, Blocked), "contract", "f64"},
      {"blocked-scatter-run-in-sequence", "simplify", reorder<ScatterOp>(Blocked, Sequential), "scatter", "f32"},
      {"reduce-assumes-commutativity", "simplify", on<ReduceOp>(swapCombinerOperands<ReduceOp>), "reduce", "u64"},
      {"scan-assumes-commutativity", "simplify", on<ScanOp>(swapCombinerOperands<ScanOp>), "scan", "u64"},
      {"empty-contraction-leaves-its-output", "simplify", on<StoreOp>(skipEmptyContraction), "matmul", "i32"},
      {"reduction-assumes-lock-step", "schedule", on<sched::BarrierOp>(dropBarrierInLoop<sched::BarrierOp>), "reduce", "i32", "spirv"},
      {"shuffle-reads-the-first-subgroup", "schedule", onOperands<sched::ShuffleOp>(getLane, inFirstFour), "subgroup_shuffle", "u32", "spirv"},
  };
  // clang-format on
}
