#include "backends/schedule/Bounds.h"

#include "backends/schedule/Indexing.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

/// The value that an index runs from 0 or more up to, or null.
static Value getLimit(BlockArgument index) {
  Region *region = index.getParentRegion();
  Operation *owner = region->getParentOp();
  unsigned position = index.getArgNumber();
  if (auto loop = dyn_cast<ForOp>(owner); loop && position == 0) {
    auto lower = dyn_cast<BlockArgument>(loop.getLower());
    if (isNonNegative(loop.getLower()) || (lower && getLimit(lower)))
      return loop.getUpper();
  }
  if (isa<MapOp, ReduceOp, ScanOp>(owner) && region->getRegionNumber() != 1 &&
      position < getExtents(owner).size())
    return getExtents(owner)[position];
  if (auto dispatch = dyn_cast<DispatchOp>(owner);
      dispatch && position < dispatch.getGrid().size())
    return dispatch.getGrid()[position];
  return nullptr;
}

/// A constant that a non-negative index does not exceed.
static std::optional<int64_t> getGreatest(Value index) {
  if (auto argument = dyn_cast<BlockArgument>(index)) {
    auto dispatch = dyn_cast<DispatchOp>(argument.getOwner()->getParentOp());
    if (!dispatch || argument.getArgNumber() < dispatch.getGrid().size())
      return std::nullopt;
    return dispatch.getWorkgroup()[argument.getArgNumber() -
                                   dispatch.getGrid().size()] -
           1;
  }
  Operation *op = index.getDefiningOp();
  Opcode opcode = getOpcode(op);
  if (opcode == Opcode::Cast) {
    DataType source = getTypeOf(op);
    if (!isFloat(source) && !isSigned(source) && getBitWidth(source) < 64)
      return llvm::maxUIntN(getBitWidth(source));
  }
  std::optional<int64_t> constant =
      getConstantIndex(opcode == Opcode::And ? op->getOperand(1) : index);
  return constant >= 0 ? constant : std::nullopt;
}

/// Whether limit <= size, looking through a few levels of `min` and `max`.
static bool isAtMost(Value limit, Value size, unsigned depth = 4) {
  std::optional<int64_t> low = getConstantIndex(limit);
  std::optional<int64_t> high = getConstantIndex(size);
  if (limit == size || (low && high && *low <= *high))
    return true;
  if (depth == 0)
    return false;
  Operation *least = limit.getDefiningOp();
  Operation *most = size.getDefiningOp();
  return (getOpcode(least) == Opcode::Min &&
          llvm::any_of(least->getOperands(),
                       [&](Value operand) {
                         return isAtMost(operand, size, depth - 1);
                       })) ||
         (getOpcode(most) == Opcode::Max &&
          llvm::any_of(most->getOperands(), [&](Value operand) {
            return isAtMost(limit, operand, depth - 1);
          }));
}

/// How far below `size` a positive `limit` is, if it is that less constants.
static std::optional<int64_t> getMargin(Value limit, Value size) {
  constexpr int64_t far = INT32_MAX;
  int64_t margin = 0;
  for (unsigned depth = 0; limit != size; ++depth) {
    Operation *op = limit.getDefiningOp();
    Opcode opcode = getOpcode(op);
    if (depth == 8 ||
        !llvm::is_contained({Opcode::Add, Opcode::SubSat, Opcode::Max}, opcode))
      return std::nullopt;
    int64_t constant = std::clamp(
        getConstantIndex(op->getOperand(1)).value_or(far), -far, far);
    int64_t less = opcode == Opcode::Add ? -constant : constant;
    if (less < 0 || less == far || (opcode == Opcode::Max && less != 0))
      return std::nullopt;
    margin += less;
    limit = op->getOperand(0);
  }
  return margin;
}

bool vyre::isProvablyWithin(Value index, Value size) {
  if (std::optional<int64_t> greatest = getGreatest(index))
    return greatest < getConstantIndex(size);
  LinearForm form = LinearForm::of(index);
  auto counter = form.terms.size() == 1 && form.terms[0].second == 1
                     ? dyn_cast<BlockArgument>(form.terms[0].first)
                     : nullptr;
  Value limit = counter ? getLimit(counter) : nullptr;
  if (!limit)
    return false;
  if (form.constant == 0 && isAtMost(limit, size))
    return true;
  auto loop = dyn_cast<ForOp>(counter.getOwner()->getParentOp());
  int64_t least = loop ? getConstantIndex(loop.getLower()).value_or(0) : 0;
  return form.constant >= -least && getMargin(limit, size) >= form.constant;
}
