// One row for each op of records/Scalar.td, in the same order.
//
// An integer rule computes the exact result, which the caller wraps. A float
// rule computes in `double` and then rounds to its type. For add, sub, mul, div
// and sqrt that equals rounding once, since a double has more than twice the
// precision, plus two bits, of any narrower type (Figueroa, 1995). For fma and
// for conversions from integers it does not, so those use `roundSum`.

#include "conform/reference/Scalar.h"

#include "ir/core/FloatMode.h"

using namespace vyre;
using namespace vyre::reference;

using In = const ScalarOperands &;

static Wide clamp(Wide value, const NumberFormat &type) {
  return std::clamp(value, type.getLowest(), type.getHighest());
}

static uint64_t rotateLeft(In in, uint64_t count) {
  count %= in.t.width;
  return count == 0 ? in.x : in.x << count | in.x >> (in.t.width - count);
}

static uint64_t reverseBits(In in) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < in.t.width; ++bit)
    reversed = reversed << 1 | (in.x >> bit & 1);
  return reversed;
}

static double minimum(double x, double y) {
  if (std::isnan(x) || std::isnan(y))
    return NAN;
  return x < y || (x == y && std::signbit(x)) ? x : y;
}

static double maximum(double x, double y) { return -minimum(-x, -y); }

/// `x`, unless it is a NaN.
static double numberOr(double x, double other) {
  return std::isnan(x) ? other : x;
}

static uint64_t fuse(In in) {
  double x = in.t.toReal(in.x);
  double y = in.t.toReal(in.y);
  double z = in.t.toReal(in.z);
  // The product of two narrower floats is exact.
  return in.t.width == 64 ? in.t.round(std::fma(x, y, z))
                          : in.t.roundSum(x * y, z);
}

static uint64_t castInteger(In in) {
  Wide value = in.t.toInteger(in.x);
  if (in.result.width == 1)
    return value != 0;
  if (!in.result.isFloat())
    return static_cast<uint64_t>(value);
  // Each half is exact as a double.
  return in.result.roundSum(
      static_cast<double>(static_cast<int64_t>(value >> 32)) * 0x1p32,
      static_cast<uint32_t>(value));
}

static uint64_t castFloat(In in) {
  double value = in.t.toReal(in.x);
  if (in.result.width == 1)
    return value != 0;
  if (in.result.isFloat())
    return in.result.round(value);
  auto truncated =
      static_cast<Wide>(std::clamp(numberOr(value, 0), -0x1p64, 0x1p64));
  return static_cast<uint64_t>(clamp(truncated, in.result));
}

// The four views that a rule may take of its operands `x` and `y`.
#define RULE(Type, read, ...)                                                  \
  [](In in) {                                                                  \
    [[maybe_unused]] const NumberFormat &t = in.t;                             \
    [[maybe_unused]] Type x = read(in.x);                                      \
    [[maybe_unused]] Type y = read(in.y);                                      \
    return static_cast<uint64_t>(__VA_ARGS__);                                 \
  }
#define BITS(...) RULE(uint64_t, , __VA_ARGS__)
#define INTEGER(...) RULE(Wide, t.toInteger, __VA_ARGS__)
#define REAL(...) RULE(double, t.toReal, __VA_ARGS__)
#define ROUNDED(...) REAL(t.round(__VA_ARGS__))

namespace {
struct Row {
  Opcode opcode;
  /// `bool` counts as an unsigned integer of one bit.
  ScalarFunction::Rule onIntegers;
  ScalarFunction::Rule onFloats = nullptr;
};
} // namespace

static constexpr Row rows[] = {
    {Opcode::Add, BITS(x + y), ROUNDED(x + y)},
    {Opcode::Sub, BITS(x - y), ROUNDED(x - y)},
    {Opcode::Mul, BITS((x * y)), ROUNDED((x * y))},
    {Opcode::Div, INTEGER(y == 0 ? 0 : x / y), ROUNDED(x / y)},
    {Opcode::Rem, INTEGER(y == 0 ? x : x % y), ROUNDED(std::fmod(x, y))},
    {Opcode::Neg, BITS(0 - x), BITS(x ^ t.getSignBit())},
    {Opcode::Abs, INTEGER(x < 0 ? -x : x), BITS(x & ~t.getSignBit())},
    {Opcode::Min, INTEGER(std::min(x, y)), ROUNDED(minimum(x, y))},
    {Opcode::Max, INTEGER(std::max(x, y)), ROUNDED(maximum(x, y))},
    {Opcode::MulHigh, INTEGER(static_cast<__uint128_t>(x) * y >> t.width)},
    {Opcode::AddSat, INTEGER(clamp(x + y, t))},
    {Opcode::SubSat, INTEGER(clamp(x - y, t))},

    {Opcode::And, BITS((x & y))},
    {Opcode::Or, BITS(x | y)},
    {Opcode::Xor, BITS(x ^ y)},
    {Opcode::Not, BITS(~x)},
    {Opcode::Shl, BITS(x << y % t.width)},
    {Opcode::Shr, INTEGER(x >> in.y % t.width)},
    {Opcode::Rotl, BITS(rotateLeft(in, y))},
    {Opcode::Rotr, BITS(rotateLeft(in, 0 - y))},
    {Opcode::Popcount, BITS(std::popcount(x))},
    {Opcode::Clz, BITS(t.width - std::bit_width(x))},
    {Opcode::Ctz, BITS(x == 0 ? t.width : std::countr_zero(x))},
    {Opcode::BitReverse, reverseBits},

    {Opcode::Eq, INTEGER(x == y), REAL(x == y)},
    {Opcode::Ne, INTEGER(x != y), REAL(x != y)},
    {Opcode::Lt, INTEGER(x < y), REAL(x < y)},
    {Opcode::Le, INTEGER(x <= y), REAL(x <= y)},
    {Opcode::Gt, INTEGER(x > y), REAL(x > y)},
    {Opcode::Ge, INTEGER(x >= y), REAL(x >= y)},
    {Opcode::Select, BITS(x ? y : in.z), BITS(x ? y : in.z)},
    {Opcode::Cast, castInteger, castFloat},
    {Opcode::Bitcast, BITS(x), BITS(x)},

    {Opcode::Sqrt, nullptr, ROUNDED(std::sqrt(x))},
    {Opcode::Fma, nullptr, fuse},
    {Opcode::Copysign, nullptr,
     BITS((x & ~t.getSignBit()) | (y & t.getSignBit()))},
    {Opcode::Floor, nullptr, ROUNDED(std::floor(x))},
    {Opcode::Ceil, nullptr, ROUNDED(std::ceil(x))},
    {Opcode::Trunc, nullptr, ROUNDED(std::trunc(x))},
    {Opcode::Round, nullptr, ROUNDED(std::round(x))},
    {Opcode::RoundEven, nullptr, ROUNDED(std::nearbyint(x))},
    {Opcode::Minnum, nullptr, ROUNDED(minimum(numberOr(x, y), numberOr(y, x)))},
    {Opcode::Maxnum, nullptr, ROUNDED(maximum(numberOr(x, y), numberOr(y, x)))},
    {Opcode::Canonicalize, nullptr, ROUNDED(x)},

    // records/Hardware.td allows a range; these are at or next to its middle.
    {Opcode::ApproxExp2, nullptr, ROUNDED(std::exp2(x))},
    {Opcode::ApproxLog2, nullptr, ROUNDED(std::log2(x))},
    {Opcode::ApproxRsqrt, nullptr, ROUNDED(1 / std::sqrt(x))},
    {Opcode::ApproxReciprocal, nullptr, ROUNDED(1 / x)},
};

ScalarFunction::ScalarFunction(Opcode opcode, DataType t, DataType u) {
  const Row *row = std::ranges::find(rows, opcode, &Row::opcode);
  if (row == std::end(rows))
    return;
  const SlotInfo &output = lookupOp(opcode)->outputs.front();
  DataType variable = output.variable == TypeVariable::T ? t : u;
  type = &NumberFormat::get(t);
  result = &NumberFormat::get(
      output.variable == TypeVariable::None ? output.type : variable);
  rule = type->isFloat() ? row->onFloats : row->onIntegers;
}

uint64_t vyre::evaluateScalar(Opcode opcode, DataType t, DataType u,
                              std::span<const uint64_t> operands) {
  auto get = [&](size_t i) { return i < operands.size() ? operands[i] : 0; };
  ScalarFunction function(opcode, t, u);
  DefaultFloatMode mode;
  return function(get(0), get(1), get(2));
}
