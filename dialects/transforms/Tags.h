// Hints that one pass leaves for a later one. A tag is part of an op's
// location, so it survives cloning, is never stored, and has no bearing on any
// result.

#ifndef VYRE_DIALECTS_TRANSFORMS_TAGS_H
#define VYRE_DIALECTS_TRANSFORMS_TAGS_H

#include "mlir/IR/Operation.h"

namespace vyre {

enum class Tag : uint8_t {
  /// A loop that is serial by design, and is neither lifted nor reported.
  Settled,
  /// A loop or a form that a pass made, which is lifted but never reported.
  Made,
  /// A loop over the pieces of a `map`.
  Pieces,
  /// An `if` whose `else` region is the original code, for when a test fails.
  Versioned,
  /// An `alloc` that lifting put in a form, and must take out again.
  Private,
  /// A `reduce` whose combiner associates, so that any fold may replace it.
  Associative,
  /// A sequential `contract` or `scatter` that has the order of a loop.
  InOrder,
};

inline std::string getName(Tag tag) {
  return "vyre.tag" + std::to_string(static_cast<int>(tag));
}

inline void setTag(mlir::Operation *op, Tag tag) {
  op->setLoc(mlir::NameLoc::get(
      mlir::StringAttr::get(op->getContext(), getName(tag)), op->getLoc()));
}

/// Only the last tag that was set counts.
inline bool hasTag(mlir::Operation *op, Tag tag) {
  auto named = llvm::dyn_cast<mlir::NameLoc>(op->getLoc());
  return named && named.getName() == getName(tag);
}

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_TAGS_H
