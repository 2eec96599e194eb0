#include "dialects/transforms/Fold.h"

#include "dialects/Literal.h"

#include "llvm/ADT/APSInt.h"

using namespace llvm;
using namespace vyre;

static constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;

static APSInt toInteger(uint64_t bits, DataType type) {
  return APSInt(APInt(getBitWidth(type), bits), !isSigned(type));
}

static APFloat toFloat(uint64_t bits, DataType type) {
  return {getSemantics(type), APInt(getBitWidth(type), bits)};
}

static uint64_t getKeptBits(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

static uint64_t getCanonicalBits(const APFloat &value) {
  return getKeptBits(value.isNaN() ? APFloat::getQNaN(value.getSemantics())
                                   : value);
}

template <typename Number>
static std::optional<bool> foldComparison(Opcode opcode, const Number &x,
                                          const Number &y) {
  switch (opcode) {
  case Opcode::Eq:
    return x == y;
  case Opcode::Ne:
    return x != y;
  case Opcode::Lt:
    return x < y;
  case Opcode::Le:
    return x <= y;
  case Opcode::Gt:
    return x > y;
  case Opcode::Ge:
    return x >= y;
  default:
    return std::nullopt;
  }
}

static std::optional<APInt> foldInteger(Opcode opcode, const APSInt &x,
                                        const APSInt &y) {
  unsigned width = x.getBitWidth();
  unsigned count = y.getZExtValue() % width;
  switch (opcode) {
  case Opcode::Add:
    return x + y;
  case Opcode::Sub:
    return x - y;
  case Opcode::Mul:
    return x * y;
  case Opcode::Div:
    return y.isZero() ? y : x / y;
  case Opcode::Rem:
    return y.isZero() ? x : x % y;
  case Opcode::Neg:
    return -x;
  case Opcode::Abs:
    return x.abs();
  case Opcode::Min:
    return std::min(x, y);
  case Opcode::Max:
    return std::max(x, y);
  case Opcode::MulHigh:
    return x.isSigned() ? APIntOps::mulhs(x, y) : APIntOps::mulhu(x, y);
  case Opcode::AddSat:
    return x.isSigned() ? x.sadd_sat(y) : x.uadd_sat(y);
  case Opcode::SubSat:
    return x.isSigned() ? x.ssub_sat(y) : x.usub_sat(y);
  case Opcode::And:
    return x & y;
  case Opcode::Or:
    return x | y;
  case Opcode::Xor:
    return x ^ y;
  case Opcode::Not:
    return ~x;
  case Opcode::Shl:
    return x << count;
  case Opcode::Shr:
    return x >> count;
  case Opcode::Rotl:
    return x.rotl(count);
  case Opcode::Rotr:
    return x.rotr(count);
  case Opcode::Popcount:
    return APInt(width, x.popcount());
  case Opcode::Clz:
    return APInt(width, x.countl_zero());
  case Opcode::Ctz:
    return APInt(width, x.countr_zero());
  case Opcode::BitReverse:
    return x.reverseBits();
  default:
    return std::nullopt;
  }
}

static APFloat roundToIntegral(APFloat x, RoundingMode mode) {
  x.roundToIntegral(mode);
  return x;
}

/// The ops whose NaN is the canonical one.
static std::optional<APFloat> foldArithmetic(Opcode opcode,
                                             ArrayRef<APFloat> operands) {
  APFloat x = operands.front();
  const APFloat &y = operands.back();
  switch (opcode) {
  case Opcode::Add:
    return x + y;
  case Opcode::Sub:
    return x - y;
  case Opcode::Mul:
    return x * y;
  case Opcode::Div:
    return x / y;
  case Opcode::Rem:
    x.mod(y);
    return x;
  case Opcode::Fma:
    x.fusedMultiplyAdd(operands[1], operands[2], nearest);
    return x;
  case Opcode::Min:
    return minimum(x, y);
  case Opcode::Max:
    return maximum(x, y);
  case Opcode::Minnum:
    return minimumnum(x, y);
  case Opcode::Maxnum:
    return maximumnum(x, y);
  case Opcode::Floor:
    return roundToIntegral(x, RoundingMode::TowardNegative);
  case Opcode::Ceil:
    return roundToIntegral(x, RoundingMode::TowardPositive);
  case Opcode::Trunc:
    return roundToIntegral(x, RoundingMode::TowardZero);
  case Opcode::Round:
    return roundToIntegral(x, RoundingMode::NearestTiesToAway);
  case Opcode::RoundEven:
    return roundToIntegral(x, nearest);
  case Opcode::Canonicalize:
    return x;
  default:
    return std::nullopt;
  }
}

static std::optional<uint64_t> foldFloat(Opcode opcode,
                                         ArrayRef<APFloat> operands) {
  const APFloat &x = operands.front();
  const APFloat &y = operands.back();
  if (opcode == Opcode::Neg)
    return getKeptBits(-x);
  if (opcode == Opcode::Abs)
    return getKeptBits(abs(x));
  if (opcode == Opcode::Copysign)
    return getKeptBits(APFloat::copySign(x, y));
  if (std::optional<APFloat> result = foldArithmetic(opcode, operands))
    return getCanonicalBits(*result);
  return foldComparison(opcode, x, y);
}

static uint64_t foldCast(uint64_t bits, DataType from, DataType to) {
  if (to == DataType::Bool)
    return isFloat(from) ? !toFloat(bits, from).isZero() : bits != 0;
  if (!isFloat(from)) {
    APSInt x = toInteger(bits, from);
    if (!isFloat(to))
      return x.extOrTrunc(getBitWidth(to)).getZExtValue();
    APFloat result(getSemantics(to));
    result.convertFromAPInt(x, x.isSigned(), nearest);
    return getKeptBits(result);
  }
  APFloat x = toFloat(bits, from);
  bool ignored = false;
  if (isFloat(to)) {
    x.convert(getSemantics(to), nearest, &ignored);
    return getCanonicalBits(x);
  }
  // APFloat saturates, and gives 0 for a NaN, as the spec does.
  APSInt result = toInteger(0, to);
  x.convertToInteger(result, RoundingMode::TowardZero, &ignored);
  return result.getZExtValue();
}

std::optional<uint64_t> vyre::foldScalar(Opcode opcode, DataType type,
                                         DataType result,
                                         ArrayRef<uint64_t> operands) {
  if (operands.empty())
    return std::nullopt;
  if (opcode == Opcode::Select)
    return operands[0] ? operands[1] : operands[2];
  if (opcode == Opcode::Bitcast)
    return operands[0];
  if (opcode == Opcode::Cast)
    return foldCast(operands[0], type, result);
  if (isFloat(type))
    return foldFloat(opcode, map_to_vector<3>(operands, [&](uint64_t bits) {
                       return toFloat(bits, type);
                     }));
  APSInt x = toInteger(operands.front(), type);
  APSInt y = toInteger(operands.back(), type);
  if (std::optional<APInt> folded = foldInteger(opcode, x, y))
    return folded->getZExtValue();
  return foldComparison(opcode, x, y);
}
