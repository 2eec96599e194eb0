// A function as the list of what it writes.

#ifndef VYRE_DIALECTS_PATTERNS_WRITES_H
#define VYRE_DIALECTS_PATTERNS_WRITES_H

#include "dialects/patterns/Formula.h"

namespace vyre::patterns {

/// For all `axes`, if `guard` holds: `buffer[indices] = value`. With no buffer,
/// `value` is the result of a fold that stands outside all others.
struct Write {
  /// Its place in the function's order.
  unsigned number = 0;
  mlir::Value buffer = {};
  Formulas indices = {};
  Formula value = nullptr;
  Formula guard = nullptr;
  /// Set if `value` is combined with the element; None if by no named op.
  std::optional<Opcode> combiner = std::nullopt;
  /// The element before.
  Formula old = nullptr;
  Formulas axes = {};
  /// The outermost loop or form of those axes.
  mlir::Operation *nest = nullptr;
  /// Whether any of its axes is a parallel form's, and whether any is not.
  bool isParallel = false;
  bool isSerial = false;
};

/// A `for` that stands around parallel forms, and in none, has no axis: its
/// body is described once, for any trip.
std::deque<Write> findWrites(FuncOp function, Pool &pool);

/// Replaces the loads of what `source` wrote by what it wrote, wherever it
/// wrote the whole span that is read.
Formula forward(Pool &pool, Formula formula, const Write &source);

/// What a loop's carried values are at its end, given what a trip makes of
/// them; null for one that follows no known fold.
Formulas solveFolds(Pool &pool, Formula axis, llvm::ArrayRef<Formula> carried,
                    llvm::ArrayRef<Formula> next,
                    llvm::ArrayRef<Formula> inits);

/// What those of them that are folds are during a trip: before its step, and
/// after.
Binding solvePrefixes(Pool &pool, Formula axis, llvm::ArrayRef<Formula> carried,
                      llvm::ArrayRef<Formula> next,
                      llvm::ArrayRef<Formula> inits);
/// The index before `axis`, as an exclusive scan reads it.
Formula getPrevious(Pool &pool, Formula axis);

/// Says whether its first operand is below (-1), equal to or above its second.
using Ordering = llvm::function_ref<std::optional<int>(Formula, Formula)>;
/// What a formula's outermost choices come to under an ordering, with no NaN.
Formula choose(Formula formula, Ordering ordering);

} // namespace vyre::patterns

#endif // VYRE_DIALECTS_PATTERNS_WRITES_H
