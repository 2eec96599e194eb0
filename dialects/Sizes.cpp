#include "dialects/Sizes.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

bool vyre::isNonNegative(Value value) {
  if (std::optional<int64_t> constant = getConstantIndex(value))
    return *constant >= 0;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function = dyn_cast<FuncOp>(argument.getOwner()->getParentOp());
    return function &&
           argument.getArgNumber() >= function.getParameters().size();
  }
  Operation *op = value.getDefiningOp();
  return isa<DimOp>(op) ||
         (getOpcode(op) == Opcode::Max &&
          getConstantIndex(op->getOperand(1)).value_or(-1) >= 0);
}

Value vyre::clampSize(IrBuilder &builder, Value size) {
  if (isNonNegative(size))
    return size;
  return getConstantIndex(size) ? builder.index(0)
                                : builder.apply(Opcode::Max, size, 0);
}

Value vyre::getSize(IrBuilder &builder, Value buffer, unsigned axis) {
  if (auto argument = dyn_cast<BlockArgument>(buffer)) {
    auto function = dyn_cast<FuncOp>(argument.getOwner()->getParentOp());
    if (!function)
      return DimOp::create(builder, builder.getIndexType(), buffer, axis);
    int64_t size =
        function.getParameter(argument.getArgNumber()).getShape()[axis];
    if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size))
      return function.getNamedSizes()[*named];
    if (size != ParameterAttr::anySize)
      return builder.index(size);
    return DimOp::create(builder, builder.getIndexType(), buffer, axis);
  }
  return TypeSwitch<Operation *, Value>(buffer.getDefiningOp())
      .Case<AllocOp, SliceOp, BroadcastOp, ReshapeOp>(
          [&](auto op) { return clampSize(builder, op.getSizes()[axis]); })
      .Case([&](WorkgroupAllocOp op) {
        return builder.index(op.getShape()[axis]);
      })
      .Case([&](ArrayOp op) {
        return builder.index(static_cast<int64_t>(op.getElements().size()));
      })
      .Case([&](TransposeOp op) {
        return getSize(builder, op.getSource(), op.getAxes()[axis]);
      })
      .Case([&](PickOp op) {
        return getSize(builder, op.getSource(), axis + op.getIndices().size());
      })
      .Default([&](Operation *) {
        return DimOp::create(builder, builder.getIndexType(), buffer, axis);
      });
}

Values vyre::getSizes(IrBuilder &builder, Value buffer) {
  Values sizes;
  for (unsigned axis = 0; axis < getRank(buffer); ++axis)
    sizes.push_back(getSize(builder, buffer, axis));
  return sizes;
}
