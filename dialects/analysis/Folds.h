// Loops that accumulate, in a carried value or in memory.
//
// What is matched here decides which loops `reassociate` rewrites, and so a
// program's bytes. For a float `add` it must stay as spec/permissions.md says.

#ifndef VYRE_DIALECTS_ANALYSIS_FOLDS_H
#define VYRE_DIALECTS_ANALYSIS_FOLDS_H

#include "dialects/Builder.h"

namespace vyre {

/// A chain from a start value to an end, each link of which combines the one
/// before it with a term, or passes it on. So the end is the start combined
/// with what the chain gives from the combiner's identity.
struct Fold {
  /// `add` stands for `sub` and `fma` too. None if the chain only passes on.
  Opcode combiner = Opcode::None;
  /// The start and all that follows from it.
  llvm::SmallSetVector<mlir::Value, 4> links;
  /// What the links are combined with, and the conditions that choose them.
  Values inputs;
  /// Whether a choice or an inner loop may leave it without a term.
  bool isGuarded = false;
  /// The uses of links that are not part of the chain.
  llvm::SmallVector<mlir::OpOperand *> escapes;

  static std::optional<Fold> match(mlir::Value start, mlir::OpOperand &end);
  /// The chain of a loop's carried value.
  static std::optional<Fold> match(ForOp loop, unsigned position);
};

/// A `store` of a chain that starts at a `load` of the same element.
struct Update {
  LoadOp load;
  StoreOp store;
  Fold fold;
};

/// The updates that `nest` makes to `root`, if it touches it in no other way,
/// and all have one combiner. Otherwise nothing.
llvm::SmallVector<Update> getUpdates(mlir::Operation *nest, mlir::Value root);

/// Whether the proved laws let a combiner take its terms in any order.
bool isOrderFree(Opcode combiner, DataType type);
/// The bits of a term that leaves any other as it is, NaN payloads aside.
uint64_t getIdentity(Opcode combiner, DataType type);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_FOLDS_H
