#ifndef VYRE_BACKENDS_LOWERING_LOOPS_H
#define VYRE_BACKENDS_LOWERING_LOOPS_H

#include "dialects/Builder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace vyre {

/// Builds the control flow of lowered kernels: `scf.if` and `scf.while` alone,
/// so that each backend has one kind of loop to handle.
class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;

  Value getInt64(int64_t value);
  Value add(Value x, Value y);
  Value isLess(Value x, Value y);

  /// Gives a region its block, moves there, and returns the arguments.
  ValueRange startBlock(mlir::Region &region, mlir::TypeRange types);
  /// An op without regions, again, with other operands and result types.
  mlir::Operation *copyOp(mlir::Operation *op, ValueRange operands,
                          mlir::TypeRange types);

  Values createIf(Value condition, mlir::TypeRange types,
                  llvm::function_ref<Values()> whenTrue,
                  llvm::function_ref<Values()> whenFalse);
  /// `before` returns the condition, and then the values that pass on.
  Values createWhile(ValueRange inits,
                     llvm::function_ref<Values(ValueRange)> before,
                     llvm::function_ref<Values(ValueRange)> after);
  /// The counter must not overflow.
  Values createCountedLoop(Value lower, Value upper, int64_t step,
                           ValueRange inits,
                           llvm::function_ref<Values(Value, ValueRange)> body);
};

} // namespace vyre

#endif // VYRE_BACKENDS_LOWERING_LOOPS_H
