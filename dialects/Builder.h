#ifndef VYRE_DIALECTS_BUILDER_H
#define VYRE_DIALECTS_BUILDER_H

#include "dialects/Ops.h"

#include "mlir/IR/IRMapping.h"

namespace vyre {

using Values = llvm::SmallVector<mlir::Value>;

/// Builds vyre ops for the compiler's own use. Regions are filled by callbacks,
/// which run with the insertion point inside the region.
class IrBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  /// Inserts before `op`, at its location.
  explicit IrBuilder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;
  template <typename Signature>
  using Callback = llvm::function_ref<Signature>;

  mlir::Type getType(DataType type) {
    return getScalarType(getContext(), type);
  }

  /// `bits` is truncated to the type.
  Value constant(DataType type, uint64_t bits);
  Value index(int64_t value) { return constant(DataType::Index, value); }
  Value boolean(bool value) { return constant(DataType::Bool, value); }

  /// Any op with a signature, at the types `t` and `u`.
  mlir::Operation *createOp(Opcode opcode, ValueRange operands, DataType t,
                            DataType u = DataType::NonExhaustive);
  /// A scalar op other than a conversion; T is the last operand's type.
  Value apply(Opcode opcode, ValueRange operands);
  /// The same, with a constant of the first operand's type as the second.
  Value apply(Opcode opcode, Value x, int64_t y) {
    return apply(opcode, {x, constant(getDataType(x), y)});
  }
  /// These give `x` itself if it has the type.
  Value cast(Value x, DataType type);
  Value bitcast(Value x, DataType type);
  Value atomic(Opcode opcode, Value buffer, ValueRange values,
               ValueRange indices);

  Values createIf(Value condition, Callback<Values()> whenTrue,
                  Callback<Values()> whenFalse);
  void createIf(Value condition, Callback<void()> whenTrue);
  /// `step` may be null.
  Values createFor(Value lower, Value upper, Value step, ValueRange inits,
                   Callback<Values(Value, ValueRange)> body);
  void createFor(Value lower, Value upper, Value step,
                 Callback<void(Value)> body);
  /// Tests the carried values, and runs `body` on them while the test holds.
  Values createWhile(ValueRange inits, Callback<Value(ValueRange)> test,
                     Callback<Values(ValueRange)> body);
  MapOp createMap(ValueRange extents, Callback<void(ValueRange)> body);

  /// Fills an empty region with a block that yields what `body` returns.
  Values fillRegion(mlir::Region &region, mlir::TypeRange argumentTypes,
                    Callback<Values(ValueRange)> body);

  /// Clones a single-block region here, with the given arguments, and returns
  /// what it yields.
  Values inlineRegion(mlir::Region &region, ValueRange arguments);
};

/// `first` followed by `second`.
Values concat(mlir::ValueRange first, mlir::ValueRange second);

} // namespace vyre

#endif // VYRE_DIALECTS_BUILDER_H
