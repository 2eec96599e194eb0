// MLIR's own conversion is not used: it leaves float ops open to contraction,
// and counts the bits of 32-bit integers alone.

#include "backends/spirv/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace vyre;
using vulkan::ModuleBuilder;

namespace {
struct Instruction {
  StringRef name;
  /// Its name on booleans, if that differs.
  StringRef logical = {};
};
} // namespace

/// The ops that are one instruction; a comparison is keyed by its predicate.
static const llvm::StringMap<Instruction> &getInstructions() {
  static const llvm::StringMap<Instruction> instructions = {
      {"arith.addi", {"IAdd"}},
      {"arith.subi", {"ISub"}},
      {"arith.muli", {"IMul"}},
      {"arith.divsi", {"SDiv"}},
      {"arith.divui", {"UDiv"}},
      {"arith.andi", {"BitwiseAnd", "LogicalAnd"}},
      {"arith.ori", {"BitwiseOr", "LogicalOr"}},
      {"arith.xori", {"BitwiseXor", "LogicalNotEqual"}},
      {"arith.shli", {"ShiftLeftLogical"}},
      {"arith.shrsi", {"ShiftRightArithmetic"}},
      {"arith.shrui", {"ShiftRightLogical"}},
      {"arith.addf", {"FAdd"}},
      {"arith.subf", {"FSub"}},
      {"arith.mulf", {"FMul"}},
      {"arith.divf", {"FDiv"}},
      {"arith.negf", {"FNegate"}},
      {"math.absf", {"GL.FAbs"}},
      {"arith.select", {"Select"}},
      {"arith.bitcast", {"Bitcast"}},
      {"arith.extsi", {"SConvert"}},
      {"arith.extui", {"UConvert"}},
      {"arith.trunci", {"UConvert"}},
      {"arith.extf", {"FConvert"}},
      {"arith.truncf", {"FConvert"}},
      {"arith.sitofp", {"ConvertSToF"}},
      {"arith.uitofp", {"ConvertUToF"}},
      {"arith.fptosi", {"ConvertFToS"}},
      {"arith.fptoui", {"ConvertFToU"}},
      {"math.sqrt", {"GL.Sqrt"}},
      {"math.fma", {"GL.Fma"}},
      {"math.floor", {"GL.Floor"}},
      {"math.ceil", {"GL.Ceil"}},
      {"math.roundeven", {"GL.RoundEven"}},
      {"vyre.approx_exp2", {"GL.Exp2"}},
      {"vyre.approx_log2", {"GL.Log2"}},
      {"vyre.approx_rsqrt", {"GL.InverseSqrt"}},
      {"eq", {"IEqual"}},
      {"ne", {"INotEqual"}},
      {"slt", {"SLessThan"}},
      {"sle", {"SLessThanEqual"}},
      {"sgt", {"SGreaterThan"}},
      {"sge", {"SGreaterThanEqual"}},
      {"ult", {"ULessThan"}},
      {"ule", {"ULessThanEqual"}},
      {"ugt", {"UGreaterThan"}},
      {"uge", {"UGreaterThanEqual"}},
      {"oeq", {"FOrdEqual"}},
      {"une", {"FUnordNotEqual"}},
      {"olt", {"FOrdLessThan"}},
      {"ole", {"FOrdLessThanEqual"}},
      {"ogt", {"FOrdGreaterThan"}},
      {"oge", {"FOrdGreaterThanEqual"}},
  };
  return instructions;
}

static StringRef getKey(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return stringifyEnum(compare.getPredicate());
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return stringifyEnum(compare.getPredicate());
  return op->getName().getStringRef();
}

/// Vulkan counts bits in 32-bit words alone. Narrower counts have been widened.
static Value countBits(ModuleBuilder &b, Value x, bool leadingZeros) {
  auto countWord = [&](Value word) {
    word = b.resize(word, 32);
    if (!leadingZeros)
      return b.apply("BitCount", word);
    return b.apply("ISub", {b.int32(31), b.apply("GL.FindUMsb", word)});
  };
  if (x.getType().isInteger(32))
    return countWord(x);

  Value high =
      countWord(b.apply("ShiftRightLogical", {x, b.constant(x.getType(), 32)}));
  Value total = b.apply("IAdd", {high, countWord(x)});
  if (leadingZeros)
    total =
        b.apply("Select", {b.make("IEqual", b.getI1Type(), {high, b.int32(32)}),
                           total, high});
  return b.resize(total, 64);
}

/// The dialect has no Trunc: take the floor of the magnitude, and put the sign
/// back.
static Value truncate(ModuleBuilder &b, Value x) {
  unsigned width = x.getType().getIntOrFloatBitWidth();
  Type bits = b.getIntegerType(width);
  Value sign = b.apply("BitwiseAnd", {b.make("Bitcast", bits, x),
                                      b.constant(bits, llvm::minIntN(width))});
  Value whole =
      b.make("Bitcast", bits, b.apply("GL.Floor", b.apply("GL.FAbs", x)));
  return b.make("Bitcast", x.getType(), b.apply("BitwiseOr", {whole, sign}));
}

bool vulkan::isFloatArithmetic(Operation *op) {
  return isa_and_nonnull<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                         arith::DivFOp, math::FmaOp>(op);
}

Value vulkan::emitArithmetic(ModuleBuilder &b, Operation *op,
                             ValueRange operands) {
  if (op->getNumResults() != 1)
    return nullptr;
  Type type = op->getResultTypes()[0];
  StringRef key = getKey(op);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return b.constant(constant.getValue());
  if (isa<math::CtPopOp, math::CountLeadingZerosOp>(op))
    return countBits(b, operands[0], !isa<math::CtPopOp>(op));
  if (isa<math::TruncOp>(op))
    return truncate(b, operands[0]);
  if (key == "uno")
    return b.apply("LogicalOr", {b.make("IsNan", type, operands[0]),
                                 b.make("IsNan", type, operands[1])});
  if (isa<arith::ExtUIOp>(op) && operands[0].getType().isInteger(1))
    return b.apply("Select",
                   {operands[0], b.constant(type, 1), b.constant(type, 0)});
  if (getOpcode(op) == Opcode::ApproxReciprocal)
    return b.apply("FDiv", {b.constant(b.getF32FloatAttr(1)), operands[0]});

  auto found = getInstructions().find(key);
  if (found == getInstructions().end())
    return nullptr;
  const Instruction &instruction = found->second;
  bool isLogical = type.isInteger(1) && !instruction.logical.empty();
  Value result = b.make(isLogical ? instruction.logical : instruction.name,
                        type, operands);
  if (isFloatArithmetic(op))
    result.getDefiningOp()->setAttr("no_contraction", b.getUnitAttr());
  return result;
}
