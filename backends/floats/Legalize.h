// Exact floats on devices that lack them. docs/exact-floats.md says what a
// device is trusted with, and why each sequence is right.

#ifndef VYRE_BACKENDS_FLOATS_LEGALIZE_H
#define VYRE_BACKENDS_FLOATS_LEGALIZE_H

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// What a device's own instructions get right in one format. All false is
/// right on any device.
struct FloatSupport {
  /// No instruction flushes a subnormal operand or result.
  bool subnormals = false;
  /// These three round once, where they meet no subnormal.
  bool divide = false;
  bool sqrt = false;
  bool fma = false;
  /// Conversions from 64-bit integers round once.
  bool wideConversions = false;

  bool operator==(const FloatSupport &) const = default;
};

struct FloatTraits {
  FloatSupport f32, f64;
  /// The driver's compiler folds no `x + 0` or `x * 0`. If it may, the lowering
  /// hides operands from it; the legaliser does not read this.
  bool zeroConstants = false;

  /// A device that follows IEEE 754.
  static FloatTraits ieee() {
    FloatSupport all{true, true, true, true, true};
    return {all, all, true};
  }

  bool operator==(const FloatTraits &) const = default;
};

/// Replaces each float op that the device cannot do exactly by primitives, `if`
/// and `for` that it can. Ops of other dialects, atomics and category C ops are
/// left alone. A replacement may give any NaN where the op gives one.
///
/// No `rem` or `round` on floats remains, and nothing on `f16` or `bf16` but
/// the ops that keep bits and `canonicalize`. If the module allows `flush`,
/// subnormals are left to the device. Fails only if a built-in sequence is
/// invalid.
mlir::LogicalResult legalizeFloats(mlir::ModuleOp module,
                                   const FloatTraits &traits);

} // namespace vyre

#endif // VYRE_BACKENDS_FLOATS_LEGALIZE_H
