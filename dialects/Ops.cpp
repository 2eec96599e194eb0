#include "dialects/Ops.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

OpFoldResult ConstOp::fold(FoldAdaptor) { return getBitsAttr(); }

std::optional<uint64_t> vyre::getConstantBits(Value value) {
  if (auto constant = value.getDefiningOp<ConstOp>())
    return constant.getBits();
  return std::nullopt;
}

std::optional<int64_t> vyre::getConstantIndex(Value value) {
  if (std::optional<uint64_t> bits = getConstantBits(value))
    return static_cast<int64_t>(*bits);
  return std::nullopt;
}

OperandRange vyre::getYielded(Region &region) {
  return region.front().back().getOperands();
}

DataType vyre::getTypeOf(Operation *op, TypeVariable variable) {
  const OpInfo &info = *lookupOp(op);
  for (auto [slot, value] : llvm::zip(info.inputs, op->getOperands()))
    if (slot.variable == variable)
      return getDataType(value);
  for (auto [slot, value] : llvm::zip(info.outputs, op->getResults()))
    if (slot.variable == variable)
      return getDataType(value);
  return DataType::NonExhaustive;
}

Type vyre::getSlotType(MLIRContext *context, const SlotInfo &slot, DataType t,
                       DataType u) {
  DataType type = slot.type;
  if (slot.variable != TypeVariable::None)
    type = slot.variable == TypeVariable::T ? t : u;
  Type scalar = getScalarType(context, type);
  return slot.rank ? BufferType::get(scalar, *slot.rank) : scalar;
}

unsigned vyre::getSubgroupWidth(Operation *op) {
  return op->getAttrOfType<IntegerAttr>(widthAttrName).getInt();
}

std::optional<AtomicAccess> AtomicAccess::match(Operation *op) {
  if (!op->hasTrait<IsAtomic>())
    return std::nullopt;
  OperandRange rest = op->getOperands().drop_front();
  unsigned count = getValueCount(getOpcode(op));
  return AtomicAccess{op->getOperand(0), rest.take_front(count),
                      rest.drop_front(count)};
}

Opcode vyre::getAtomicUpdate(Opcode atomic) {
  static constexpr std::pair<Opcode, Opcode> updates[] = {
      {Opcode::AtomicAdd, Opcode::Add},     {Opcode::AtomicMin, Opcode::Min},
      {Opcode::AtomicMax, Opcode::Max},     {Opcode::AtomicAnd, Opcode::And},
      {Opcode::AtomicOr, Opcode::Or},       {Opcode::AtomicXor, Opcode::Xor},
      {Opcode::AtomicFloatAdd, Opcode::Add}};
  for (auto [known, update] : updates)
    if (known == atomic)
      return update;
  return Opcode::None;
}

bool vyre::isView(Operation *op) {
  return isa_and_nonnull<SliceOp, TransposeOp, BroadcastOp, ReshapeOp, PickOp>(
      op);
}

Value vyre::getRootBuffer(Value buffer) {
  while (isView(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

bool vyre::isParallelForm(Operation *op) {
  return isa_and_nonnull<MapOp, ReduceOp, ScanOp, ContractOp, ScatterOp,
                         PairwiseOp>(op);
}

bool vyre::isParallel(Operation *op) {
  return isParallelForm(op) || isa_and_nonnull<DispatchOp>(op);
}

bool vyre::isControlFlow(Operation *op) {
  return isa_and_nonnull<IfOp, ForOp, WhileOp>(op);
}

OperandRange vyre::getExtents(Operation *form) {
  return TypeSwitch<Operation *, OperandRange>(form)
      .Case<MapOp, ReduceOp, ScanOp, ContractOp, ScatterOp>(
          [](auto op) { return op.getExtents(); })
      .Default([](Operation *op) { return op->getOperands().take_front(); });
}
