// The lowering of each primitive scalar op, for every backend.
//
// No emitted op meets an operand for which LLVM or SPIR-V leaves it undefined:
// divisors, shift counts and floats to convert are made safe first. No emitted
// op carries a flag. An op that keeps a float's bits works on integers.

#include "backends/lowering/Scalars.h"

#include "dialects/Literal.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace vyre;
using IntTest = arith::CmpIPredicate;
using FloatTest = arith::CmpFPredicate;

Type vyre::getRegisterType(MLIRContext *context, DataType type) {
  if (type == DataType::F32 || type == DataType::F64)
    return getScalarType(context, type);
  return IntegerType::get(context, getBitWidth(type));
}

Value vyre::lowerConstant(ImplicitLocOpBuilder &builder, DataType type,
                          uint64_t bits) {
  Type held = getRegisterType(builder.getContext(), type);
  APInt value(getBitWidth(type), bits);
  if (isa<FloatType>(held))
    return arith::ConstantOp::create(
        builder,
        builder.getFloatAttr(held, APFloat(getSemantics(type), value)));
  return arith::ConstantOp::create(builder,
                                   builder.getIntegerAttr(held, value));
}

namespace {
/// One op being lowered: its type T, its operands, and shorthand for emitting.
struct Emitter {
  ImplicitLocOpBuilder &b;
  DataType type;
  DataType resultType;
  const Target &target;
  Value x, y, z;

  unsigned width() const { return getBitWidth(type); }
  uint64_t signBit() const { return uint64_t{1} << (width() - 1); }

  template <typename Op, typename... Operands>
  Value emit(Operands... operands) const {
    return Op::create(b, operands...);
  }
  /// An integer of the type of `like`.
  Value constant(Value like, uint64_t bits) const {
    APInt value(64, bits);
    return emit<arith::ConstantOp>(b.getIntegerAttr(
        like.getType(), value.trunc(like.getType().getIntOrFloatBitWidth())));
  }
  template <typename Op>
  Value with(Value p, uint64_t bits) const {
    return emit<Op>(p, constant(p, bits));
  }
  Value test(IntTest how, Value p, Value q) const {
    return emit<arith::CmpIOp>(how, p, q);
  }
  Value test(IntTest how, Value p, uint64_t bits) const {
    return test(how, p, constant(p, bits));
  }
  Value test(FloatTest how, Value p, Value q) const {
    return emit<arith::CmpFOp>(how, p, q);
  }
  Value select(Value condition, Value p, Value q) const {
    return emit<arith::SelectOp>(condition, p, q);
  }
  Value complement(Value p) const {
    return with<arith::XOrIOp>(p, ~uint64_t{0});
  }
  Value negate(Value p) const { return emit<arith::SubIOp>(constant(p, 0), p); }
  Value isNan(Value p) const { return test(FloatTest::UNO, p, p); }

  Value resize(Value p, unsigned bits, bool extendSign) const {
    unsigned from = p.getType().getIntOrFloatBitWidth();
    Type to = b.getIntegerType(bits);
    if (from == bits)
      return p;
    if (from > bits)
      return emit<arith::TruncIOp>(to, p);
    return extendSign ? emit<arith::ExtSIOp>(to, p)
                      : emit<arith::ExtUIOp>(to, p);
  }
  Value reinterpret(Value p, Type to) const {
    return p.getType() == to ? p : emit<arith::BitcastOp>(to, p);
  }
  Value toBits(Value p) const {
    return reinterpret(p, b.getIntegerType(width()));
  }
  Value fromBits(Value bits) const { return reinterpret(bits, x.getType()); }
};

using Lowering = Value (*)(const Emitter &);

/// An op's lowering on integers and `bool`, and on floats.
struct Row {
  Opcode opcode;
  Lowering onIntegers;
  Lowering onFloats = nullptr;
};
} // namespace

template <typename Op>
static Value unary(const Emitter &e) {
  return e.emit<Op>(e.x);
}

template <typename Op>
static Value binary(const Emitter &e) {
  return e.emit<Op>(e.x, e.y);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

template <IntTest Signed, IntTest Unsigned>
static Value compare(const Emitter &e) {
  // SPIR-V cannot order booleans.
  unsigned width = e.type == DataType::Bool ? 32 : e.width();
  return e.test(isSigned(e.type) ? Signed : Unsigned,
                e.resize(e.x, width, false), e.resize(e.y, width, false));
}

static Value divide(const Emitter &e) {
  if (APInt divisor; matchPattern(e.y, m_ConstantInt(&divisor)) &&
                     divisor.isStrictlyPositive())
    return isSigned(e.type) ? binary<arith::DivSIOp>(e)
                            : binary<arith::DivUIOp>(e);
  Value isZero = e.test(IntTest::eq, e.y, 0);
  Value zero = e.constant(e.x, 0);
  Value one = e.constant(e.x, 1);
  if (!isSigned(e.type))
    return e.select(isZero, zero,
                    e.emit<arith::DivUIOp>(e.x, e.select(isZero, one, e.y)));
  // For a divisor of 0 or -1, the quotient is the wrapped product.
  Value isSpecial = e.emit<arith::OrIOp>(isZero, e.test(IntTest::eq, e.y, -1));
  return e.select(isSpecial, e.emit<arith::MulIOp>(e.x, e.y),
                  e.emit<arith::DivSIOp>(e.x, e.select(isSpecial, one, e.y)));
}

/// Vulkan leaves the remainder of a negative number undefined.
static Value takeRemainder(const Emitter &e) {
  return e.emit<arith::SubIOp>(e.x, e.emit<arith::MulIOp>(divide(e), e.y));
}

static Value shiftRight(const Emitter &e, Value p, Value count) {
  return isSigned(e.type) ? e.emit<arith::ShRSIOp>(p, count)
                          : e.emit<arith::ShRUIOp>(p, count);
}

static Value multiplyHigh(const Emitter &e) {
  bool sign = isSigned(e.type);
  if (e.width() < 64) {
    Value product = e.emit<arith::MulIOp>(e.resize(e.x, 2 * e.width(), sign),
                                          e.resize(e.y, 2 * e.width(), sign));
    return e.resize(e.with<arith::ShRUIOp>(product, e.width()), e.width(),
                    false);
  }
  // Long multiplication in 32-bit digits, of which the high ones carry the
  // sign.
  auto low = [&](Value p) { return e.with<arith::AndIOp>(p, 0xFFFFFFFF); };
  auto high = [&](Value p) { return shiftRight(e, p, e.constant(p, 32)); };
  auto multiplyAdd = [&](Value p, Value q, Value r) {
    return e.emit<arith::AddIOp>(e.emit<arith::MulIOp>(p, q), r);
  };
  Value carry =
      e.with<arith::ShRUIOp>(e.emit<arith::MulIOp>(low(e.x), low(e.y)), 32);
  Value first = multiplyAdd(high(e.x), low(e.y), carry);
  Value second = multiplyAdd(low(e.x), high(e.y), low(first));
  return multiplyAdd(high(e.x), high(e.y),
                     e.emit<arith::AddIOp>(high(first), high(second)));
}

template <bool Adds>
static Value saturate(const Emitter &e) {
  Value wrapped = Adds ? binary<arith::AddIOp>(e) : binary<arith::SubIOp>(e);
  if (!isSigned(e.type))
    return e.select(e.test(Adds ? IntTest::ult : IntTest::ugt, wrapped, e.x),
                    e.constant(e.x, Adds ? -1 : 0), wrapped);
  // Only an overflow changes the sign of x when y pushes away from zero.
  Value opposed = binary<arith::XOrIOp>(e);
  Value overflow = e.emit<arith::AndIOp>(Adds ? e.complement(opposed) : opposed,
                                         e.emit<arith::XOrIOp>(e.x, wrapped));
  Value limit = e.with<arith::XOrIOp>(
      e.with<arith::ShRSIOp>(e.x, e.width() - 1), e.signBit() - 1);
  return e.select(e.test(IntTest::slt, overflow, 0), limit, wrapped);
}

static Value wrapCount(const Emitter &e, Value count) {
  return e.with<arith::AndIOp>(count, e.width() - 1);
}

static Value rotateLeft(const Emitter &e, Value count) {
  return e.emit<arith::OrIOp>(
      e.emit<arith::ShLIOp>(e.x, wrapCount(e, count)),
      e.emit<arith::ShRUIOp>(e.x, wrapCount(e, e.negate(count))));
}

static Value countTrailingZeros(const Emitter &e) {
  return e.emit<math::CtPopOp>(
      e.emit<arith::AndIOp>(e.complement(e.x), e.with<arith::SubIOp>(e.x, 1)));
}

static Value reverseBits(const Emitter &e) {
  Value bits = e.x;
  for (unsigned half = 1; half < e.width(); half *= 2) {
    // Alternate runs of `half` set and clear bits.
    uint64_t mask = ~uint64_t{0} / ((uint64_t{1} << half) + 1);
    bits = e.emit<arith::OrIOp>(
        e.with<arith::ShLIOp>(e.with<arith::AndIOp>(bits, mask), half),
        e.with<arith::AndIOp>(e.with<arith::ShRUIOp>(bits, half), mask));
  }
  return bits;
}

static Value castInteger(const Emitter &e) {
  bool sign = isSigned(e.type);
  if (e.resultType == DataType::Bool)
    return e.type == DataType::Bool ? e.x : e.test(IntTest::ne, e.x, 0);
  if (!isFloat(e.resultType))
    return e.resize(e.x, getBitWidth(e.resultType), sign);
  Type to = getRegisterType(e.b.getContext(), e.resultType);
  if (e.width() < 32)
    return e.emit<arith::SIToFPOp>(to, e.resize(e.x, 32, sign));
  return sign ? e.emit<arith::SIToFPOp>(to, e.x)
              : e.emit<arith::UIToFPOp>(to, e.x);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

template <FloatTest Test>
static Value compareFloats(const Emitter &e) {
  return e.test(Test, e.x, e.y);
}

static bool isOrdinaryConstant(Value value) {
  APFloat constant(0.0);
  return matchPattern(value, m_ConstantFloat(&constant)) &&
         !constant.isZero() && !constant.isNaN();
}

/// Each choice is one instruction. The two differ only for zeros of both signs
/// or a NaN, and their bits together make a NaN of any NaN.
template <bool IsMin>
static Value chooseBothWays(const Emitter &e) {
  auto choose = [&](Value p, Value q) {
    return e.select(e.test(IsMin ? FloatTest::OLT : FloatTest::OGT, p, q), p,
                    q);
  };
  if (isOrdinaryConstant(e.y))
    return choose(e.y, e.x);
  Value p = e.toBits(choose(e.x, e.y));
  Value q = e.toBits(choose(e.y, e.x));
  Value either = e.emit<arith::OrIOp>(p, q);
  if (IsMin)
    return e.fromBits(either);
  return e.fromBits(e.emit<arith::XOrIOp>(
      either, e.with<arith::AndIOp>(e.emit<arith::XOrIOp>(p, q), e.signBit())));
}

template <bool IsMin, bool IgnoresNan>
static Value chooseExtreme(const Emitter &e) {
  if (!IgnoresNan && e.target.extremes == Extremes::Choices)
    return chooseBothWays<IsMin>(e);
  if (!IgnoresNan && e.target.extremes == Extremes::Native &&
      e.type == DataType::F32)
    return IsMin ? binary<arith::MinimumFOp>(e) : binary<arith::MaximumFOp>(e);
  Value p = e.toBits(e.x);
  Value q = e.toBits(e.y);
  // Equal operands differ at most in the sign of a zero.
  Value tie = IsMin ? e.emit<arith::OrIOp>(p, q) : e.emit<arith::AndIOp>(p, q);
  Value takeFirst = e.emit<arith::OrIOp>(
      e.test(IsMin ? FloatTest::OLT : FloatTest::OGT, e.x, e.y),
      e.isNan(IgnoresNan ? e.y : e.x));
  if (!isOrdinaryConstant(e.y))
    q = e.select(e.test(FloatTest::OEQ, e.x, e.y), tie, q);
  return e.fromBits(e.select(takeFirst, p, q));
}

static Value getMagnitude(const Emitter &e) {
  return e.with<arith::AndIOp>(e.toBits(e.x), e.signBit() - 1);
}

/// A GPU negates an operand or takes its magnitude for nothing, but may then
/// change a NaN or flush. Neither matters to arithmetic.
static bool canChangeSignAsFloat(Operation *op, const Target &target) {
  using enum Opcode;
  if (!llvm::is_contained({Neg, Abs}, getOpcode(op)) || !target.isGpu ||
      !target.floats.zeroConstants || !op->getResultTypes()[0].isF32())
    return false;
  return llvm::all_of(op->getUsers(), [&](Operation *user) {
    return llvm::is_contained({Add, Sub, Mul, Div, Fma, Sqrt, Lt, Le, Gt, Ge},
                              getOpcode(user)) ||
           (target.extremes == Extremes::Native &&
            llvm::is_contained({Min, Max}, getOpcode(user)));
  });
}

static Value copySign(const Emitter &e) {
  return e.fromBits(e.emit<arith::OrIOp>(
      getMagnitude(e), e.with<arith::AndIOp>(e.toBits(e.y), e.signBit())));
}

static Value canonicalize(const Emitter &e) {
  Value bits = e.toBits(e.x);
  uint64_t infinity =
      APFloat::getInf(getSemantics(e.type)).bitcastToAPInt().getZExtValue();
  // Told by a float comparison that both arms are NaNs, LLVM takes either.
  Value isNan = e.target.hidesBitcasts && isa<FloatType>(e.x.getType())
                    ? e.isNan(e.x)
                    : e.test(IntTest::ugt, getMagnitude(e), infinity);
  return e.fromBits(
      e.select(isNan, e.constant(bits, getCanonicalNan(e.type)), bits));
}

static Value castFloat(const Emitter &e) {
  auto real = [&](double value) {
    return e.emit<arith::ConstantOp>(e.b.getFloatAttr(e.x.getType(), value));
  };
  Type to = getRegisterType(e.b.getContext(), e.resultType);
  unsigned width = getBitWidth(e.resultType);
  if (e.resultType == DataType::Bool)
    return e.test(FloatTest::UNE, e.x, real(0));
  if (e.resultType == e.type)
    return e.x;
  if (isFloat(e.resultType))
    return width > e.width() ? e.emit<arith::ExtFOp>(to, e.x)
                             : e.emit<arith::TruncFOp>(to, e.x);

  // Both ends of the range are powers of two or zero, and so exact.
  bool sign = isSigned(e.resultType);
  double end = std::ldexp(1.0, static_cast<int>(width) - sign);
  Value tooHigh = e.test(FloatTest::OGE, e.x, real(end));
  Value tooLow = e.test(FloatTest::OLT, e.x, real(sign ? -end : 0));
  Value unsafe =
      e.emit<arith::OrIOp>(e.emit<arith::OrIOp>(tooHigh, tooLow), e.isNan(e.x));
  Value safe = e.select(unsafe, real(0), e.x);
  Type wide = e.b.getIntegerType(std::max(width, 32U));
  Value value =
      e.resize(sign || width < 32 ? e.emit<arith::FPToSIOp>(wide, safe)
                                  : e.emit<arith::FPToUIOp>(wide, safe),
               width, sign);
  uint64_t highest = llvm::maxUIntN(width - sign);
  return e.select(tooHigh, e.constant(value, highest),
                  e.select(tooLow, e.constant(value, ~highest), value));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static Value choose(const Emitter &e) { return e.select(e.x, e.y, e.z); }

static Value bitcast(const Emitter &e) {
  return e.reinterpret(e.x, getRegisterType(e.b.getContext(), e.resultType));
}

using E = const Emitter &;
constexpr Lowering isLess = compare<IntTest::slt, IntTest::ult>;

// clang-format off
static constexpr Row rows[] = {
    {Opcode::Add, binary<arith::AddIOp>, binary<arith::AddFOp>},
    {Opcode::Sub, binary<arith::SubIOp>, binary<arith::SubFOp>},
    {Opcode::Mul, binary<arith::MulIOp>, binary<arith::MulFOp>},
    {Opcode::Div, divide, binary<arith::DivFOp>},
    {Opcode::Rem, takeRemainder},
    {Opcode::Neg, [](E e) { return e.negate(e.x); },
        [](E e) { return e.fromBits(e.with<arith::XOrIOp>(e.toBits(e.x), e.signBit())); }},
    {Opcode::Abs, [](E e) { return e.select(e.test(IntTest::slt, e.x, 0), e.negate(e.x), e.x); },
        [](E e) { return e.fromBits(getMagnitude(e)); }},
    {Opcode::Min, [](E e) { return e.select(isLess(e), e.x, e.y); }, chooseExtreme<true, false>},
    {Opcode::Max, [](E e) { return e.select(isLess(e), e.y, e.x); }, chooseExtreme<false, false>},
    {Opcode::MulHigh, multiplyHigh},
    {Opcode::AddSat, saturate<true>},
    {Opcode::SubSat, saturate<false>},
    {Opcode::And, binary<arith::AndIOp>},
    {Opcode::Or, binary<arith::OrIOp>},
    {Opcode::Xor, binary<arith::XOrIOp>},
    {Opcode::Not, [](E e) { return e.complement(e.x); }},
    {Opcode::Shl, [](E e) { return e.emit<arith::ShLIOp>(e.x, wrapCount(e, e.y)); }},
    {Opcode::Shr, [](E e) { return shiftRight(e, e.x, wrapCount(e, e.y)); }},
    {Opcode::Rotl, [](E e) { return rotateLeft(e, e.y); }},
    {Opcode::Rotr, [](E e) { return rotateLeft(e, e.negate(e.y)); }},
    {Opcode::Popcount, unary<math::CtPopOp>},
    {Opcode::Clz, unary<math::CountLeadingZerosOp>},
    {Opcode::Ctz, countTrailingZeros},
    {Opcode::BitReverse, reverseBits},
    {Opcode::Eq, compare<IntTest::eq, IntTest::eq>, compareFloats<FloatTest::OEQ>},
    {Opcode::Ne, compare<IntTest::ne, IntTest::ne>, compareFloats<FloatTest::UNE>},
    {Opcode::Lt, isLess, compareFloats<FloatTest::OLT>},
    {Opcode::Le, compare<IntTest::sle, IntTest::ule>, compareFloats<FloatTest::OLE>},
    {Opcode::Gt, compare<IntTest::sgt, IntTest::ugt>, compareFloats<FloatTest::OGT>},
    {Opcode::Ge, compare<IntTest::sge, IntTest::uge>, compareFloats<FloatTest::OGE>},
    {Opcode::Select, choose, choose},
    {Opcode::Cast, castInteger, castFloat},
    {Opcode::Bitcast, bitcast, bitcast},
    {Opcode::Sqrt, nullptr, unary<math::SqrtOp>},
    {Opcode::Fma, nullptr, [](E e) { return e.emit<math::FmaOp>(e.x, e.y, e.z); }},
    {Opcode::Copysign, nullptr, copySign},
    {Opcode::Floor, nullptr, unary<math::FloorOp>},
    {Opcode::Ceil, nullptr, unary<math::CeilOp>},
    {Opcode::Trunc, nullptr, unary<math::TruncOp>},
    {Opcode::RoundEven, nullptr, unary<math::RoundEvenOp>},
    {Opcode::Minnum, nullptr, chooseExtreme<true, true>},
    {Opcode::Maxnum, nullptr, chooseExtreme<false, true>},
    {Opcode::Canonicalize, nullptr, canonicalize},
};
// clang-format on

Value vyre::lowerScalarOp(ImplicitLocOpBuilder &builder, Operation *op,
                          ValueRange operands, const Target &target) {
  Opcode opcode = getOpcode(op);
  if (canChangeSignAsFloat(op, target))
    return opcode == Opcode::Neg
               ? Value(arith::NegFOp::create(builder, operands[0]))
               : math::AbsFOp::create(builder, operands[0]);
  const Row *row = llvm::find_if(
      rows, [&](const Row &each) { return each.opcode == opcode; });
  if (row == std::end(rows))
    return nullptr;
  DataType type = getTypeOf(op);
  Lowering lowering = isFloat(type) ? row->onFloats : row->onIntegers;
  auto get = [&](size_t i) {
    return i < operands.size() ? operands[i] : Value();
  };
  return lowering ? lowering({builder, type, getDataType(op->getResult(0)),
                              target, get(0), get(1), get(2)})
                  : nullptr;
}
