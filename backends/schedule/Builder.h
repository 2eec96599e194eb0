#ifndef VYRE_BACKENDS_SCHEDULE_BUILDER_H
#define VYRE_BACKENDS_SCHEDULE_BUILDER_H

#include "backends/schedule/Sched.h"
#include "dialects/Builder.h"
#include "dialects/analysis/Nests.h"

namespace vyre {

/// Adds index arithmetic, raw memory and launches to IrBuilder.
class SchedBuilder : public IrBuilder {
public:
  using IrBuilder::IrBuilder;

  /// The second operand of each is a value or a constant.
#define VYRE_BINARY(method, opcode)                                            \
  Value method(Value x, Value y) { return apply(Opcode::opcode, {x, y}); }     \
  Value method(Value x, int64_t y) { return apply(Opcode::opcode, x, y); }
  VYRE_BINARY(add, Add)
  VYRE_BINARY(sub, Sub)
  VYRE_BINARY(mul, Mul)
  VYRE_BINARY(div, Div)
  VYRE_BINARY(rem, Rem)
  VYRE_BINARY(min, Min)
  VYRE_BINARY(max, Max)
  VYRE_BINARY(bitAnd, And)
  VYRE_BINARY(bitOr, Or)
  VYRE_BINARY(shl, Shl)
  VYRE_BINARY(shr, Shr)
  VYRE_BINARY(eq, Eq)
  VYRE_BINARY(ne, Ne)
  VYRE_BINARY(lt, Lt)
  VYRE_BINARY(gt, Gt)
#undef VYRE_BINARY

  Value select(Value condition, Value x, Value y) {
    return apply(Opcode::Select, {condition, x, y});
  }
  /// The same for each scalar of a tuple.
  Values select(Value condition, const Values &x, ValueRange y);
  /// For `x` that is not negative; it does not overflow.
  Value ceilDiv(Value x, Value y);
  Value ceilDiv(Value x, int64_t y) { return ceilDiv(x, index(y)); }
  /// By a power of two, for `x` that is not negative, in a kernel.
  Value quotient(Value x, int64_t y) { return shr(x, llvm::Log2_64(y)); }
  Value remainder(Value x, int64_t y) { return bitAnd(x, y - 1); }
  /// 0 <= x < size, for a size that is not negative.
  Value isWithin(Value x, Value size);
  Values getZeros(mlir::TypeRange types);

  /// The number of indices in a box. A product stops at 2^62, which no run
  /// reaches and no memory holds.
  Value getVolume(ValueRange extents);
  /// Between an index in a box and its row-major position.
  Value linearize(ValueRange indices, ValueRange extents);
  Values delinearize(Value position, ValueRange extents);

  /// Nested loops over a box in row-major order, carrying values.
  Values createLoopNest(ValueRange extents, ValueRange inits,
                        Callback<Values(ValueRange, ValueRange)> body);
  /// `whenTrue()` if the condition holds, else `otherwise`.
  Values createIfOr(Value condition, Callback<Values()> whenTrue,
                    ValueRange otherwise);

  /// A scalar as the 64-bit word of a Plan's register, and back.
  Value toWord(Value scalar);
  Value fromWord(Value word, DataType type);

  /// An array of tuples is one buffer per scalar, and starts undefined.
  Values createScratch(mlir::TypeRange types, Value count);
  Values createLocal(mlir::TypeRange types, int64_t count, bool shared = false);
  Value load(Value buffer, Value offset);
  Values loadTuple(ValueRange buffers, Value offset);
  void storeTuple(ValueRange values, ValueRange buffers, Value offset);
  void store(Value value, Value buffer, Value offset) {
    storeTuple(value, buffer, offset);
  }

  Value update(Opcode atomic, Value buffer, Value offset, ValueRange values);

  /// `body` receives the workgroup's id and the invocation's.
  sched::LaunchOp createLaunch(Value groups, Value grain, int64_t size,
                               Callback<void(Value, Value)> body);
  sched::LanesOp createLanes(Value count, Callback<void(Value)> body);
  /// `getSource` counts the lanes of `first`, and then those of `second`.
  Values permute(ValueRange first, ValueRange second, int64_t lanes,
                 Callback<int64_t(int64_t)> getSource);
  /// Any scalar from a lane of the hardware's subgroup, which moves 32 bits.
  Value shuffle(Value x, Value lane, Value members);
};

/// Whether no parallel form, dispatch or launch encloses `op`.
bool isOutermost(mlir::Operation *op);

/// What each value is mapped to, or else itself.
Values lookUp(const mlir::IRMapping &mapping, mlir::ValueRange values);

/// Replaces `op` by `values`, and erases it.
void replaceOp(mlir::Operation *op, mlir::ValueRange values = {});

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_BUILDER_H
