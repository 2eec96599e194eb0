#include "conform/prove/Model.h"

#include "dialects/Equation.h"
#include "dialects/Literal.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::prove;

namespace {
struct Row {
  Opcode opcode;
  StringRef body;
};
} // namespace

// `$name` is replaced according to the type; see `expand`.
static constexpr Row integerRows[] = {
    {Opcode::Add, "(bvadd x y)"},
    {Opcode::Sub, "(bvsub x y)"},
    {Opcode::Mul, "(bvmul x y)"},
    {Opcode::Div, "(ite (= y $zero) $zero (bv$sdiv x y))"},
    {Opcode::Rem, "(ite (= y $zero) x (bv$srem x y))"},
    {Opcode::Neg, "(bvneg x)"},
    {Opcode::Abs, "(ite (bvslt x $zero) (bvneg x) x)"},
    {Opcode::Min, "(ite (bv$slt x y) x y)"},
    {Opcode::Max, "(ite (bv$slt x y) y x)"},
    {Opcode::MulHigh, "($upper (bvmul ($widen x) ($widen y)))"},
    {Opcode::AddSat, "(let ((r (bvadd ($widen x) ($widen y)))) $clamp)"},
    {Opcode::SubSat, "(let ((r (bvsub ($widen x) ($widen y)))) "
                     "(ite (bvslt r ($widen $lowest)) $lowest $clamp))"},
    {Opcode::And, "(bvand x y)"},
    {Opcode::Or, "(bvor x y)"},
    {Opcode::Xor, "(bvxor x y)"},
    {Opcode::Not, "(bvnot x)"},
    {Opcode::Shl, "(bvshl x (bvand y $mask))"},
    {Opcode::Shr, "($right x (bvand y $mask))"},
    {Opcode::Rotl, "($upper (bvshl (concat x x) $count))"},
    {Opcode::Rotr, "($lower (bvlshr (concat x x) $count))"},
    {Opcode::Eq, "(ite (= x y) #b1 #b0)"},
    {Opcode::Ne, "(ite (= x y) #b0 #b1)"},
    {Opcode::Lt, "(ite (bv$slt x y) #b1 #b0)"},
    {Opcode::Le, "(ite (bv$sle x y) #b1 #b0)"},
    {Opcode::Gt, "(ite (bv$sgt x y) #b1 #b0)"},
    {Opcode::Ge, "(ite (bv$sge x y) #b1 #b0)"},
};

// These keep the bits of a float.
static constexpr Row bitRows[] = {
    {Opcode::Select, "(ite (= x #b1) y z)"},
    {Opcode::Bitcast, "x"},
    {Opcode::Neg, "(bvxor x $top)"},
    {Opcode::Abs, "(bvand x (bvnot $top))"},
    {Opcode::Copysign, "(bvor (bvand x (bvnot $top)) (bvand y $top))"},
};

static constexpr Row floatRows[] = {
    {Opcode::Add, "(fp.add RNE x y)"},
    {Opcode::Sub, "(fp.sub RNE x y)"},
    {Opcode::Mul, "(fp.mul RNE x y)"},
    {Opcode::Div, "(fp.div RNE x y)"},
    // `fp.rem` rounds its quotient to nearest. The correction is exact.
    {Opcode::Rem,
     "(let ((r (fp.rem (fp.abs x) (fp.abs y)))) "
     "(let ((m (ite (fp.isNegative r) (fp.add RNE r (fp.abs y)) r))) "
     "(ite (fp.isNegative x) (fp.neg m) m)))"},
    {Opcode::Sqrt, "(fp.sqrt RNE x)"},
    {Opcode::Fma, "(fp.fma RNE x y z)"},
    // `fp.min` leaves the order of the zeros open.
    {Opcode::Min, "(ite (fp.isNaN y) y (ite $after y x))"},
    {Opcode::Max, "(ite (fp.isNaN x) x (ite $after x y))"},
    {Opcode::Minnum, "(ite (fp.isNaN x) y (ite $after y x))"},
    {Opcode::Maxnum, "(ite (fp.isNaN y) x (ite $after x y))"},
    {Opcode::Floor, "(fp.roundToIntegral RTN x)"},
    {Opcode::Ceil, "(fp.roundToIntegral RTP x)"},
    {Opcode::Trunc, "(fp.roundToIntegral RTZ x)"},
    {Opcode::Round, "(fp.roundToIntegral RNA x)"},
    {Opcode::RoundEven, "(fp.roundToIntegral RNE x)"},
    {Opcode::Canonicalize, "x"},
    {Opcode::Eq, "(ite (fp.eq x y) #b1 #b0)"},
    {Opcode::Ne, "(ite (fp.eq x y) #b0 #b1)"},
    {Opcode::Lt, "(ite (fp.lt x y) #b1 #b0)"},
    {Opcode::Le, "(ite (fp.leq x y) #b1 #b0)"},
    {Opcode::Gt, "(ite (fp.gt x y) #b1 #b0)"},
    {Opcode::Ge, "(ite (fp.geq x y) #b1 #b0)"},
};

static std::optional<StringRef> findBody(ArrayRef<Row> rows, Opcode opcode) {
  for (const Row &row : rows)
    if (row.opcode == opcode)
      return row.body;
  return std::nullopt;
}

std::string prove::formatBits(DataType type, uint64_t bits) {
  return formatv("(_ bv{0} {1})", bits, getBitWidth(type));
}

std::string prove::formatFloatIndices(DataType type) {
  unsigned precision = APFloat::semanticsPrecision(getSemantics(type));
  return formatv("{0} {1}", getBitWidth(type) - precision, precision);
}

static std::string formatNamed(DataType type, StringRef name) {
  return formatBits(type, *parseNamedConstant(name, type));
}

static std::string formatExtension(DataType type, unsigned count) {
  return formatv("(_ {0}_extend {1})", isSigned(type) ? "sign" : "zero", count);
}

static std::string expand(StringRef body, DataType type) {
  unsigned width = getBitWidth(type);
  // A name may use those after it.
  const std::pair<StringRef, std::string> names[] = {
      // The double-width `r`, clamped to the type's range.
      {"$clamp", "(ite (bv$sgt r ($widen $highest)) $highest "
                 "(ite (bv$slt r ($widen $lowest)) $lowest ($lower r)))"},
      // Whether `x` is above `y`, with +0 above -0 and false for a NaN.
      {"$after", "(or (fp.gt x y) (and (fp.isPositive x) (fp.isNegative y)))"},
      {"$count", "(concat $zero (bvand y $mask))"},
      {"$widen", formatExtension(type, width)},
      {"$upper", formatv("(_ extract {0} {1})", 2 * width - 1, width)},
      {"$lower", formatv("(_ extract {0} 0)", width - 1)},
      {"$lowest", formatNamed(type, "lowest")},
      {"$highest", formatNamed(type, "highest")},
      {"$zero", formatBits(type, 0)},
      {"$mask", formatBits(type, width - 1)},
      {"$top", formatBits(type, uint64_t{1} << (width - 1))},
      {"$right", isSigned(type) ? "bvashr" : "bvlshr"},
      {"$s", isSigned(type) ? "s" : "u"},
  };
  std::string text = body.str();
  for (const auto &[name, meaning] : names)
    for (size_t at = text.find(name); at != std::string::npos;
         at = text.find(name, at))
      text.replace(at, name.size(), meaning);
  return text;
}

/// The ops that take one step for each bit of `x`.
static bool isBitByBit(Opcode opcode) {
  return is_contained(
      {Opcode::Popcount, Opcode::Clz, Opcode::Ctz, Opcode::BitReverse}, opcode);
}

static std::string modelBitByBit(Opcode opcode, DataType type) {
  unsigned width = getBitWidth(type);
  auto getBit = [](unsigned k) {
    return formatv("((_ extract {0} {0}) x)", k).str();
  };
  if (opcode == Opcode::BitReverse) {
    std::string reversed = getBit(0);
    for (unsigned k = 1; k < width; ++k)
      reversed = formatv("(concat {0} {1})", reversed, getBit(k));
    return reversed;
  }
  // A count fits a byte, and a solver is faster on narrow sums.
  std::string count =
      formatBits(DataType::U8, opcode == Opcode::Popcount ? 0 : width);
  for (unsigned k = 0; k < width; ++k) {
    unsigned zeros = width - 1 - k;
    if (opcode == Opcode::Popcount)
      count = formatv("(bvadd {0} ((_ zero_extend 7) {1}))", count, getBit(k));
    else
      count = formatv("(ite (= {0} #b1) {1} {2})",
                      getBit(opcode == Opcode::Clz ? k : zeros),
                      formatBits(DataType::U8, zeros), count);
  }
  return formatv("((_ zero_extend {0}) {1})", width - 8, count);
}

static std::string modelFloatToInteger(DataType to) {
  // The limits are powers of two, so an f64 holds them and every `x` exactly.
  unsigned width = getBitWidth(to);
  auto formatDouble = [](double value) {
    return formatv("((_ to_fp 11 53) {0})",
                   formatBits(DataType::F64, bit_cast<uint64_t>(value)))
        .str();
  };
  double limit = std::ldexp(1.0, static_cast<int>(width) - isSigned(to));
  return expand(
      formatv("(let ((d ((_ to_fp 11 53) RNE x))) (ite (fp.isNaN d) $zero "
              "(ite (fp.geq d {0}) $highest (ite (fp.leq d {1}) $lowest "
              "((_ fp.to_$sbv {2}) RTZ d)))))",
              formatDouble(limit), formatDouble(isSigned(to) ? -limit : 0.0),
              width)
          .str(),
      to);
}

static std::string modelCast(DataType from, DataType to) {
  unsigned fromWidth = getBitWidth(from);
  unsigned toWidth = getBitWidth(to);
  if (to == DataType::Bool)
    return isFloat(from) ? "(ite (fp.isZero x) #b0 #b1)"
                         : expand("(ite (= x $zero) #b0 #b1)", from);
  if (isFloat(to)) {
    // An integer gains a bit, so that `to_fp` may read it as signed.
    std::string x =
        isFloat(from) ? "x" : "(" + formatExtension(from, 1) + " x)";
    // Widening is exact, and cvc5 rounds wrongly straight from bf16 to f16.
    if (from == DataType::BF16 && to == DataType::F16)
      x = "((_ to_fp 8 24) RNE x)";
    return formatv("((_ to_fp {0}) RNE {1})", formatFloatIndices(to), x);
  }
  if (isFloat(from))
    return modelFloatToInteger(to);
  if (toWidth <= fromWidth)
    return expand("($lower x)", to);
  return "(" + formatExtension(from, toWidth - fromWidth) + " x)";
}

bool prove::hasModel(const OpInfo &op) {
  return op.opcode == Opcode::Cast || isBitByBit(op.opcode) ||
         findBody(integerRows, op.opcode) || findBody(floatRows, op.opcode) ||
         findBody(bitRows, op.opcode);
}

OpModel prove::getModel(Opcode opcode, DataType type, DataType result) {
  if (opcode == Opcode::Cast)
    return {modelCast(type, result), isFloat(type), isFloat(result)};
  if (isBitByBit(opcode))
    return {modelBitByBit(opcode, type)};
  ArrayRef<Row> rows = isFloat(type) ? ArrayRef(floatRows) : integerRows;
  if (std::optional<StringRef> body = findBody(rows, opcode))
    return {expand(*body, type), isFloat(type), isFloat(result)};
  // An op without a row gets an empty body, which no solver accepts.
  return {expand(findBody(bitRows, opcode).value_or(""), type)};
}
