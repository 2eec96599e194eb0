// What integers can be, as constants and as values from outside a nest.

#ifndef VYRE_DIALECTS_ANALYSIS_RANGES_H
#define VYRE_DIALECTS_ANALYSIS_RANGES_H

#include "dialects/Builder.h"

namespace vyre {

/// Both ends are included. A `u64` counts as the `i64` of the same bits.
struct Range {
  int64_t low;
  int64_t high;

  static Range of(DataType type);
  bool contains(const Range &other) const {
    return low <= other.low && other.high <= high;
  }
};

/// Interval arithmetic. It remembers its answers, so it must not outlive a
/// change to the ops that it has seen.
class Ranges {
public:
  Range get(mlir::Value value) { return get(value, 0); }
  /// What `add`, `sub` or `mul` would give, unless it may wrap in `type`.
  static std::optional<Range> apply(Opcode opcode, Range x, Range y,
                                    DataType type);

private:
  Range get(mlir::Value value, unsigned depth);
  std::optional<Range> compute(mlir::Value value, unsigned depth);

  llvm::DenseMap<mlir::Value, Range> known;
};

/// The values that `value` may be a copy of, through `select`, control flow,
/// combiners that choose, and local buffers. Just `value` if it is no copy. A
/// null value stands for the zero of a new buffer. With a `scope`, a buffer
/// counts only if no loop around the scope lets it outlive their definitions.
llvm::SmallVector<mlir::Value> getOrigins(mlir::Value value,
                                          mlir::Operation *scope = nullptr);

/// Whether `buildUpperBound` has an answer.
bool hasUpperBound(mlir::Value value, mlir::Operation *scope);
/// An `index`, built from values defined outside `scope`, that `value` never
/// exceeds.
mlir::Value buildUpperBound(IrBuilder &builder, mlir::Value value,
                            mlir::Operation *scope);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_RANGES_H
