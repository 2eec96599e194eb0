#include "dialects/analysis/Ranges.h"

#include "dialects/Sizes.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

/// Beyond these depths a value counts as unknown, which bounds the recursion.
static constexpr unsigned maxRangeDepth = 48;
static constexpr unsigned maxBoundDepth = 8;
static constexpr size_t maxOriginCount = 32;

Range Range::of(DataType type) {
  unsigned width = getBitWidth(type);
  if (type == DataType::Bool)
    return {0, 1};
  if (isSigned(type) || width == 64)
    return {llvm::minIntN(width), llvm::maxIntN(width)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(width))};
}

std::optional<Range> Ranges::apply(Opcode opcode, Range x, Range y,
                                   DataType type) {
  Range result{INT64_MAX, INT64_MIN};
  for (int64_t a : {x.low, x.high})
    for (int64_t b : {y.low, y.high}) {
      int64_t corner = 0;
      if (opcode == Opcode::Add   ? llvm::AddOverflow(a, b, corner)
          : opcode == Opcode::Sub ? llvm::SubOverflow(a, b, corner)
                                  : llvm::MulOverflow(a, b, corner))
        return std::nullopt;
      result = {std::min(result.low, corner), std::max(result.high, corner)};
    }
  return Range::of(type).contains(result) ? std::optional(result)
                                          : std::nullopt;
}

/// Whether a combiner's result is always that position of one of its operands.
static bool chooses(Region &combiner, unsigned position) {
  OperandRange results = getYielded(combiner);
  Operation *op = results[position].getDefiningOp();
  return getOpcode(op) == Opcode::Select &&
         llvm::all_of(op->getOperands().drop_front(), [&](Value operand) {
           return operand == combiner.getArgument(position) ||
                  operand == combiner.getArgument(results.size() + position);
         });
}

/// What `value` is directly a copy of; nothing if it is computed.
static Values getDirectOrigins(Value value, Operation *scope) {
  auto result = dyn_cast<OpResult>(value);
  Operation *op =
      result ? result.getOwner() : value.getParentRegion()->getParentOp();
  // A `for` receives its counter before the carried values.
  unsigned position = result ? result.getResultNumber()
                             : cast<BlockArgument>(value).getArgNumber() - 1;
  if (auto loop = dyn_cast<ForOp>(op); loop && value != loop.getCounter())
    return {loop.getInits()[position], getYielded(loop.getBody())[position]};
  if (!result)
    return {};
  if (getOpcode(op) == Opcode::Select)
    return op->getOperands().drop_front();
  if (isa<IfOp>(op))
    return {getYielded(op->getRegion(0))[position],
            getYielded(op->getRegion(1))[position]};
  if (isa<ReduceOp, ContractOp>(op) && !op->getRegion(1).empty() &&
      chooses(op->getRegion(1), position))
    return {op->getOperand(getExtents(op).size() + position),
            getYielded(op->getRegion(0))[position]};

  auto load = dyn_cast<LoadOp>(op);
  auto alloc =
      load ? getRootBuffer(load.getBuffer()).getDefiningOp<AllocOp>() : nullptr;
  if (!alloc)
    return {};
  while (scope && !scope->isAncestor(alloc)) {
    scope = scope->getParentOp();
    if (!isa<IfOp>(scope) && !scope->isAncestor(alloc))
      return {};
  }
  Values stored{Value()};
  for (Operation *accessor : getAccessors(alloc)) {
    if (auto store = dyn_cast<StoreOp>(accessor))
      stored.push_back(store.getValue());
    else if (!isa<LoadOp, ReturnOp>(accessor))
      return {};
  }
  return stored;
}

SmallVector<Value> vyre::getOrigins(Value value, Operation *scope) {
  llvm::SmallSetVector<Value, 8> seen;
  seen.insert(value);
  Values origins;
  for (size_t next = 0; next < seen.size(); ++next) {
    Values direct = seen[next] ? getDirectOrigins(seen[next], scope) : Values();
    if (direct.empty())
      origins.push_back(seen[next]);
    seen.insert_range(direct);
    if (seen.size() > maxOriginCount)
      return {value};
  }
  return origins;
}

Range Ranges::get(Value value, unsigned depth) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  // The whole type is the answer for a value that leads back to itself.
  Range range = known[value] = Range::of(getDataType(value));
  if (depth < maxRangeDepth && !isFloat(getDataType(value)))
    range = compute(value, depth + 1).value_or(range);
  return known[value] = range;
}

std::optional<Range> Ranges::compute(Value value, unsigned depth) {
  DataType type = getDataType(value);
  if (std::optional<uint64_t> bits = getConstantBits(value)) {
    int64_t constant = isSigned(type)
                           ? llvm::SignExtend64(*bits, getBitWidth(type))
                           : static_cast<int64_t>(*bits);
    return Range{constant, constant};
  }
  auto getCounterRange = [&](int64_t low, Value limit) {
    int64_t high = get(limit, depth).high;
    return Range{low, high > low ? high - 1 : low};
  };
  if (Value extent = getExtent(value))
    return getCounterRange(0, extent);
  Operation *op = value.getDefiningOp();
  if (auto loop = dyn_cast<ForOp>(value.getParentRegion()->getParentOp());
      loop && value == loop.getCounter())
    return getCounterRange(get(loop.getLower(), depth).low, loop.getUpper());
  if (isa_and_nonnull<DimOp>(op) ||
      (!op && type == DataType::Index && isNonNegative(value)))
    return Range{0, INT64_MAX};

  if (Values origins = getOrigins(value); origins.front() != value) {
    Range all{INT64_MAX, INT64_MIN};
    for (Value origin : origins) {
      Range each = origin ? get(origin, depth) : Range{0, 0};
      all = {std::min(all.low, each.low), std::max(all.high, each.high)};
    }
    return all;
  }

  const OpInfo *info = op ? lookupOp(op) : nullptr;
  if (!info || !info->isScalar() || isFloat(getDataType(op->getOperand(0))))
    return std::nullopt;
  Range x = get(op->getOperand(0), depth);
  Range y = get(op->getOperands().back(), depth);
  bool isNatural = x.low >= 0 && y.low >= 0;
  bool isOrdered = isNatural || getDataType(op->getOperand(0)) != DataType::U64;
  auto unless = [](bool fails, Range range) {
    return fails ? std::nullopt : std::optional(range);
  };
  switch (info->opcode) {
  case Opcode::Cast:
  case Opcode::Bitcast:
    return unless(!Range::of(type).contains(x), x);
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
    return apply(info->opcode, x, y, type);
  case Opcode::Neg:
    return apply(Opcode::Sub, {0, 0}, x, type);
  case Opcode::Min:
    return unless(!isOrdered,
                  {std::min(x.low, y.low), std::min(x.high, y.high)});
  case Opcode::Max:
    return unless(!isOrdered,
                  {std::max(x.low, y.low), std::max(x.high, y.high)});
  case Opcode::Div:
    return unless(!isNatural, {0, x.high / std::max<int64_t>(y.low, 1)});
  case Opcode::Rem:
    return unless(!isNatural,
                  {0, y.low > 0 ? std::min(x.high, y.high - 1) : x.high});
  case Opcode::Shr:
    return unless(x.low < 0, {0, x.high});
  case Opcode::And:
    return unless(y.low < 0, {0, y.high});
  case Opcode::Lt:
    return unless(!isOrdered || x.high >= y.low, {1, 1});
  case Opcode::Le:
    return unless(!isOrdered || x.high > y.low, {1, 1});
  case Opcode::Gt:
    return unless(!isOrdered || x.low <= y.high, {1, 1});
  case Opcode::Ge:
    return unless(!isOrdered || x.low < y.high, {1, 1});
  default:
    return std::nullopt;
  }
}

namespace {
/// With no builder it only decides, and any non-null value means success.
class UpperBounds {
public:
  UpperBounds(IrBuilder *builder, Operation *scope)
      : builder(builder), scope(scope) {}

  Value get(Value value, unsigned depth = 0) {
    if (isAvailable(value, scope) && isSigned(getDataType(value)))
      return builder ? builder->cast(value, DataType::Index) : value;
    if (Range range = ranges.get(value); range.low == range.high)
      return builder ? builder->index(range.high) : value;
    if (depth == maxBoundDepth)
      return nullptr;
    return compute(value, depth + 1);
  }

private:
  bool has(Value value, unsigned depth) {
    return static_cast<bool>(UpperBounds(nullptr, scope).get(value, depth));
  }
  Value apply(Opcode opcode, Value x, Value y) {
    if (!x || !y)
      return nullptr;
    return builder ? builder->apply(opcode, {x, y}) : x;
  }
  Value constant(int64_t value, Value standIn) {
    return builder ? builder->index(value) : standIn;
  }

  Value compute(Value value, unsigned depth) {
    if (Value extent = getExtent(value))
      return apply(Opcode::Sub,
                   apply(Opcode::Max, get(extent, depth), constant(0, value)),
                   constant(1, value));
    if (Values origins = getOrigins(value, scope); origins.front() != value) {
      Value bound = constant(0, value);
      for (Value origin : origins)
        if (origin)
          bound = apply(Opcode::Max, bound, get(origin, depth));
      return bound;
    }
    Operation *op = value.getDefiningOp();
    if (!op || op->getNumOperands() == 0 || !isSigned(getDataType(value)))
      return nullptr;
    Value x = op->getOperand(0);
    Value y = op->getOperands().back();
    switch (getOpcode(op)) {
    case Opcode::Cast:
      return isSigned(getDataType(x)) &&
                     Range::of(getDataType(value)).contains(ranges.get(x))
                 ? get(x, depth)
                 : Value();
    case Opcode::Max:
      return apply(Opcode::Max, get(x, depth), get(y, depth));
    case Opcode::Min:
      return get(has(y, depth) ? y : x, depth);
    case Opcode::Add:
    case Opcode::Mul:
      return boundArithmetic(op, depth);
    case Opcode::Sub:
      return doesNotWrap(op) && ranges.get(y).low >= 0 ? get(x, depth)
                                                       : Value();
    case Opcode::Div:
    case Opcode::Rem:
      return ranges.get(x).low >= 0 && ranges.get(y).low >= 0 ? get(x, depth)
                                                              : Value();
    default:
      return nullptr;
    }
  }

  bool doesNotWrap(Operation *op) {
    return Ranges::apply(getOpcode(op), ranges.get(op->getOperand(0)),
                         ranges.get(op->getOperand(1)), getTypeOf(op))
        .has_value();
  }

  /// A bound may exceed its operand's range, so each is clamped to that first.
  Value boundArithmetic(Operation *op, unsigned depth) {
    Values bounds;
    for (Value operand : op->getOperands()) {
      Range range = ranges.get(operand);
      if (getOpcode(op) == Opcode::Mul && range.low < 0)
        return nullptr;
      bounds.push_back(range.low == range.high
                           ? constant(range.high, operand)
                           : apply(Opcode::Min, get(operand, depth),
                                   constant(range.high, operand)));
    }
    return doesNotWrap(op) ? apply(getOpcode(op), bounds[0], bounds[1])
                           : Value();
  }

  IrBuilder *builder;
  Operation *scope;
  Ranges ranges;
};
} // namespace

bool vyre::hasUpperBound(Value value, Operation *scope) {
  return static_cast<bool>(UpperBounds(nullptr, scope).get(value));
}

Value vyre::buildUpperBound(IrBuilder &builder, Value value, Operation *scope) {
  return UpperBounds(&builder, scope).get(value);
}
