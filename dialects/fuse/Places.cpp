#include "dialects/fuse/Places.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

static bool areAll(ValueRange values, int64_t constant) {
  return llvm::all_of(
      values, [&](Value value) { return getConstantIndex(value) == constant; });
}

/// Moves `place` to the source of its base, if its indices stay the same values
/// there.
static bool stepToSource(Place &place) {
  Operation *view = place.base.getDefiningOp();
  Values indices = place.indices;
  if (auto transpose = dyn_cast_if_present<TransposeOp>(view)) {
    for (auto [axis, index] : llvm::zip(transpose.getAxes(), place.indices))
      indices[axis] = index;
  } else if (auto pick = dyn_cast_if_present<PickOp>(view)) {
    indices = concat(pick.getIndices(), place.indices);
  } else if (auto broadcast = dyn_cast_if_present<BroadcastOp>(view)) {
    indices = llvm::map_to_vector(
        broadcast.getAxes(), [&](int64_t axis) { return place.indices[axis]; });
  } else if (auto slice = dyn_cast_if_present<SliceOp>(view);
             !slice || !areAll(slice.getOffsets(), 0) ||
             !areAll(slice.getSteps(), 1)) {
    return false;
  }
  if (isa<BroadcastOp, SliceOp>(view))
    for (auto [axis, index] : llvm::enumerate(place.indices))
      place.isExact &= isWithinAxis(index, place.base, axis);
  place.base = view->getOperand(0);
  place.indices = std::move(indices);
  return true;
}

Place fuse::getPlace(Operation *access) {
  Place place;
  if (auto load = dyn_cast<LoadOp>(access))
    place = {load.getBuffer(), load.getIndices()};
  else if (auto store = dyn_cast<StoreOp>(access))
    place = {store.getBuffer(), store.getIndices()};
  else if (std::optional<AtomicAccess> atomic = AtomicAccess::match(access))
    place = {atomic->buffer, atomic->indices};
  while (place.base && stepToSource(place))
    ;
  return place;
}

Block::BlockArgListType fuse::getIndices(Region &region) {
  Operation *owner = region.getParentOp();
  if (isa<ForOp>(owner))
    return region.getArguments().take_front();
  if (!isParallelForm(owner) || region.getRegionNumber() == 1)
    return {};
  return region.getArguments().take_front(
      isa<PairwiseOp>(owner) ? 2 : getExtents(owner).size());
}

Value fuse::getExtentOf(Value index) {
  auto argument = dyn_cast<BlockArgument>(index);
  if (!argument ||
      argument.getArgNumber() >= getIndices(*argument.getParentRegion()).size())
    return nullptr;
  Operation *owner = argument.getOwner()->getParentOp();
  if (auto loop = dyn_cast<ForOp>(owner))
    return getConstantIndex(loop.getLower()) >= 0 ? loop.getUpper() : Value();
  return getExtents(
      owner)[isa<PairwiseOp>(owner) ? 0 : argument.getArgNumber()];
}

/// A negative extent or size counts as 0, so clamping one changes nothing.
static Value stripClamp(Value size) {
  Operation *op = size.getDefiningOp();
  return getOpcode(op) == Opcode::Max &&
                 getConstantIndex(op->getOperand(1)) == 0
             ? op->getOperand(0)
             : size;
}

bool fuse::isSameExtent(Value first, Value second) {
  std::optional<int64_t> constant = getConstantIndex(first);
  return stripClamp(first) == stripClamp(second) ||
         (constant && constant == getConstantIndex(second));
}

namespace {
/// The size of an axis, as far as it is written anywhere.
struct AxisSize {
  Value value = nullptr;
  std::optional<int64_t> constant = std::nullopt;
};
} // namespace

/// Unlike `getSize`, this builds nothing.
static AxisSize findSize(Value buffer, unsigned axis) {
  if (auto argument = dyn_cast<BlockArgument>(buffer)) {
    auto function = cast<FuncOp>(argument.getOwner()->getParentOp());
    int64_t size =
        function.getParameter(argument.getArgNumber()).getShape()[axis];
    if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size))
      return {function.getNamedSizes()[*named]};
    return size == ParameterAttr::anySize ? AxisSize()
                                          : AxisSize{.constant = size};
  }
  return TypeSwitch<Operation *, AxisSize>(buffer.getDefiningOp())
      .Case<AllocOp, SliceOp, BroadcastOp, ReshapeOp>([&](auto op) {
        Value size = op.getSizes()[axis];
        return AxisSize{size, getConstantIndex(size)};
      })
      .Case([&](TransposeOp op) {
        return findSize(op.getSource(), op.getAxes()[axis]);
      })
      .Case([&](PickOp op) {
        return findSize(op.getSource(), axis + op.getIndices().size());
      })
      .Default([](Operation *) { return AxisSize(); });
}

bool fuse::isExtentOfAxis(Value extent, Value buffer, unsigned axis) {
  if (auto dim = extent.getDefiningOp<DimOp>();
      dim && dim.getBuffer() == buffer && dim.getAxis() == axis)
    return true;
  AxisSize size = findSize(buffer, axis);
  return (size.value && isSameExtent(extent, size.value)) ||
         (size.constant && size.constant == getConstantIndex(extent));
}

static bool isBelowConstant(Value index, std::optional<int64_t> bound) {
  if (std::optional<int64_t> constant = getConstantIndex(index))
    return *constant >= 0 && constant < bound;
  Value extent = getExtentOf(index);
  return extent && getConstantIndex(extent) &&
         getConstantIndex(extent) <= bound;
}

bool fuse::isBelow(Value index, Value extent) {
  Value own = getExtentOf(index);
  return (own && isSameExtent(own, extent)) ||
         isBelowConstant(index, getConstantIndex(extent));
}

bool fuse::isWithinAxis(Value index, Value buffer, unsigned axis) {
  Value extent = getExtentOf(index);
  return (extent && isExtentOfAxis(extent, buffer, axis)) ||
         isBelowConstant(index, findSize(buffer, axis).constant);
}

bool fuse::isDefinedOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

Value fuse::stripOffset(Value index, Operation *scope) {
  Operation *op = index.getDefiningOp();
  if (getOpcode(op) == Opcode::Add || getOpcode(op) == Opcode::Sub)
    for (unsigned side : {0, 1})
      if (isDefinedOutside(op->getOperand(1 - side), scope))
        return op->getOperand(side);
  return index;
}

Value fuse::buildGuarded(IrBuilder &builder, Value value,
                         ArrayRef<std::pair<Value, Value>> bounds) {
  if (bounds.empty() || getConstantBits(value) == 0U)
    return value;
  Value inside;
  auto require = [&](Value condition) {
    inside =
        inside ? builder.apply(Opcode::And, {inside, condition}) : condition;
  };
  for (auto [index, bound] : bounds) {
    if (!getExtentOf(index))
      require(builder.apply(Opcode::Ge, index, 0));
    require(builder.apply(Opcode::Lt, {index, bound}));
  }
  return builder.apply(
      Opcode::Select, {inside, value, builder.constant(getDataType(value), 0)});
}
