// What a schedule may assume of a form's combiner, and its trees in registers.

#ifndef VYRE_BACKENDS_SCHEDULE_COMBINERS_H
#define VYRE_BACKENDS_SCHEDULE_COMBINERS_H

#include "backends/schedule/Builder.h"

namespace vyre {

/// Emits the combination of a left and a right tuple.
using Combine = llvm::function_ref<Values(mlir::ValueRange, mlir::ValueRange)>;

/// A `Combine` that inlines a form's combiner.
inline auto getCombine(SchedBuilder &b, mlir::Region &combiner) {
  return [&b, &combiner](mlir::ValueRange left, mlir::ValueRange right) {
    return b.inlineRegion(combiner, concat(left, right));
  };
}

/// The types of the tuples that a combiner takes.
inline llvm::SmallVector<mlir::Type> getTupleTypes(mlir::Region &combiner) {
  return llvm::to_vector(getYielded(combiner).getTypes());
}

/// The bytes of one scalar of each type.
int64_t getTupleBytes(mlir::TypeRange types);

/// If each result is one commutative op of the two scalars in its position,
/// those ops.
std::optional<llvm::SmallVector<Opcode>> matchScalarOps(mlir::Region &combiner);

/// Whether proved laws give every order the same result.
bool isOrderFree(mlir::Region &combiner);

/// Whether a combiner is a few scalar ops, and so may be copied freely and run
/// on values that mean nothing.
bool isPlain(mlir::Region &combiner);

/// The bits that an op leaves its other operand unchanged by, but for making a
/// NaN canonical.
std::optional<uint64_t> getNeutralBits(Opcode opcode, DataType type);

std::optional<llvm::SmallVector<uint64_t>>
getNeutralBits(llvm::ArrayRef<Opcode> opcodes, mlir::TypeRange types);
/// Such a tuple for a commutative combiner, or else nothing.
Values createNeutral(SchedBuilder &b, mlir::Region &combiner);

/// Emits trees of a plain combiner whose shape is known when compiling.
struct Tree {
  Values combine(mlir::ValueRange left, mlir::ValueRange right) const {
    return getCombine(b, combiner)(left, right);
  }
  /// Just `left` unless `hasRight`, which is null if that is certain.
  Values combineIf(mlir::Value hasRight, mlir::ValueRange left,
                   mlir::ValueRange right) const;

  /// The tree of a power of two of leaves. Leaf i exists if `room` is null or
  /// above `i * step`.
  Values reduce(int64_t count, llvm::function_ref<Values(int64_t)> getLeaf,
                mlir::Value room = nullptr, int64_t step = 1) const;

  /// Replaces a power of two of elements by their prefixes, each the `adjacent`
  /// tree up to it. `getLast` picks what a prefix passes on to those after it.
  void scan(llvm::MutableArrayRef<Values> elements,
            llvm::function_ref<Values(mlir::ValueRange)> getLast) const;

  llvm::SmallVector<mlir::Type> getTypes() const {
    return getTupleTypes(combiner);
  }

  SchedBuilder &b;
  mlir::Region &combiner;
  bool isHalving;
};

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_COMBINERS_H
