// Whether two accesses in a nest may touch one element.
//
// Accesses outside their buffer touch nothing, so ignoring bounds is safe.
// Wrapping is not ignored. A proof holds modulo 2^64, or comes with assumptions
// for a run to test, or needs only that no run makes 2^48 trips of one nest.

#ifndef VYRE_DIALECTS_ANALYSIS_DEPENDENCES_H
#define VYRE_DIALECTS_ANALYSIS_DEPENDENCES_H

#include "dialects/analysis/Assumptions.h"

namespace vyre {

/// An index on one axis, which equals `value` modulo 2^bits.
struct Subscript {
  Polynomial value;
  unsigned bits = 64;

  bool operator==(const Subscript &) const = default;
};

struct Access {
  mlir::Operation *op;
  /// The op that gives the indices: `op`, or the `yield` of a `scatter`.
  mlir::Operation *site;
  mlir::Value root;
  bool reads;
  bool writes;
  /// One for each axis of the root, and then the row-major position, where they
  /// are known.
  llvm::SmallVector<std::optional<Subscript>, 3> subscripts;
};

llvm::SmallVector<Access> getAccessesTo(mlir::Value root,
                                        llvm::ArrayRef<Access> accesses);

/// How the first access's value of a counter compares with the second's.
enum class Trips : uint8_t { Earlier, Same, Any };

/// Answers for pairs of accesses within one run of the op `scope`. It must not
/// outlive a change to that op.
class Dependences {
public:
  explicit Dependences(mlir::Operation *scope) : scope(scope) {}

  /// The accesses in `op` to buffers from outside it, in order.
  llvm::SmallVector<Access> getAccesses(mlir::Operation *op);

  /// Whether they may touch one element, one of them writing it. `counter`
  /// belongs to the scope or to an op in it around both. An answer of false may
  /// add to `assumptions`.
  bool mayConflict(const Access &first, const Access &second,
                   mlir::Value counter, Trips trips);

  struct Conflict {
    /// Null if there were too many pairs to compare.
    const Access *earlier;
    const Access *later;
  };
  /// Two accesses that may conflict at different values of `counter`.
  std::optional<Conflict> findConflict(llvm::ArrayRef<Access> accesses,
                                       mlir::Value counter);

  /// Whether an atom may differ between two accesses.
  bool varies(Atom atom) const;
  /// Adds an assumption unless it is proved. Fails if it cannot be tested.
  bool assume(const Assumption &assumption);
  /// Assumes that nothing wraps in computing `value`.
  bool assumeSmall(mlir::Value value, unsigned bits = 60) {
    return assume(IsSmall{Polynomial::of(algebra.getAtom(value)), bits});
  }

  mlir::Operation *scope;
  Algebra algebra;
  llvm::SmallVector<Assumption> assumptions;

private:
  struct Query;
  std::optional<bool> compareAtoms(const Query &query);
  bool isMixedRadix(const Query &query, const Polynomial &first,
                    const Polynomial &second, bool freesOuterCounters);
  bool isSeparated(const Query &query, const Polynomial &first,
                   const Polynomial &second);
  Subscript getSubscript(mlir::Value index);
  void resolveViews(Access &access, mlir::Value buffer);

  /// What is left of the budget for the Presburger library.
  unsigned exactTestsLeft = 200;
};

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_DEPENDENCES_H
