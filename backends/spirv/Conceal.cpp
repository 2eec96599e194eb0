// Drivers' compilers recognise some patterns and then get them wrong. Each such
// pattern gets an operand that the driver cannot work out: one mixed with a
// zero that it does not know to be zero.

#include "backends/schedule/Sched.h"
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
static std::optional<APInt> getSignallingBits(Value value) {
  APFloat constant(0.0);
  if (matchPattern(value, m_ConstantFloat(&constant)) && constant.isSignaling())
    return constant.bitcastToAPInt();
  return std::nullopt;
}

static void concealIn(sched::KernelOp kernel) {
  SmallVector<OpOperand *> uses;
  kernel.getBody().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isSignMask(use) || isWideUnsignedTest(use) ||
          getSignallingBits(use.get()))
        uses.push_back(&use);
  });
  if (uses.empty())
    return;

  // No launch has 2^62 workgroups.
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                              &kernel.getBody().front());
  Value zero64 = arith::ShRUIOp::create(
      b, kernel.getGroupId(),
      arith::ConstantOp::create(b, b.getI64IntegerAttr(62)));
  Value zero32 = arith::TruncIOp::create(b, b.getI32Type(), zero64);

  for (OpOperand *use : uses) {
    b.setInsertionPoint(use->getOwner());
    Value value = use->get();
    Type type = value.getType();
    Value zero = type.getIntOrFloatBitWidth() == 32 ? zero32 : zero64;
    if (std::optional<APInt> bits = getSignallingBits(value))
      value =
          arith::ConstantOp::create(b, b.getIntegerAttr(zero.getType(), *bits));
    value = arith::XOrIOp::create(b, value, zero);
    use->set(isa<FloatType>(type) ? arith::BitcastOp::create(b, type, value)
                                  : value);
  }
}

LogicalResult vulkan::concealFromDriver(ModuleOp module) {
  module.walk(concealIn);
  return success();
}
