#ifndef VYRE_BACKENDS_FLOATS_SUBNORMALS_H
#define VYRE_BACKENDS_FLOATS_SUBNORMALS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace vyre::floats {

/// The bits of a float's significand, and the exponent of its least normal.
int getPrecision(mlir::Value value);
int getLeastNormal(mlir::Value value);

/// What is known of how small floats can be. A value's grain is a g such that
/// the value, if finite, is a multiple of 2^g.
class SubnormalAnalysis {
public:
  /// Beyond every exponent, and far from overflow.
  static constexpr int unbounded = 1 << 16;

  struct Facts {
    int grain = -unbounded;
    /// The magnitude, unless it is a NaN, is at least 2^floor.
    int floor = -unbounded;
  };

  /// Ops must come after those that define their operands.
  void record(mlir::Operation *op);
  Facts get(mlir::Value value) const;
  void assume(mlir::Value value, Facts facts) { known[value] = facts; }
  bool isFlushProof(mlir::Operation *op) const;

private:
  Facts derive(mlir::Operation *op) const;
  bool isNeverSubnormal(mlir::Value value) const;
  /// Whether `term` rounds to itself when anything below 2^ceiling is added.
  bool absorbs(mlir::Value term, int ceiling) const;
  bool isLostIfSubnormal(mlir::Value factor, mlir::Value other,
                         mlir::Value term) const;

  llvm::DenseMap<mlir::Value, Facts> known;
};

/// The `f32` and `f64` ops under `root` that give the same result whether or
/// not the device flushes, and so need no guard.
llvm::DenseSet<mlir::Operation *> findFlushProofOps(mlir::Operation *root);

/// Vouches that an op meets no subnormal, or that its result is then unused.
void markFlushProof(mlir::Operation *op);

/// Gives each run of `f32` arithmetic a copy with no guards, which is used if
/// its operands are not tiny.
void speculateOnNormals(mlir::Operation *root);

} // namespace vyre::floats

#endif // VYRE_BACKENDS_FLOATS_SUBNORMALS_H
