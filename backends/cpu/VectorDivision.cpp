// Vector units divide only floats. A quotient of integers x / y that is not
// whole is at least 1 / y from a whole number, which is 1 / x of itself. So a
// float with more digits than x has rounds to the same side of that number.

#include "backends/cpu/VectorDivision.h"

#include "backends/cpu/VectorAccess.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace vyre;

static Value divideAsIntegers(LoopBuilder &b, Value x, Value y, bool isSigned) {
  if (isSigned)
    return arith::DivSIOp::create(b, x, y);
  return arith::DivUIOp::create(b, x, y);
}

static Value divideAsFloats(LoopBuilder &b, Value x, Value y, bool isSigned) {
  auto type = cast<VectorType>(x.getType());
  Type real = type.clone(type.getElementTypeBitWidth() <= 16 ? b.getF32Type()
                                                             : b.getF64Type());
  auto convert = [&](Value value) -> Value {
    if (isSigned)
      return arith::SIToFPOp::create(b, real, value);
    return arith::UIToFPOp::create(b, real, value);
  };
  Value dividend = convert(x);
  Value quotient = arith::DivFOp::create(b, dividend, convert(y));
  if (isSigned)
    return arith::FPToSIOp::create(b, type, quotient);
  return arith::FPToUIOp::create(b, type, quotient);
}

Value cpu::divideLanes(LoopBuilder &b, Value x, Value y, bool isSigned) {
  auto type = cast<VectorType>(x.getType());
  // LLVM shifts or multiplies for a constant, but has no 64-bit high product.
  APInt divisor;
  bool isConstant = matchPattern(y, m_ConstantInt(&divisor));
  if (type.getElementTypeBitWidth() < 64)
    return (isConstant ? divideAsIntegers : divideAsFloats)(b, x, y, isSigned);
  if (isConstant && divisor.isPowerOf2())
    return divideAsIntegers(b, x, y, isSigned);

  // Indices are mostly small.
  Value isLarge = arith::CmpIOp::create(
      b, arith::CmpIPredicate::ugt, arith::OrIOp::create(b, x, y),
      broadcast(b, b.getInt64(INT32_MAX), type.getNumElements()));
  auto narrow = [&](Value value) {
    return b.createOrFold<arith::TruncIOp>(type.clone(b.getI32Type()), value);
  };
  return b.createIf(
      LLVM::vector_reduce_or::create(b, b.getI1Type(), isLarge), type,
      [&] { return Values{divideAsIntegers(b, x, y, isSigned)}; },
      [&] {
        Value dividend = narrow(x);
        return Values{arith::ExtUIOp::create(
            b, type, divideLanes(b, dividend, narrow(y), /*isSigned=*/true))};
      })[0];
}
