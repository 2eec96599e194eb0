#ifndef VYRE_BACKENDS_SCHEDULE_RANGES_H
#define VYRE_BACKENDS_SCHEDULE_RANGES_H

#include "backends/schedule/Builder.h"

namespace vyre {

/// Interval arithmetic on the integers of an outermost form, done by the host
/// before the form runs. It waits for no kernel, so a value that comes from
/// memory has no range. What it builds and nobody uses is left to `simplify`.
class HostRanges {
public:
  explicit HostRanges(mlir::Operation *form) : form(form), b(form) {}

  struct Range {
    /// Both are `index` values, and inclusive.
    mlir::Value low, high;
    /// The bounds hold if this does: nothing on the way to the value wraps.
    mlir::Value isValid;
    /// Neither bound is beyond 2^bits either way.
    unsigned bits;
  };
  std::optional<Range> get(mlir::Value value);
  /// Narrows an index of the form to one value of the host's, before any `get`.
  void pin(mlir::Value index, mlir::Value at) { known[index] = getExact(at); }

  /// A test that an `index` is always a multiple of a power of two, or null.
  mlir::Value isMultiple(mlir::Value value, int64_t factor,
                         unsigned depthLeft = 6);

  /// Roughly how many short iterations one run of a region in the form is
  /// worth, from 1 to 2^20.
  mlir::Value estimateWork(mlir::Region &region);

private:
  std::optional<Range> compute(mlir::Value value);
  std::optional<Range> getCounterRange(mlir::BlockArgument counter);
  std::optional<Range> getResultRange(mlir::Operation *op);
  bool isOnHost(mlir::Value value, unsigned &budget);
  Range getExact(mlir::Value value);
  Range narrow(Range range, unsigned bits);
  Range multiply(Range x, Range y);

  mlir::Operation *form;
  SchedBuilder b;
  llvm::DenseMap<mlir::Value, std::optional<Range>> known;
  unsigned depth = 0;
};

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_RANGES_H
