// Drivers' compilers recognise some patterns and then get them wrong. Each such
// pattern gets an operand that the driver cannot work out: one mixed with a
// zero that it does not know to be zero.

#include "backends/lowering/Loops.h"
#include "backends/schedule/Builder.h"
#include "backends/spirv/Arithmetic.h"
#include "backends/spirv/Spirv.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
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

/// It has also taken the parity of a loop's counter the wrong way round, even
/// once that is narrowed. A mask takes a parity, and so do two shifts.
static bool mayTakeParity(OpOperand &use) {
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(use.getOwner()))
    return use.getOperandNumber() == 0 &&
           use.get().getDefiningOp<arith::ShLIOp>();
  return isa<arith::AndIOp>(use.getOwner()) &&
         !use.get().getType().isInteger(1) && matchPattern(use.get(), m_One());
}

/// So does a remainder. And it divides wrongly what it has derived from a
/// counter. `widen` hides the narrow dividends.
static bool isDividend(OpOperand &use) {
  return isa<arith::DivSIOp, arith::DivUIOp>(use.getOwner()) &&
         use.getOperandNumber() == 0 &&
         use.get().getType().getIntOrFloatBitWidth() >= 32;
}

/// Or gives a wrong sum of a 64-bit quotient and a constant.
static bool isWideQuotient(OpOperand &use) {
  return isa_and_nonnull<arith::DivSIOp, arith::DivUIOp>(
             use.get().getDefiningOp()) &&
         use.get().getType().isInteger(64);
}

/// Where it finds that a private array holds only a 64-bit scalar of the
/// kernel's, it reads that back from the wrong place.
static bool isStoredPrivately(OpOperand &use) {
  auto store = dyn_cast<sched::StoreOp>(use.getOwner());
  if (!store || &use != &store.getValueMutable())
    return false;
  auto local = store.getBuffer().getDefiningOp<sched::LocalOp>();
  return local && !local.getShared() &&
         use.get().getType().getIntOrFloatBitWidth() == 64 &&
         !matchPattern(use.get(), m_Constant());
}

/// It widens the negation of a narrow integer's least value to a positive
/// number.
static bool isWidenedWithSign(OpOperand &use) {
  return isa<arith::ExtSIOp, arith::SIToFPOp>(use.getOwner()) &&
         llvm::is_contained({8U, 16U},
                            use.get().getType().getIntOrFloatBitWidth()) &&
         !use.get().getDefiningOp<sched::LoadOp>();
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

/// And Mesa 22 gets the minimum of a sign-extended integer and a constant
/// wrong.
static bool isSignExtended(OpOperand &use) {
  return use.get().getDefiningOp<arith::ExtSIOp>();
}

/// NVIDIA's also gets several idioms wrong in 8 and 16 bits. So the ops that
/// look at all of such an operand's bits are done in 32.
static bool readsNarrowValue(Operation *op) {
  return isa<arith::CmpIOp, arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp,
             arith::ShRUIOp, math::CtPopOp, math::CountLeadingZerosOp>(op) &&
         op->getOperandTypes()[0].getIntOrFloatBitWidth() < 32;
}

static void widen(Operation *op, Value zero) {
  LoopBuilder b(op->getLoc(), op);
  Type word = zero.getType();
  auto compare = dyn_cast<arith::CmpIOp>(op);
  bool isSigned =
      isa<arith::DivSIOp, arith::ShRSIOp>(op) ||
      (compare && stringifyEnum(compare.getPredicate()).starts_with("s"));
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(isSigned
                           ? Value(arith::ExtSIOp::create(b, word, operand))
                           : arith::ExtUIOp::create(b, word, operand));
  operands[0] = arith::XOrIOp::create(b, operands[0], zero);

  Type type = op->getResultTypes()[0];
  Value result = b.copyOp(op, operands, compare ? type : word)->getResult(0);
  if (isa<math::CountLeadingZerosOp>(op))
    result =
        b.add(result, arith::ConstantIntOp::create(
                          b, word, int64_t{type.getIntOrFloatBitWidth()} - 32));
  replaceOp(op, compare ? result : arith::TruncIOp::create(b, type, result));
}

static void conceal(OpOperand &use, Value zero) {
  LoopBuilder b(use.getOwner()->getLoc(), use.getOwner());
  Value value = use.get();
  Type type = value.getType();
  if (std::optional<APInt> bits = getBits(value))
    value =
        arith::ConstantOp::create(b, b.getIntegerAttr(zero.getType(), *bits));
  else if (isa<FloatType>(type))
    value = arith::BitcastOp::create(b, zero.getType(), value);
  value = arith::XOrIOp::create(b, value, zero);
  use.set(isa<FloatType>(type) ? arith::BitcastOp::create(b, type, value)
                               : value);
}

/// A driver that the probe saw fold zeros is taken to have all of Mesa's
/// faults.
static void concealIn(sched::KernelOp kernel, bool isMesaLike) {
  SmallVector<OpOperand *> uses;
  SmallVector<Operation *> narrow;
  kernel.getBody().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isDividend(use) || isWideQuotient(use) || isSignMask(use) ||
          mayTakeParity(use) || isWideUnsignedTest(use) ||
          isSignallingNan(use) || isStoredPrivately(use) ||
          (isMesaLike &&
           (mayBeFoldedZero(use) || hasBitsOfOne(use) || isSignExtended(use))))
        uses.push_back(&use);
    if (readsNarrowValue(op))
      narrow.push_back(op);
  });

  // No launch has 2^62 workgroups, but for all the driver knows any bit of this
  // is set.
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                              &kernel.getBody().front());
  llvm::SmallDenseMap<unsigned, Value> zeros;
  Value zero = zeros[64] = arith::ShRSIOp::create(
      b, kernel.getGroupId(),
      arith::ConstantOp::create(b, b.getI64IntegerAttr(62)));
  for (unsigned width : {8, 16, 32})
    zeros[width] = arith::TruncIOp::create(b, b.getIntegerType(width), zero);

  for (OpOperand *use : uses)
    conceal(*use, zeros[use->get().getType().getIntOrFloatBitWidth()]);
  for (Operation *op : narrow)
    widen(op, zeros[32]);

  // Last, since `widen` makes more of these.
  uses.clear();
  kernel.getBody().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isWidenedWithSign(use))
        uses.push_back(&use);
  });
  for (OpOperand *use : uses)
    conceal(*use, zeros[use->get().getType().getIntOrFloatBitWidth()]);
}

LogicalResult vulkan::concealFromDriver(ModuleOp module, const Target &target) {
  for (sched::KernelOp kernel : module.getOps<sched::KernelOp>())
    concealIn(kernel, !target.floats.zeroConstants);
  return success();
}
