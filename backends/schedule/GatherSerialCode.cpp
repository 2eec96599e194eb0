#include "backends/schedule/Host.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"
#include "dialects/analysis/Dependents.h"

#include "mlir/IR/Iterators.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace vyre;

/// A larger buffer in a loop is the Plan's to allocate, not a kernel's.
static constexpr int64_t maxSerialPrivateBytes = 4096;

std::optional<plan::Operator> vyre::getHostOperator(Operation *op) {
  using plan::Operator;
  static constexpr std::pair<Opcode, Operator> operators[] = {
      {Opcode::Add, Operator::Add},      {Opcode::Sub, Operator::Sub},
      {Opcode::Mul, Operator::Mul},      {Opcode::Div, Operator::Div},
      {Opcode::Rem, Operator::Rem},      {Opcode::Min, Operator::Min},
      {Opcode::Max, Operator::Max},      {Opcode::And, Operator::And},
      {Opcode::Or, Operator::Or},        {Opcode::Xor, Operator::Xor},
      {Opcode::Eq, Operator::Eq},        {Opcode::Ne, Operator::Ne},
      {Opcode::Lt, Operator::Lt},        {Opcode::Le, Operator::Le},
      {Opcode::Gt, Operator::Gt},        {Opcode::Ge, Operator::Ge},
      {Opcode::Select, Operator::Select}};
  Opcode opcode = getOpcode(op);
  // A register holds an integer already extended to 64 bits.
  if (opcode == Opcode::Cast && !isFloat(getTypeOf(op)) &&
      isInteger(getTypeOf(op, TypeVariable::U)))
    return Operator::Move;
  for (auto [known, result] : operators)
    if (known == opcode && !isFloat(getTypeOf(op)) &&
        getTypeOf(op) != DataType::U64)
      return result;
  return std::nullopt;
}

bool vyre::canComputeOnHost(Operation *op) {
  switch (getOpcode(op)) {
  case Opcode::Neg:
  case Opcode::Not:
    return !isFloat(getTypeOf(op));
  case Opcode::SubSat:
    return getTypeOf(op) == DataType::Index;
  default:
    return getHostOperator(op).has_value();
  }
}

/// Arithmetic on sizes and conditions, which no kernel need be launched for.
static bool isBookkeeping(Operation *op) {
  auto isSizeOrCondition = [](Type type) {
    return type.isIndex() || type.isInteger(1);
  };
  return canComputeOnHost(op) && isSizeOrCondition(op->getResultTypes()[0]) &&
         (getOpcode(op) == Opcode::Cast ||
          llvm::all_of(op->getOperandTypes(), isSizeOrCondition));
}

bool vyre::isHostStep(Operation *op) {
  if (auto alloc = dyn_cast<AllocOp>(op)) {
    std::optional<int64_t> count = getStaticCount(alloc);
    return !count || *count * getByteSize(getDataType(alloc.getType())) >
                         maxSerialPrivateBytes;
  }
  return isa<sched::LaunchOp, sched::ScratchOp, sched::RaiseOp>(op);
}

namespace {
class SerialGatherer {
public:
  SerialGatherer(FuncOp function, uint32_t maxBuffers)
      : function(function), maxBuffers(maxBuffers) {}
  void run();

private:
  void gather(Block &block);
  void markNeeded(Operation *user);
  void passThroughCells(Operation *control);
  void launch(ArrayRef<Operation *> ops, Operation *before);

  FuncOp function;
  uint32_t maxBuffers;
  /// The device words in which scalars pass from kernel to kernel.
  Value cells;
  int64_t cellCount = 0;
  /// Host operators on which a step of the host depends.
  llvm::DenseSet<Operation *> needed;
};
} // namespace

static bool isStructural(Operation *op) {
  return isa<AllocOp>(op) || op->hasTrait<OpTrait::IsTerminator>() ||
         hasOp(op, isHostStep);
}

void SerialGatherer::markNeeded(Operation *user) {
  Values pending(user->getOperands());
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (op && canComputeOnHost(op) && needed.insert(op).second)
      llvm::append_range(pending, op->getOperands());
  }
}

void SerialGatherer::launch(ArrayRef<Operation *> ops, Operation *before) {
  if (ops.empty())
    return;
  SchedBuilder b(before);
  b.setLoc(ops.back()->getLoc());
  Value one = b.index(1);
  sched::LaunchOp serial = b.createLaunch(one, one, 1, [&](Value, Value) {
    for (Operation *op : ops)
      op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  });

  SchedBuilder inside(serial.getBody().front().getTerminator());
  auto isOutside = [&](OpOperand &use) {
    return !serial->isProperAncestor(use.getOwner());
  };
  for (Operation *op : ops) {
    if (isa<ForOp, WhileOp>(op))
      serial->setLoc(op->getLoc());
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUses(), isOutside)) {
        Value read =
            sched::ReadOp::create(b, result.getType(), cells, cellCount);
        result.replaceUsesWithIf(read, isOutside);
        inside.store(inside.toWord(result), cells, inside.index(cellCount++));
      }
  }
  lowerPrivateAllocs(serial);
}

/// The host has no use for a float, and would wait for a kernel just to hand it
/// to the next.
void SerialGatherer::passThroughCells(Operation *control) {
  SmallVector<Operation *> senders{control};
  for (Region &region : control->getRegions())
    senders.push_back(region.front().getTerminator());
  llvm::DenseMap<Value, int64_t> cellOf;
  for (Operation *sender : senders)
    for (OpOperand &operand : sender->getOpOperands()) {
      SmallVector<Value, 2> targets = getFlowTargets(operand);
      DataType type = getDataType(operand.get());
      if (targets.empty() || !isFloat(type))
        continue;
      auto [cell, isNew] = cellOf.try_emplace(targets[0], cellCount);
      cellCount += isNew;
      SchedBuilder b(sender);
      b.store(b.toWord(operand.get()), cells, b.index(cell->second));
      operand.set(b.constant(type, 0));
      for (Value target : isNew ? targets : SmallVector<Value, 2>()) {
        b.setInsertionPointAfterValue(target);
        target.replaceAllUsesWith(
            sched::ReadOp::create(b, target.getType(), cells, cell->second));
      }
    }
}

/// The buffers that a kernel needs in order to run `root`.
static SmallVector<Value> getOuterBuffers(Operation *root) {
  SmallVector<Value> buffers;
  root->walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (auto read = operand.getDefiningOp<sched::ReadOp>())
        operand = read.getBuffer();
      if (isa<BufferType>(operand.getType()) &&
          !root->isAncestor(operand.getParentRegion()->getParentOp()))
        buffers.push_back(operand);
    }
  });
  return buffers;
}

void SerialGatherer::gather(Block &block) {
  for (Operation &op : block) {
    if (!isStructural(&op))
      continue;
    if (isControlFlow(&op))
      passThroughCells(&op);
    markNeeded(&op);
  }

  llvm::SetVector<Operation *> open;
  llvm::DenseSet<Value> openBuffers;
  auto isOpen = [&](Value value) {
    return open.contains(value.getDefiningOp());
  };
  auto isOnDevice = [&](Value value) {
    return isOpen(value) || value.getDefiningOp<sched::ReadOp>();
  };
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    if (isa<ConstOp, DimOp, sched::StrideOp, sched::AddressOp, sched::ReadOp,
            ArrayOp>(op))
      continue;
    if (auto local = dyn_cast<sched::LocalOp>(op)) {
      // Several kernels may share it here.
      SchedBuilder b(op);
      replaceOp(
          op, b.createScratch(local.getType().getElementType(),
                              b.index(static_cast<int64_t>(local.getCount()))));
      continue;
    }
    bool structural = isStructural(op);
    bool onHost =
        structural || needed.contains(op) ||
        (isBookkeeping(op) && llvm::none_of(op->getOperands(), isOnDevice));
    if (!onHost) {
      SmallVector<Value> buffers = getOuterBuffers(op);
      openBuffers.insert_range(buffers);
      if (openBuffers.size() > maxBuffers)
        launch(open.takeVector(), op);
      if (open.empty()) {
        openBuffers = {cells};
        openBuffers.insert_range(buffers);
      }
      open.insert(op);
      continue;
    }
    // The open ops are launched at a later place than they stand, which only
    // another launch, control flow or a reader of their results could notice.
    if ((structural && !isa<AllocOp, sched::ScratchOp>(op)) ||
        llvm::any_of(op->getOperands(), isOpen))
      launch(open.takeVector(), op);
    if (isControlFlow(op))
      for (Region &region : op->getRegions())
        gather(region.front());
  }
}

/// Whether a few scalar ops compute a value from what the host holds.
static bool isCheap(Value value, unsigned &budget) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return !isFloat(getDataType(value)) ||
           isa<FuncOp>(value.getParentRegion()->getParentOp());
  if (isa<ConstOp, DimOp>(op))
    return true;
  const OpInfo *info = lookupOp(op);
  if (!info || !info->isScalar() || budget == 0)
    return false;
  --budget;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isCheap(operand, budget); });
}

/// A kernel computes such a value for itself, and so needs no launch before it.
static void recomputeInputs(sched::LaunchOp launch) {
  llvm::SetVector<Value> inputs;
  getUsedValuesDefinedAbove(launch.getBody(), inputs);
  SchedBuilder b(&launch.getBody().front().front());
  IRMapping copies;
  auto copy = [&](auto &self, Value value) -> void {
    Operation *op = value.getDefiningOp();
    if (!op || isa<ConstOp, DimOp>(op) || isBookkeeping(op) ||
        copies.contains(value))
      return;
    for (Value operand : op->getOperands())
      self(self, operand);
    b.clone(*op, copies);
  };
  for (Value input : inputs)
    if (unsigned budget = 24; isCheap(input, budget))
      copy(copy, input);
  for (Value input : inputs)
    if (Value own = copies.lookupOrNull(input))
      replaceAllUsesInRegionWith(input, own, launch.getBody());
}

void SerialGatherer::run() {
  function.walk(recomputeInputs);
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    const OpInfo *info = lookupOp(op);
    if (info && info->isScalar() && op->use_empty())
      op->erase();
  });
  function.walk([](AllocOp alloc) {
    SchedBuilder b(alloc);
    for (OpOperand &size : alloc->getOpOperands())
      size.set(clampSize(b, size.get()));
  });

  Block &entry = function.getBody().front();
  SchedBuilder b(&entry.front());
  Value count = b.index(0);
  cells = b.createScratch(b.getType(DataType::U64), count)[0];
  gather(entry);
  count.getDefiningOp<ConstOp>().setBits(cellCount);
  if (cells.use_empty())
    cells.getDefiningOp()->erase();
}

void vyre::gatherSerialCode(FuncOp function, uint32_t maxBuffers) {
  SerialGatherer(function, maxBuffers).run();
}
