// The ops of `arith` and `math`.

#include "dialects/import/Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::upstream;

namespace {
/// How an op reads an upstream integer, which has no sign of its own.
enum class Reading : uint8_t { Either, Signed, Unsigned };

struct Counterpart {
  llvm::StringLiteral name;
  Opcode opcode;
  Reading reading = Reading::Either;
};
} // namespace

static constexpr Counterpart counterparts[] = {
    {"arith.addi", Opcode::Add},
    {"arith.subi", Opcode::Sub},
    {"arith.muli", Opcode::Mul},
    {"arith.divsi", Opcode::Div, Reading::Signed},
    {"arith.divui", Opcode::Div, Reading::Unsigned},
    {"arith.remsi", Opcode::Rem, Reading::Signed},
    {"arith.remui", Opcode::Rem, Reading::Unsigned},
    {"arith.minsi", Opcode::Min, Reading::Signed},
    {"arith.minui", Opcode::Min, Reading::Unsigned},
    {"arith.maxsi", Opcode::Max, Reading::Signed},
    {"arith.maxui", Opcode::Max, Reading::Unsigned},
    {"arith.andi", Opcode::And},
    {"arith.ori", Opcode::Or},
    {"arith.xori", Opcode::Xor},
    {"arith.shli", Opcode::Shl},
    {"arith.shrsi", Opcode::Shr, Reading::Signed},
    {"arith.shrui", Opcode::Shr, Reading::Unsigned},
    {"arith.addf", Opcode::Add},
    {"arith.subf", Opcode::Sub},
    {"arith.mulf", Opcode::Mul},
    {"arith.divf", Opcode::Div},
    {"arith.remf", Opcode::Rem},
    {"arith.negf", Opcode::Neg},
    {"arith.minimumf", Opcode::Min},
    {"arith.maximumf", Opcode::Max},
    {"arith.minnumf", Opcode::Minnum},
    {"arith.maxnumf", Opcode::Maxnum},
    {"math.absi", Opcode::Abs, Reading::Signed},
    {"math.ctlz", Opcode::Clz},
    {"math.cttz", Opcode::Ctz},
    {"math.ctpop", Opcode::Popcount},
    {"math.ipowi", Opcode::Ipow, Reading::Signed},
    {"math.absf", Opcode::Abs},
    {"math.copysign", Opcode::Copysign},
    {"math.fma", Opcode::Fma},
    {"math.floor", Opcode::Floor},
    {"math.ceil", Opcode::Ceil},
    {"math.trunc", Opcode::Trunc},
    {"math.round", Opcode::Round},
    {"math.roundeven", Opcode::RoundEven},
    {"math.isnan", Opcode::IsNan},
    {"math.isinf", Opcode::IsInf},
    {"math.isfinite", Opcode::IsFinite},
    {"math.isnormal", Opcode::IsNormal},
    {"math.sqrt", Opcode::Sqrt},
    {"math.rsqrt", Opcode::Rsqrt},
    {"math.exp", Opcode::Exp},
    {"math.exp2", Opcode::Exp2},
    {"math.log", Opcode::Log},
    {"math.log2", Opcode::Log2},
    {"math.sin", Opcode::Sin},
    {"math.cos", Opcode::Cos},
    {"math.tan", Opcode::Tan},
    {"math.atan2", Opcode::Atan2},
    {"math.tanh", Opcode::Tanh},
    {"math.erf", Opcode::Erf},
    {"math.powf", Opcode::Pow}};

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// The type in which vyre reads the bits of `type` with a sign, or without.
static DataType getReadType(DataType type, bool isUnsigned) {
  if (isInteger(type) && isSigned(type) != isUnsigned)
    return type;
  return *llvm::find_if(getDataTypes(), [&](DataType other) {
    return isInteger(other) && isSigned(other) != isUnsigned &&
           getByteSize(other) == getByteSize(type);
  });
}

/// An `i1` becomes a byte: a set bit is 1 without a sign, and -1 with one.
static Value read(IrBuilder &builder, Value x, bool isUnsigned) {
  DataType type = getDataType(x);
  Value number = builder.cast(x, getReadType(type, isUnsigned));
  return type == DataType::Bool && !isUnsigned
             ? builder.apply(Opcode::Neg, number)
             : number;
}

/// `cast` to `bool` would test every bit, and wrapping keeps only the lowest.
static Value wrap(IrBuilder &builder, Value x, DataType type) {
  if (type == DataType::Bool && getDataType(x) != type)
    x = builder.apply(Opcode::And, x, 1);
  return builder.cast(x, type);
}

Value upstream::convertInteger(IrBuilder &builder, Value x, bool isUnsigned,
                               DataType type) {
  unsigned width = getBitWidth(getDataType(x));
  if (std::optional<uint64_t> bits = getConstantBits(x))
    return builder.constant(
        type, isUnsigned ? *bits : llvm::SignExtend64(*bits, width));
  // A `cast` already reads a `bool` as unsigned.
  if (getBitWidth(type) > width && !(isUnsigned && width == 1))
    x = read(builder, x, isUnsigned);
  return wrap(builder, x, type);
}

static Value apply(IrBuilder &builder, Opcode opcode, Reading reading,
                   ValueRange operands) {
  DataType type = getDataType(operands[0]);
  if (type == DataType::Bool) {
    // These depend on the width, which a byte would change.
    if (opcode == Opcode::Shl || opcode == Opcode::Shr)
      return operands[0];
    if (opcode == Opcode::Clz || opcode == Opcode::Ctz)
      return builder.apply(Opcode::Not, operands[0]);
  }
  if (lookupOp(opcode)->supports(type) &&
      (reading == Reading::Either ||
       isSigned(type) == (reading == Reading::Signed)))
    return builder.apply(opcode, operands);
  Value result =
      builder.apply(opcode, llvm::map_to_vector(operands, [&](Value x) {
                      return read(builder, x, reading != Reading::Signed);
                    }));
  return getDataType(result) == DataType::Bool ? result
                                               : wrap(builder, result, type);
}

Value upstream::applyKind(IrBuilder &builder, StringRef kind, Value old,
                          Value operand) {
  for (auto [name, opcode, reading] : counterparts)
    if (name == "arith." + kind.str() || name == "arith." + kind.str() + "i")
      return apply(builder, opcode, reading, {old, operand});
  return operand; // "assign"
}

/// Moves the truncated quotient by one where it is inexact and on the wrong
/// side. A division by zero stays 0.
static Value divide(IrBuilder &builder, Value x, Value y, bool roundsUp) {
  DataType type = getDataType(x);
  Value quotient = builder.apply(Opcode::Div, {x, y});
  Value rest = builder.apply(Opcode::Rem, {x, y});
  Value moves = builder.apply(Opcode::And, {builder.apply(Opcode::Ne, rest, 0),
                                            builder.apply(Opcode::Ne, y, 0)});
  if (isSigned(type))
    moves = builder.apply(
        Opcode::And, {moves, builder.apply(roundsUp ? Opcode::Eq : Opcode::Ne,
                                           {builder.apply(Opcode::Lt, rest, 0),
                                            builder.apply(Opcode::Lt, y, 0)})});
  return builder.apply(roundsUp ? Opcode::Add : Opcode::Sub,
                       {quotient, builder.cast(moves, type)});
}

Value upstream::divideDown(IrBuilder &builder, Value x, Value y) {
  return divide(builder, x, y, /*roundsUp=*/false);
}

static Value compareIntegers(IrBuilder &builder, arith::CmpIPredicate predicate,
                             ValueRange operands) {
  // Such as "eq", "slt" or "uge".
  StringRef name = arith::stringifyCmpIPredicate(predicate);
  Reading reading = name.consume_front("s")   ? Reading::Signed
                    : name.consume_front("u") ? Reading::Unsigned
                                              : Reading::Either;
  return apply(builder, lookupOp(name)->opcode, reading, operands);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static Value compareFloats(IrBuilder &builder, arith::CmpFPredicate predicate,
                           ValueRange operands) {
  using enum arith::CmpFPredicate;
  static constexpr std::pair<arith::CmpFPredicate, Opcode> direct[] = {
      {OEQ, Opcode::Eq}, {UNE, Opcode::Ne}, {OLT, Opcode::Lt},
      {OLE, Opcode::Le}, {OGT, Opcode::Gt}, {OGE, Opcode::Ge}};
  for (auto [known, opcode] : direct)
    if (known == predicate)
      return builder.apply(opcode, operands);
  Value x = operands[0], y = operands[1];
  if (predicate == ONE)
    return builder.apply(Opcode::Or, {builder.apply(Opcode::Lt, operands),
                                      builder.apply(Opcode::Gt, operands)});
  if (predicate == ORD)
    return builder.apply(Opcode::And, {builder.apply(Opcode::Eq, {x, x}),
                                       builder.apply(Opcode::Eq, {y, y})});
  static constexpr std::pair<arith::CmpFPredicate, arith::CmpFPredicate>
      opposites[] = {{UEQ, ONE}, {ULT, OGE}, {ULE, OGT},
                     {UGT, OLE}, {UGE, OLT}, {UNO, ORD}};
  for (auto [known, opposite] : opposites)
    if (known == predicate)
      return builder.apply(Opcode::Not,
                           compareFloats(builder, opposite, operands));
  return builder.boolean(predicate == AlwaysTrue);
}

static Value getOne(IrBuilder &builder, Value like) {
  auto type = cast<FloatType>(like.getType());
  return builder.constant(getDataType(type),
                          APFloat::getOne(type.getFloatSemantics())
                              .bitcastToAPInt()
                              .getZExtValue());
}

static Value convertFloat(IrBuilder &builder, Value x, bool isUnsigned,
                          DataType type) {
  if (type != DataType::Bool)
    return builder.cast(builder.cast(x, getReadType(type, isUnsigned)), type);
  // An `i1` holds 0 and 1, or 0 and -1, and the conversion saturates.
  return builder.apply(
      Opcode::Ge,
      {isUnsigned ? x : builder.apply(Opcode::Neg, x), getOne(builder, x)});
}

/// An `f64` holds the exponent exactly, and with it the sign of the power.
static Value raiseToInteger(Importer &importer, Value x, Value exponent) {
  IrBuilder &builder = importer.builder;
  std::optional<uint64_t> bits = getConstantBits(exponent);
  if (bits == 2)
    return builder.apply(Opcode::Mul, {x, x});
  if (getBitWidth(getDataType(exponent)) > 32 &&
      !(bits && llvm::isInt<53>(static_cast<int64_t>(*bits))))
    importer.refuse("has a 64-bit exponent, which no float holds exactly",
                    "make it a constant, or an i32");
  Value power = builder.apply(
      Opcode::Pow,
      {builder.cast(x, DataType::F64),
       builder.cast(read(builder, exponent, false), DataType::F64)});
  return builder.cast(power, getDataType(x));
}

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

namespace {
/// An op on scalars, as the functions that build its results see it.
struct Use {
  Importer &importer;
  IrBuilder &builder;
  Operation *op;
  Values operands;
  /// Of the first result.
  DataType type;

  Value read(unsigned operand, bool isUnsigned) const {
    return ::read(builder, operands[operand], isUnsigned);
  }
};
} // namespace

static void add(Rules &rules, StringRef name,
                std::function<Values(const Use &)> build) {
  rules.add(
      name, [build = std::move(build)](Importer &importer, Operation *op) {
        if (llvm::any_of(op->getOperands(), isMemRef))
          return importer.refuse("has no counterpart on memrefs");
        DataType type = getDataType(importType(op->getResult(0).getType()));
        importer.set(op->getResults(),
                     build({importer, importer.builder, op,
                            importer.get(op->getOperands()), type}));
      });
}

/// The ops that come in a signed and an unsigned version.
static void addWithSign(Rules &rules, bool isUnsigned) {
  std::string sign = isUnsigned ? "ui" : "si";
  Reading reading = isUnsigned ? Reading::Unsigned : Reading::Signed;
  for (const std::string &name :
       {"arith.ext" + sign, "arith.index_cast" + (isUnsigned ? sign : "")})
    add(rules, name, [=](const Use &use) -> Values {
      Value counter = use.importer.counters.lookup(use.operands[0]);
      if (counter && !isUnsigned)
        return {use.builder.cast(counter, use.type)};
      return {
          convertInteger(use.builder, use.operands[0], isUnsigned, use.type)};
    });
  add(rules, "arith." + sign + "tofp", [=](const Use &use) -> Values {
    return {use.builder.cast(use.read(0, isUnsigned), use.type)};
  });
  add(rules, "arith.fpto" + sign, [=](const Use &use) -> Values {
    return {convertFloat(use.builder, use.operands[0], isUnsigned, use.type)};
  });
  for (bool roundsUp : {false, true})
    if (roundsUp || !isUnsigned)
      add(rules, (roundsUp ? "arith.ceildiv" : "arith.floordiv") + sign,
          [=](const Use &use) -> Values {
            Value x = use.read(0, isUnsigned), y = use.read(1, isUnsigned);
            return {wrap(use.builder, divide(use.builder, x, y, roundsUp),
                         use.type)};
          });
  add(rules, "arith.mul" + sign + "_extended", [=](const Use &use) -> Values {
    return {apply(use.builder, Opcode::Mul, Reading::Either, use.operands),
            apply(use.builder, Opcode::MulHigh, reading, use.operands)};
  });
}

static void importSelect(Importer &importer, arith::SelectOp op) {
  Values operands = importer.get(op->getOperands());
  if (isMemRef(op))
    importer.set(op.getResult(), Either{operands[0], operands[1], operands[2]});
  else
    importer.set(op.getResult(),
                 importer.builder.apply(Opcode::Select, operands));
}

static void importConstantOp(Importer &importer, arith::ConstantOp op) {
  importer.set(op.getResult(), importConstant(importer, op.getValue()));
}

void upstream::addScalarRules(Rules &rules) {
  for (const Counterpart &known : counterparts)
    add(rules, known.name, [&known](const Use &use) -> Values {
      return {apply(use.builder, known.opcode, known.reading, use.operands)};
    });
  addWithSign(rules, false);
  addWithSign(rules, true);
  rules.add(importSelect);
  rules.add(importConstantOp);

  add(rules, "arith.cmpi", [](const Use &use) -> Values {
    return {compareIntegers(
        use.builder, cast<arith::CmpIOp>(use.op).getPredicate(), use.operands)};
  });
  add(rules, "arith.cmpf", [](const Use &use) -> Values {
    return {compareFloats(
        use.builder, cast<arith::CmpFOp>(use.op).getPredicate(), use.operands)};
  });
  add(rules, "arith.addui_extended", [](const Use &use) -> Values {
    Value sum = apply(use.builder, Opcode::Add, Reading::Either, use.operands);
    return {sum, apply(use.builder, Opcode::Lt, Reading::Unsigned,
                       {sum, use.operands[0]})};
  });
  add(rules, "arith.trunci", [](const Use &use) -> Values {
    return {wrap(use.builder, use.operands[0], use.type)};
  });
  add(rules, "arith.bitcast", [](const Use &use) -> Values {
    return {use.builder.bitcast(use.operands[0], use.type)};
  });
  add(rules, "arith.extf", [](const Use &use) -> Values {
    return {use.builder.cast(use.operands[0], use.type)};
  });
  add(rules, "arith.truncf", [](const Use &use) -> Values {
    auto mode = cast<arith::TruncFOp>(use.op).getRoundingmode();
    if (mode && mode != arith::RoundingMode::to_nearest_even)
      use.importer.refuse("has a rounding mode other than to_nearest_even");
    return {use.builder.cast(use.operands[0], use.type)};
  });
  add(rules, "math.atan", [](const Use &use) -> Values {
    Value x = use.operands[0];
    return {use.builder.apply(Opcode::Atan2, {x, getOne(use.builder, x)})};
  });
  add(rules, "math.sincos", [](const Use &use) -> Values {
    return {use.builder.apply(Opcode::Sin, use.operands),
            use.builder.apply(Opcode::Cos, use.operands)};
  });
  add(rules, "math.fpowi", [](const Use &use) -> Values {
    return {raiseToInteger(use.importer, use.operands[0], use.operands[1])};
  });
}
