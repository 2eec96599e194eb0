// Which sequence stands in for which float op, on which devices.

#ifndef VYRE_BACKENDS_FLOATS_RULES_H
#define VYRE_BACKENDS_FLOATS_RULES_H

#include "backends/floats/Legalize.h"
#include "dialects/Registry.h"

namespace vyre::floats {

/// What the legaliser knows at one op.
struct Situation {
  FloatTraits traits;
  /// A guard has already turned down the device's own result.
  bool isSlowPath = false;
};

/// What becomes of the float ops in a replacement.
enum class Body : uint8_t {
  /// They are written for the device, and stay.
  Native,
  /// Those under an `if` are legalised as a slow path; the others stay.
  Guard,
  /// They must be exact, and are legalised in turn.
  Exact,
  /// The same, but flushing cannot change the result.
  Unflushed,
};

/// Converts the operands to `via`, applies a function or else the op itself,
/// and converts the result to the op's own type.
struct Replacement {
  std::optional<DataType> via;
  /// The function is looked up at the type of the converted operands. Its name
  /// defaults to the op's.
  llvm::StringRef file;
  llvm::StringRef function;
  Body body;
};

/// Null if the device does `op` exactly.
const Replacement *findReplacement(mlir::Operation *op,
                                   const Situation &situation);

} // namespace vyre::floats

#endif // VYRE_BACKENDS_FLOATS_RULES_H
