// The order that suits a sum, by its structure alone. This decides the bytes of
// a program that allows `reassociate`, and must stay as spec/permissions.md
// says.

#ifndef VYRE_DIALECTS_ANALYSIS_SUMORDER_H
#define VYRE_DIALECTS_ANALYSIS_SUMORDER_H

#include "dialects/Builder.h"

namespace vyre {

/// The values computed from `source`, which a loop or a form receives, within
/// that op. With `throughMemory`, a load counts if a write to its buffer does.
llvm::DenseSet<mlir::Value> getFollowers(mlir::Value source,
                                         bool throughMemory);

/// The ops in `nest` that `values` are computed from, with all in their
/// regions.
llvm::SetVector<mlir::Operation *> getSlice(mlir::ValueRange values,
                                            mlir::Operation *nest);

enum class SumShape : uint8_t {
  /// A product of a matrix with its own transpose.
  Gram,
  /// A matrix product, a sliding window or a sparse row.
  AcrossOutputs,
  /// One of many, whose terms are not next to each other in memory.
  Strided,
  Contiguous,
};

Order getOrder(SumShape shape);

/// Remembers what follows from each counter, so it must not outlive a change.
class SumShapes {
public:
  /// The shape of a sum of `terms` over `counter`. `outputs` are the counters
  /// that tell one such sum from another.
  SumShape classify(mlir::Value counter, mlir::ValueRange terms,
                    mlir::ValueRange outputs);

  bool follows(mlir::Value value, mlir::Value counter,
               bool throughMemory = false);

private:
  bool crosses(mlir::Value first, mlir::Value second, mlir::ValueRange outputs,
               bool throughMemory);
  bool stepsWith(mlir::Value value, mlir::Value counter);
  bool followsAny(mlir::Value value, mlir::ValueRange counters);
  bool isGram(mlir::Operation *product, mlir::ValueRange outputs);

  llvm::DenseMap<mlir::Value, llvm::DenseSet<mlir::Value>> followers[2];
  llvm::DenseMap<mlir::Value, llvm::SetVector<mlir::Value>> steppers;
};

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_SUMORDER_H
