#ifndef VYRE_BACKENDS_CPU_VECTORACCESS_H
#define VYRE_BACKENDS_CPU_VECTORACCESS_H

#include "backends/lowering/Loops.h"

namespace vyre::cpu {

/// A vector of integers whose lane k holds base + k * stride.
struct Progression {
  mlir::Value base;
  int64_t stride;
};

/// Emits an access by all lanes, as whole vectors wherever their offsets allow.
struct VectorAccess {
  mlir::Value load(mlir::VectorType type) const;
  void store(mlir::Value value, bool isStreaming) const;

  LoopBuilder &b;
  mlir::Value buffer, offsets;
  /// The same offsets, if they are known to be evenly spaced.
  std::optional<Progression> linear;
  /// The active lanes; null when all are.
  mlir::Value mask;
};

/// A scalar in each of `width` lanes.
mlir::Value broadcast(LoopBuilder &b, mlir::Value scalar, int64_t width);
/// `first`, `first + 1`, and so on.
mlir::Value createSeries(LoopBuilder &b, mlir::Value first, int64_t width);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_VECTORACCESS_H
