// How flat accesses move with an index, which decides what runs in lanes.

#ifndef VYRE_BACKENDS_SCHEDULE_INDEXING_H
#define VYRE_BACKENDS_SCHEDULE_INDEXING_H

#include "backends/schedule/Builder.h"

namespace vyre {

/// An `index` as a constant plus multiples of other values. It wraps as they
/// do.
struct LinearForm {
  static LinearForm of(mlir::Value value);

  void add(const LinearForm &other, int64_t factor);
  /// Removes a value's term, and returns its coefficient.
  int64_t take(mlir::Value value);
  bool operator==(const LinearForm &other) const;

  /// No coefficient is 0.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>, 4> terms;
  int64_t constant = 0;
};

/// The values that may change with the seeds. An index whose extent or upper
/// bound does so is not among them.
llvm::DenseSet<mlir::Value> getVarying(mlir::ValueRange seeds);

/// A `sched.load`, `sched.store` or `sched.atomic`.
struct FlatAccess {
  static std::optional<FlatAccess> match(mlir::Operation *op);
  static llvm::SmallVector<FlatAccess, 4> collect(mlir::Operation *op);

  bool writes() const { return !isa<sched::LoadOp>(op); }

  mlir::Operation *op;
  mlir::Value buffer, offset;
};

/// Answers for one index of a form, or a loop's counter.
class Strides {
public:
  explicit Strides(mlir::Value index);

  bool varies(mlir::Value value) const { return varying.contains(value); }
  /// How far an offset moves with each step, if that is a constant.
  std::optional<int64_t> get(mlir::Value offset) const;
  /// What an access costs, in contiguous ones, with lanes along the index.
  uint64_t getCost(const FlatAccess &access) const;

  static constexpr uint64_t scatteredCost = 16;

private:
  /// Whether neighbouring steps name neighbours, but at an edge or by a
  /// parameter's stride.
  bool isMostlyUnit(mlir::Value offset, unsigned depth) const;

  mlir::Value index;
  llvm::DenseSet<mlir::Value> varying;
};

/// Whether scalar ops alone lead to the values from a body's arguments, and
/// from outside it.
bool isIndexArithmetic(mlir::ValueRange values, mlir::Region &body,
                       unsigned depth = 8);

/// A guess at how often `op` runs for each time that `ancestor`'s body does.
uint64_t guessFrequency(mlir::Operation *op, mlir::Operation *ancestor);

struct LaneAxis {
  unsigned axis;
  uint64_t cost;
};
/// The axis of a `map` along which its accesses cost least.
LaneAxis chooseLaneAxis(MapOp map);

/// Joins neighbouring axes of a `map`, `reduce` or `scan` whose indices are
/// used only as `outer * extent + inner`.
void collapseAxes(mlir::Operation *form);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_INDEXING_H
