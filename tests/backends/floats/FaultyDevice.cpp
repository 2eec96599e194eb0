#include "tests/backends/floats/FaultyDevice.h"

#include "dialects/Builder.h"
#include "dialects/Literal.h"
#include "dialects/SourceLibrary.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::test;

ArrayRef<FaultyDevice> test::getFaultyDevices() {
  constexpr FloatSupport all{true, true, true, true, true};
  constexpr FloatSupport none;
  constexpr FloatSupport flushes{false, true, true, true, true};
  constexpr FloatSupport unfused{true, true, true, false, true};
  constexpr FloatSupport onlyFma{.fma = true};
  constexpr FloatSupport onlySubnormals{.subnormals = true};
  constexpr FloatSupport roughDivide{true, false, true, true, true};
  constexpr FloatSupport roughRoot{true, true, false, true, true};
  static const FaultyDevice devices[] = {
      {"ieee", {all, all}},
      {"nothing", {none, none}},
      {"nothing, erratic", {none, none}, Flushing::Erratically},
      {"unfused", {unfused, unfused}},
      {"flushes", {flushes, flushes}},
      {"flushes operands", {flushes, flushes}, Flushing::Operands},
      {"flushes results", {flushes, flushes}, Flushing::Results},
      {"flushes erratically", {flushes, flushes}, Flushing::Erratically},
      {"rough f32", {onlyFma, all}},
      {"rough f32, erratic", {onlyFma, flushes}, Flushing::Erratically},
      {"only subnormals", {onlySubnormals, onlySubnormals}},
      {"rough f32 quotients", {roughDivide, roughRoot}},
      {"rough f32 roots", {roughRoot, roughDivide}},
  };
  return devices;
}

namespace {
class Injector {
public:
  explicit Injector(const FaultyDevice &device) : device(device) {}
  void inject(Operation *op);

private:
  const FloatSupport &getSupport(Value value) const {
    return value.getType().isF32() ? device.traits.f32 : device.traits.f64;
  }
  bool flushes(Value value, Flushing place);
  Value compute(IrBuilder &builder, Operation *op, ValueRange operands) const;

  const FaultyDevice &device;
  unsigned places = 0;
};
} // namespace

bool Injector::flushes(Value value, Flushing place) {
  if (!isFloat(getDataType(value)) || getSupport(value).subnormals)
    return false;
  // The Thue-Morse sequence has no period for the code to fall in with.
  if (device.flushing == Flushing::Erratically)
    return llvm::popcount(places++) % 2 == 0;
  return device.flushing == Flushing::Everywhere || device.flushing == place;
}

static Value getMagnitude(IrBuilder &builder, Value x) {
  return builder.bitcast(builder.apply(Opcode::Abs, x),
                         getUnsignedType(getDataType(x)));
}

static int64_t getBits(const APFloat &x) {
  return x.bitcastToAPInt().getSExtValue();
}

static int64_t getLeastNormal(Value x) {
  return getBits(APFloat::getSmallestNormalized(getSemantics(getDataType(x))));
}

static Value isBelow(IrBuilder &builder, Value x, int64_t binades) {
  return builder.apply(Opcode::Lt, getMagnitude(builder, x),
                       binades * getLeastNormal(x));
}

static Value flushIf(IrBuilder &builder, Value condition, Value x) {
  Value zero =
      builder.apply(Opcode::Copysign, {builder.constant(getDataType(x), 0), x});
  return builder.apply(Opcode::Select, {condition, zero, x});
}

/// Whether a result is subnormal, or would be below the least normal number if
/// it had every bit of precision. Twice the result has them.
static Value isTiny(IrBuilder &builder, Opcode opcode, Values operands,
                    Value result) {
  Value isSubnormal = isBelow(builder, result, 1);
  if (!llvm::is_contained({Opcode::Mul, Opcode::Div, Opcode::Fma}, opcode))
    return isSubnormal;
  for (size_t term = 0; term < operands.size(); term += 2)
    operands[term] =
        builder.apply(Opcode::Add, {operands[term], operands[term]});
  Value twice = builder.apply(opcode, operands);
  return builder.apply(Opcode::Or, {isSubnormal, isBelow(builder, twice, 2)});
}

/// Moves a normal number that is not at either end of the range by -2 to 2
/// places in `f32`, and 2^29 times as many in `f64`.
static Value perturb(IrBuilder &builder, Value x) {
  DataType type = getDataType(x);
  Value bits = builder.bitcast(x, getUnsignedType(type));
  Value places =
      builder.apply(Opcode::Sub, builder.apply(Opcode::Rem, bits, 5), 2);
  Value error =
      builder.apply(Opcode::Shl, places, type == DataType::F64 ? 29 : 0);
  Value moved =
      builder.bitcast(builder.apply(Opcode::Add, {bits, error}), type);
  int64_t unit = getLeastNormal(x);
  Value isInside = builder.apply(
      Opcode::Lt,
      builder.apply(Opcode::Sub, getMagnitude(builder, x), 2 * unit),
      getBits(APFloat::getInf(getSemantics(type))) - (3 * unit));
  return builder.apply(Opcode::Select, {isInside, moved, x});
}

Value Injector::compute(IrBuilder &builder, Operation *op,
                        ValueRange operands) const {
  Opcode opcode = getOpcode(op);
  DataType from = getDataType(operands[0]);
  DataType to = getDataType(op->getResult(0));
  const FloatSupport &support = getSupport(op->getResult(0));
  if (opcode == Opcode::Fma && !support.fma)
    return builder.apply(
        Opcode::Add,
        {builder.apply(Opcode::Mul, operands.drop_back()), operands.back()});
  if (opcode == Opcode::Cast) {
    bool losesBit =
        isInteger(from) && getBitWidth(from) == 64 && !support.wideConversions;
    return builder.cast(losesBit ? builder.apply(Opcode::And, operands[0], -2)
                                 : operands[0],
                        to);
  }
  Value result = builder.apply(opcode, operands);
  bool isRough = (opcode == Opcode::Div && !support.divide) ||
                 (opcode == Opcode::Sqrt && !support.sqrt);
  return isRough ? perturb(builder, result) : result;
}

void Injector::inject(Operation *op) {
  IrBuilder builder(op);
  Opcode opcode = getOpcode(op);
  Values operands(op->getOperands());
  if (flushes(operands[0], Flushing::Operands))
    for (Value &operand : operands)
      operand = flushIf(builder, isBelow(builder, operand, 1), operand);
  Value result = compute(builder, op, operands);
  if (flushes(result, Flushing::Results))
    result =
        flushIf(builder, isTiny(builder, opcode, operands, result), result);
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

bool test::isFloatInstruction(Operation *op) {
  const OpInfo *info = lookupOp(op);
  return info && info->isScalar() &&
         !llvm::is_contained({Opcode::Select, Opcode::Bitcast, Opcode::Neg,
                              Opcode::Abs, Opcode::Copysign,
                              Opcode::Canonicalize},
                             info->opcode) &&
         (isFloat(getDataType(op->getOperand(0))) ||
          isFloat(getDataType(op->getResult(0))));
}

void test::injectFaults(ModuleOp module, const FaultyDevice &device) {
  SmallVector<Operation *> instructions;
  module.walk([&](Operation *op) {
    if (isFloatInstruction(op))
      instructions.push_back(op);
  });
  Injector injector(device);
  for (Operation *op : instructions)
    injector.inject(op);
}
