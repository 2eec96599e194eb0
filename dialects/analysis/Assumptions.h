// Facts that a proof of independence needs, and that only a run can test.

#ifndef VYRE_DIALECTS_ANALYSIS_ASSUMPTIONS_H
#define VYRE_DIALECTS_ANALYSIS_ASSUMPTIONS_H

#include "dialects/analysis/Polynomial.h"
#include "dialects/analysis/Ranges.h"

namespace vyre {

/// In every trip, the polynomial and each step of computing it stay below
/// 2^bits in magnitude. So nothing in it wraps.
struct IsSmall {
  Polynomial value;
  unsigned bits;
};

/// In every trip, `0 <= index < size`.
struct IsWithin {
  mlir::Value index;
  mlir::Value size;
};

/// A sum of strided digits determines its first digit.
struct IsSeparated {
  struct Digit {
    Polynomial stride;
    /// A bound on the difference of two of its values is the sum of these
    /// values' upper bounds, and `slack`.
    llvm::SmallVector<mlir::Value, 1> bounds;
    int64_t slack = 0;
  };
  llvm::SmallVector<Digit> digits;
};

/// A `bool` is true.
struct Holds {
  mlir::Value condition;
};

/// Its polynomials are those of one `Algebra`.
using Assumption = std::variant<IsSmall, IsWithin, IsSeparated, Holds>;

enum class Verdict : uint8_t {
  /// It cannot be tested outside the op, or would hardly ever hold.
  Unusable,
  Testable,
  Proved,
};

/// Whether an assumption about the inside of `scope` can be tested before it.
Verdict judge(const Assumption &assumption, Algebra &algebra,
              mlir::Operation *scope);

/// The `bool` that is true only if a `Testable` assumption holds. It takes no
/// ops but those that the host computes.
mlir::Value buildTest(IrBuilder &builder, const Assumption &assumption,
                      Algebra &algebra, mlir::Operation *scope);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_ASSUMPTIONS_H
