// Drivers' compilers recognise some patterns and then get them wrong. Each such
// pattern gets an operand that the driver cannot work out: one mixed with a
// zero that it does not know to be zero.

#include "backends/schedule/Sched.h"
#include "backends/spirv/Arithmetic.h"
#include "backends/spirv/Spirv.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace vyre;

/// NVIDIA's turns a change to a float's sign bit into a float instruction,
/// which flushes subnormals and changes NaNs.
static bool isSignMask(OpOperand &use) {
  APInt mask;
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(use.getOwner()) &&
         matchPattern(use.get(), m_ConstantInt(&mask)) &&
         mask.getBitWidth() >= 32 &&
         (mask.isSignMask() || mask.isMaxSignedValue());
}

/// It also finds saturating arithmetic behind an unsigned comparison, and in 64
/// bits computes only the low half.
static bool isWideUnsignedTest(OpOperand &use) {
  using Test = arith::CmpIPredicate;
  auto compare = dyn_cast<arith::CmpIOp>(use.getOwner());
  return compare && use.getOperandNumber() == 0 &&
         use.get().getType().isInteger(64) &&
         llvm::is_contained({Test::ult, Test::ule, Test::ugt, Test::uge},
                            compare.getPredicate());
}

/// And it quiets a constant that is a signalling NaN.
static bool isSignallingNan(OpOperand &use) {
  APFloat constant(0.0);
  return matchPattern(use.get(), m_ConstantFloat(&constant)) &&
         constant.isSignaling();
}

/// Mesa's software driver folds `x + 0`, `x * 0` and `x / 0`, whatever the
/// shader asks for. It also finds zeros that are no constants here, such as a
/// sum in the first trip of a loop.
static bool mayBeFoldedZero(OpOperand &use) {
  return vulkan::isFloatArithmetic(use.getOwner()) &&
         !vulkan::isFloatArithmetic(use.get().getDefiningOp());
}

static std::optional<APInt> getBits(Value value) {
  APFloat real(0.0);
  APInt integer;
  if (matchPattern(value, m_ConstantFloat(&real)))
    return real.bitcastToAPInt();
  return matchPattern(value, m_ConstantInt(&integer)) ? std::optional(integer)
                                                      : std::nullopt;
}

/// It also turns a choice between 1.0 or -1.0 and a zero into a conversion of
/// the condition, which loses the zero's sign. It goes by the bits, so integers
/// are not safe either.
static bool hasBitsOfOne(OpOperand &use) {
  std::optional<APInt> bits = getBits(use.get());
  if (!bits)
    return false;
  bits->clearSignBit();
  return llvm::any_of(ArrayRef{&APFloat::IEEEhalf(), &APFloat::IEEEsingle(),
                               &APFloat::IEEEdouble()},
                      [&](const llvm::fltSemantics *format) {
                        APInt one = APFloat::getOne(*format).bitcastToAPInt();
                        return one.getBitWidth() == bits->getBitWidth() &&
                               one == *bits;
                      });
}

static void concealIn(sched::KernelOp kernel, bool foldsZeros) {
  SmallVector<OpOperand *> uses;
  kernel.getBody().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isSignMask(use) || isWideUnsignedTest(use) || isSignallingNan(use) ||
          (foldsZeros && (mayBeFoldedZero(use) || hasBitsOfOne(use))))
        uses.push_back(&use);
  });
  if (uses.empty())
    return;

  // No launch has 2^62 workgroups.
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                              &kernel.getBody().front());
  llvm::SmallDenseMap<unsigned, Value> zeros;
  Value zero = zeros[64] = arith::ShRUIOp::create(
      b, kernel.getGroupId(),
      arith::ConstantOp::create(b, b.getI64IntegerAttr(62)));
  for (unsigned width : {16, 32})
    zeros[width] = arith::TruncIOp::create(b, b.getIntegerType(width), zero);

  for (OpOperand *use : uses) {
    b.setInsertionPoint(use->getOwner());
    Value value = use->get();
    Type type = value.getType();
    zero = zeros[type.getIntOrFloatBitWidth()];
    if (std::optional<APInt> bits = getBits(value))
      value =
          arith::ConstantOp::create(b, b.getIntegerAttr(zero.getType(), *bits));
    else if (isa<FloatType>(type))
      value = arith::BitcastOp::create(b, zero.getType(), value);
    value = arith::XOrIOp::create(b, value, zero);
    use->set(isa<FloatType>(type) ? arith::BitcastOp::create(b, type, value)
                                  : value);
  }
}

LogicalResult vulkan::concealFromDriver(ModuleOp module, const Target &target) {
  for (sched::KernelOp kernel : module.getOps<sched::KernelOp>())
    concealIn(kernel, !target.floats.zeroConstants);
  return success();
}
