// A kernel cannot stop, and its iterations fail in any order. So a failure is
// recorded, and the host raises the first one after the launch.
//
// Each sequential piece of code has a private cell with the number of its first
// failed check, or 0. Once that is set its writes, loops and forms are skipped,
// since the check may be all that keeps them apart or ends them. Each iteration
// of a form then reports (position, check) to a cell of the form by an atomic
// that keeps the lowest, and the form as a whole fails with that check.

#include "backends/schedule/Builder.h"
#include "backends/schedule/Host.h"
#include "backends/schedule/Passes.h"

using namespace mlir;
using namespace vyre;

/// A report holds the check's number in its low bits and the position above.
static constexpr int64_t siteBits = 22;
/// Stops code that comes after a failure of other code, and is not reported.
static constexpr int64_t muted = -1;

static bool hasCheck(Operation *op) {
  return hasOp(op, llvm::IsaPred<CheckOp>);
}

static bool hasBarrier(Operation *op) {
  return hasOp(op, llvm::IsaPred<BarrierOp>);
}

static bool hasSubgroupOp(Operation *op) {
  return hasOp(op, [](Operation *nested) {
    const OpInfo *info = lookupOp(nested);
    return info && info->hasWidth;
  });
}

static Value createCell(SchedBuilder &b, DataType type = DataType::Index) {
  return AllocOp::create(b, BufferType::get(b.getType(type), 0), ValueRange());
}

static Value isClear(SchedBuilder &b, Value cell) {
  return b.eq(b.load(cell, b.index(0)), 0);
}

/// Sets a cell unless it is set.
static void record(SchedBuilder &b, Value cell, Value site) {
  Value first = b.load(cell, b.index(0));
  b.store(b.select(b.eq(first, 0), site, first), cell, b.index(0));
}

/// Runs `op` only while the cell is clear; its results are otherwise zeros.
static void guard(Operation *op, Value cell) {
  // The builder cannot insert before an op that is about to move.
  SchedBuilder b(op);
  b.setInsertionPointAfter(op);
  Values zeros = b.getZeros(op->getResultTypes());
  Values results = b.createIfOr(
      isClear(b, cell),
      [&] {
        op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
        return Values(op->getResults());
      },
      zeros);
  Operation *yield = op->getNextNode();
  for (auto [result, guarded] : llvm::zip_equal(op->getResults(), results))
    result.replaceAllUsesExcept(guarded, yield);
}

/// The same loop as a `while`, which unlike a `for` can be left early.
static WhileOp convertToWhile(ForOp loop) {
  SchedBuilder b(loop);
  Value step = loop.getStep() ? Value(loop.getStep()) : b.index(1);
  Value enter = b.bitAnd(b.lt(loop.getLower(), loop.getUpper()), b.gt(step, 0));
  Values results = b.createWhile(
      concat({enter, loop.getLower()}, loop.getInits()),
      [](ValueRange carried) { return carried[0]; },
      [&](ValueRange carried) {
        Values yielded = b.inlineRegion(loop.getBody(), carried.drop_front());
        Value more = b.isWithin(step, b.sub(loop.getUpper(), carried[1]));
        return concat({more, b.add(carried[1], step)}, yielded);
      });
  replaceOp(loop, ValueRange(results).drop_front(2));
  return results[0].getDefiningOp<WhileOp>();
}

namespace {
/// The cells of one sequential piece of code.
struct Scope {
  Value own;
  /// False in a dispatch with subgroup ops, whose lanes must stay together.
  bool canSkip = true;
  /// In a dispatch with barriers: whether this is invocation 0, and two cells
  /// of workgroup memory.
  Value isLeader = nullptr;
  Value anyFailed = nullptr;
  Value decision = nullptr;
};

/// Lowers the checks under one op of the host, which share a `sched.raise`.
class CheckLowering {
public:
  void lowerHostOp(Operation *op);

private:
  Value lowerCheck(SchedBuilder &b, CheckOp check);
  Value lowerParallel(SchedBuilder &b, Operation *op);
  void lowerIteration(Region &region, Value report, Value start);

  void lowerOps(ArrayRef<Operation *> ops, const Scope &scope,
                bool mayHaveFailed);
  void lowerControl(Operation *op, const Scope &scope);

  SmallVector<int32_t> codes;
  SmallVector<Attribute> messages, places;
};
} // namespace

/// The check's number if it fails, else 0.
Value CheckLowering::lowerCheck(SchedBuilder &b, CheckOp check) {
  codes.push_back(static_cast<int32_t>(check.getCode()));
  messages.push_back(check.getMessageAttr());
  places.push_back(LocationAttr(check.getLoc()));
  Value site = b.select(check.getCondition(), b.index(0),
                        b.index(static_cast<int64_t>(codes.size())));
  check.erase();
  return site;
}

/// The lowest report so far, or 0. A report is kept negated, so that the lowest
/// is the greatest and the zero of a new cell is none.
static Value poll(SchedBuilder &b, Value report) {
  Value kept = b.update(Opcode::AtomicMax, report, b.index(0),
                        b.constant(DataType::U64, 0));
  return b.sub(b.index(0), b.cast(kept, DataType::Index));
}

/// A failed iteration yields values that a combiner's loops may not end on.
static void guardCombiner(Region &combiner, Value report) {
  auto loops = llvm::to_vector(llvm::make_filter_range(
      llvm::make_pointer_range(combiner.front()),
      [](Operation *op) { return hasOp(op, llvm::IsaPred<ForOp, WhileOp>); }));
  if (loops.empty())
    return;
  SchedBuilder b(&combiner.front().front());
  Value cell = createCell(b);
  b.store(poll(b, report), cell, b.index(0));
  for (Operation *loop : loops)
    guard(loop, cell);
}

/// The number of the op's first failed check, or 0. `b` inserts after the op.
Value CheckLowering::lowerParallel(SchedBuilder &b, Operation *op) {
  SchedBuilder before(op);
  Value report = createCell(before, DataType::U64);
  lowerIteration(op->getRegion(0), report, before.index(0));
  if (op->getNumRegions() > 1 && !op->getRegion(1).empty())
    guardCombiner(op->getRegion(1), report);
  if (auto scan = dyn_cast<ScanOp>(op))
    lowerIteration(scan.getConsumer(), report,
                   before.getVolume(scan.getExtents()));
  Value lowest = b.cast(b.load(report, b.index(0)), DataType::Index);
  return b.bitAnd(b.sub(b.index(0), lowest), (int64_t{1} << siteBits) - 1);
}

void CheckLowering::lowerIteration(Region &region, Value report, Value start) {
  Operation *op = region.getParentOp();
  auto ops = llvm::to_vector(llvm::make_pointer_range(region.front()));
  SchedBuilder b(op);
  b.setInsertionPointToStart(&region.front());
  Scope scope{createCell(b)};
  Values extents;
  if (auto dispatch = dyn_cast<DispatchOp>(op)) {
    extents = dispatch.getGrid();
    for (int64_t size : dispatch.getWorkgroup())
      extents.push_back(b.index(size));
    scope.canSkip = !hasSubgroupOp(op);
    if (hasBarrier(op)) {
      Value ids = b.index(0);
      for (Value id : dispatch.getLocalIds())
        ids = b.bitOr(ids, id);
      scope.isLeader = b.eq(ids, 0);
      auto createShared = [&](Type type) {
        return WorkgroupAllocOp::create(b, BufferType::get(type, 0),
                                        ArrayRef<int64_t>());
      };
      scope.anyFailed = createShared(b.getI32Type());
      scope.decision = createShared(b.getI1Type());
    }
  } else {
    extents = getExtents(op);
    if (isa<PairwiseOp>(op))
      extents.push_back(Value(extents[0]));
  }
  // A prefix means nothing if a body of its scan has failed.
  bool followsBodies = region.getRegionNumber() != 0;
  if (followsBodies && hasOp(op, llvm::IsaPred<ForOp, WhileOp>)) {
    Value lowest = poll(b, report);
    Value isBody =
        b.bitAnd(b.ne(lowest, 0), b.lt(b.shr(lowest, siteBits), start));
    record(b, scope.own, b.select(isBody, b.index(muted), b.index(0)));
  }
  lowerOps(ops, scope, followsBodies);

  b.setInsertionPoint(region.front().getTerminator());
  Value site = b.load(scope.own, b.index(0));
  b.createIf(b.gt(site, 0), [&] {
    ValueRange indices = region.getArguments().take_front(extents.size());
    Value position = b.add(start, b.linearize(indices, extents));
    Value key = b.sub(b.index(0), b.bitOr(b.shl(position, siteBits), site));
    b.update(Opcode::AtomicMax, report, b.index(0), b.cast(key, DataType::U64));
  });
}

/// A failure before a barrier precedes every failure after it.
static void voteAt(BarrierOp barrier, const Scope &scope) {
  SchedBuilder b(barrier);
  b.createIf(b.gt(b.load(scope.own, b.index(0)), 0), [&] {
    b.update(Opcode::AtomicOr, scope.anyFailed, b.index(0),
             b.constant(DataType::I32, 1));
  });
  BarrierOp::create(b);
  record(b, scope.own,
         b.select(isClear(b, scope.anyFailed), b.index(0), b.index(muted)));
}

/// Gives every invocation the condition of invocation 0, since one that has
/// failed may have computed another. If that one fails, no failure is earlier.
static Value followLeader(SchedBuilder &b, Value condition,
                          const Scope &scope) {
  b.createIf(scope.isLeader,
             [&] { b.store(condition, scope.decision, b.index(0)); });
  BarrierOp::create(b);
  Value decided = b.load(scope.decision, b.index(0));
  BarrierOp::create(b);
  return decided;
}

void CheckLowering::lowerControl(Operation *op, const Scope &scope) {
  bool isCollective = hasBarrier(op);
  if (auto loop = dyn_cast<ForOp>(op); loop && scope.canSkip)
    op = convertToWhile(loop);
  for (Region &region : op->getRegions())
    lowerOps(llvm::to_vector(llvm::make_pointer_range(region.front())), scope,
             /*mayHaveFailed=*/true);
  if (!scope.canSkip)
    return;

  auto loop = dyn_cast<WhileOp>(op);
  Operation *test = loop ? loop.getBefore().front().getTerminator() : op;
  SchedBuilder b(test);
  Value condition = test->getOperand(0);
  if (loop)
    condition = b.bitAnd(condition, isClear(b, scope.own));
  test->setOperand(0, isCollective ? followLeader(b, condition, scope)
                                   : condition);
}

void CheckLowering::lowerOps(ArrayRef<Operation *> ops, const Scope &scope,
                             bool mayHaveFailed) {
  for (Operation *op : ops) {
    SchedBuilder b(op);
    b.setInsertionPointAfter(op);
    bool fails = hasCheck(op);
    if (auto check = dyn_cast<CheckOp>(op)) {
      record(b, scope.own, lowerCheck(b, check));
    } else if (auto barrier = dyn_cast<BarrierOp>(op)) {
      voteAt(barrier, scope);
      fails = true;
    } else if (isControlFlow(op) && (fails || hasBarrier(op))) {
      lowerControl(op, scope);
      fails = true;
    } else if (op->getNumRegions() != 0 || isa<StoreOp>(op) ||
               op->hasTrait<IsAtomic>()) {
      if (fails)
        record(b, scope.own, lowerParallel(b, op));
      if (mayHaveFailed && scope.canSkip)
        guard(op, scope.own);
    }
    mayHaveFailed |= fails;
  }
}

void CheckLowering::lowerHostOp(Operation *op) {
  SchedBuilder b(op);
  b.setInsertionPointAfter(op);
  Value site;
  if (auto check = dyn_cast<CheckOp>(op)) {
    site = lowerCheck(b, check);
  } else if (isParallel(op)) {
    site = lowerParallel(b, op);
  } else {
    SchedBuilder before(op);
    Scope scope{createCell(before)};
    lowerControl(op, scope);
    site = b.load(scope.own, b.index(0));
  }
  sched::RaiseOp::create(b, site, b.getDenseI32ArrayAttr(codes),
                         b.getArrayAttr(messages), b.getArrayAttr(places));
}

static void lowerHostBlock(Block &block) {
  auto needsHost = [](Operation *op) {
    return isParallel(op) || isHostStep(op) ||
           getOpcode(op) == Opcode::TensorMatmul;
  };
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    if (!hasCheck(op))
      continue;
    if (isControlFlow(op) && hasOp(op, needsHost))
      for (Region &region : op->getRegions())
        lowerHostBlock(region.front());
    else
      CheckLowering().lowerHostOp(op);
  }
}

LogicalResult vyre::lowerChecks(ModuleOp module) {
  for (FuncOp function : module.getOps<FuncOp>())
    lowerHostBlock(function.getBody().front());
  return success();
}
