#include "backends/schedule/Ranges.h"

#include "backends/schedule/Host.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;
using Range = HostRanges::Range;

/// Leaves room for many sums, and is beyond any buffer.
static constexpr unsigned usualBits = 48;
static constexpr unsigned mostBits = 62;

bool HostRanges::isOnHost(Value value, unsigned &budget) {
  Operation *op = value.getDefiningOp();
  // The host has to know the extents anyway.
  if (!op || isa<ConstOp, DimOp, sched::StrideOp>(op) ||
      llvm::is_contained(getExtents(form), value))
    return true;
  if (budget == 0 || !canComputeOnHost(op))
    return false;
  --budget;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isOnHost(operand, budget); });
}

Range HostRanges::getExact(Value value) {
  DataType type = getDataType(value);
  unsigned bits = getBitWidth(type) - isSigned(type);
  if (std::optional<uint64_t> constant = getConstantBits(value)) {
    int64_t number =
        llvm::SignExtend64(*constant, isSigned(type) ? getBitWidth(type) : 64);
    value = b.index(number);
    bits = llvm::bit_width(llvm::AbsoluteValue(number));
  }
  value = b.cast(value, DataType::Index);
  return {value, value, b.boolean(true), bits};
}

Range HostRanges::narrow(Range range, unsigned bits) {
  if (range.bits <= bits)
    return range;
  int64_t limit = int64_t{1} << bits;
  Value fits = b.lt(range.high, limit);
  if (!isNonNegative(range.low))
    fits = b.bitAnd(fits, b.gt(range.low, -limit));
  return {range.low, range.high, b.bitAnd(range.isValid, fits), bits};
}

Range HostRanges::multiply(Range x, Range y) {
  if (x.bits + y.bits > mostBits) {
    if (x.bits > y.bits)
      std::swap(x, y);
    x = narrow(x, mostBits / 2);
    y = narrow(y, mostBits - x.bits);
  }
  Range product{b.mul(x.low, y.low), b.mul(x.high, y.high),
                b.bitAnd(x.isValid, y.isValid), x.bits + y.bits};
  if (isNonNegative(x.low) && isNonNegative(y.low))
    return product;
  Values corners{product.high, b.mul(x.low, y.high), b.mul(x.high, y.low)};
  product.high = product.low;
  for (Value corner : corners) {
    product.low = b.min(product.low, corner);
    product.high = b.max(product.high, corner);
  }
  return product;
}

std::optional<Range> HostRanges::getCounterRange(BlockArgument counter) {
  Operation *owner = counter.getOwner()->getParentOp();
  unsigned position = counter.getArgNumber();
  Value lower = b.index(0), upper;
  if (auto loop = dyn_cast<ForOp>(owner); loop && position == 0) {
    lower = loop.getLower();
    upper = loop.getUpper();
  } else if (isParallelForm(owner) && position < getExtents(owner).size() &&
             counter.getParentRegion()->getRegionNumber() != 1) {
    upper = getExtents(owner)[position];
  }
  std::optional<Range> first = get(lower);
  std::optional<Range> end = upper ? get(upper) : std::nullopt;
  if (!first || !end)
    return std::nullopt;
  return Range{first->low, b.sub(end->high, 1),
               b.bitAnd(first->isValid, end->isValid),
               std::max(first->bits, std::min(end->bits + 1, 63U))};
}

std::optional<Range> HostRanges::getResultRange(Operation *op) {
  using enum Opcode;
  Opcode opcode = getOpcode(op);
  if (!llvm::is_contained(
          {Add, Sub, SubSat, Mul, Div, Rem, Min, Max, Select, Cast}, opcode))
    return std::nullopt;
  ValueRange operands = op->getOperands().drop_front(opcode == Select);
  std::optional<Range> first = get(operands.front());
  std::optional<Range> second = get(operands.back());
  if (!first || !second)
    return std::nullopt;
  Range x = *first, y = *second;
  if (opcode == Cast)
    return x;
  if (opcode == Mul)
    return multiply(x, y);
  if (opcode == Add || opcode == Sub || opcode == SubSat)
    for (Range *operand : {&x, &y})
      if (operand->bits >= mostBits)
        *operand = narrow(*operand, usualBits);

  Value isValid = b.bitAnd(x.isValid, y.isValid);
  unsigned bits = std::max(x.bits, y.bits);
  if (opcode == Div || opcode == Rem)
    isValid = b.bitAnd(isValid, b.bitAnd(b.gt(x.low, -1), b.gt(y.low, 0)));
  switch (opcode) {
  case Add:
    return Range{b.add(x.low, y.low), b.add(x.high, y.high), isValid, bits + 1};
  case Div:
    return Range{b.div(x.low, y.high), b.div(x.high, y.low), isValid, x.bits};
  case Rem:
    return Range{b.index(0), b.min(x.high, b.sub(y.high, 1)), isValid, x.bits};
  case Min:
    return Range{b.min(x.low, y.low), b.min(x.high, y.high), isValid, bits};
  case Max:
    return Range{b.max(x.low, y.low), b.max(x.high, y.high), isValid, bits};
  case Select:
    return Range{b.min(x.low, y.low), b.max(x.high, y.high), isValid, bits};
  default:
    return Range{b.sub(x.low, y.high), b.sub(x.high, y.low), isValid, bits + 1};
  }
}

std::optional<Range> HostRanges::compute(Value value) {
  DataType type = getDataType(value);
  if (!isInteger(type) || type == DataType::U64)
    return std::nullopt;
  if (getConstantBits(value))
    return getExact(value);
  if (!form->isAncestor(value.getParentRegion()->getParentOp())) {
    unsigned budget = 64;
    return isOnHost(value, budget) ? std::optional(getExact(value))
                                   : std::nullopt;
  }
  if (auto counter = dyn_cast<BlockArgument>(value))
    return getCounterRange(counter);

  std::optional<Range> range = getResultRange(value.getDefiningOp());
  if (!range || getBitWidth(type) == 64)
    return range;
  // A bound of exactly 2^bits would not fit the type.
  unsigned bits = getBitWidth(type) - isSigned(type);
  range->bits += range->bits == bits;
  range = narrow(*range, bits);
  if (!isSigned(type))
    range->isValid = b.bitAnd(range->isValid, b.gt(range->low, -1));
  return range;
}

std::optional<Range> HostRanges::get(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  if (depth == 32)
    return std::nullopt;
  ++depth;
  std::optional<Range> range = compute(value);
  --depth;
  return known[value] = range;
}

Value HostRanges::isMultiple(Value value, int64_t factor, unsigned depthLeft) {
  if (std::optional<Range> range = get(value);
      range && range->low == range->high)
    return b.eq(b.bitAnd(range->low, factor - 1), 0);
  Operation *op = value.getDefiningOp();
  Opcode opcode = getOpcode(op);
  if (depthLeft == 0 ||
      !llvm::is_contained({Opcode::Add, Opcode::Sub, Opcode::Mul}, opcode))
    return nullptr;
  Value x = isMultiple(op->getOperand(0), factor, depthLeft - 1);
  Value y = isMultiple(op->getOperand(1), factor, depthLeft - 1);
  if (opcode != Opcode::Mul)
    return x && y ? b.bitAnd(x, y) : Value();
  if (x && y)
    return b.bitOr(x, y);
  return x ? x : y;
}

Value HostRanges::estimateWork(Region &region) {
  constexpr int64_t most = 1 << 20, usualTrips = 32, opsInAnIteration = 12;
  auto repeat = [&](Value work, Value counter) {
    std::optional<Range> range = counter ? get(counter) : std::nullopt;
    Value trips =
        range ? b.add(b.sub(range->high, range->low), 1) : b.index(usualTrips);
    return b.min(b.mul(work, b.min(b.max(trips, 1), most)), most);
  };
  int64_t ops = 0;
  Value work = b.index(1);
  region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ++ops;
    if (!isLoopOrForm(op))
      return WalkResult::advance();
    Region &body = op->getRegion(isa<WhileOp>(op));
    Value inner = estimateWork(body);
    if (isParallelForm(op))
      for (Value index : body.getArguments())
        inner = repeat(inner, index);
    else
      inner = repeat(inner, isa<ForOp>(op) ? body.getArgument(0) : Value());
    work = b.add(work, inner);
    return WalkResult::skip();
  });
  return b.min(b.add(work, ops / opsInAnIteration), most);
}
