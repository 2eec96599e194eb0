#ifndef VYRE_DIALECTS_ANALYSIS_INTEGERSYSTEM_H
#define VYRE_DIALECTS_ANALYSIS_INTEGERSYSTEM_H

#include "dialects/analysis/Dependences.h"

namespace vyre {

/// Linear constraints on one run of each of two ops, decided by MLIR's
/// Presburger library. An atom that varies has a variable for each op, and a
/// product of atoms is a variable of its own.
///
/// The library's integers do not wrap, so each polynomial that enters adds the
/// assumption that it is small. One that cannot be assumed is left out.
class IntegerSystem {
public:
  /// Starts from the bounds and the guards around both ops. Unless `mayAssume`,
  /// whatever would need a test at run time is left out too.
  IntegerSystem(Dependences &context, mlir::Operation *first,
                mlir::Operation *second, bool mayAssume = true);

  /// Equates an index of the first op with one of the second. `i * n + j` gives
  /// one equation for `i` and one for `j`, if `j` provably stays within `n`.
  void addEquality(const Polynomial &first, const Polynomial &second);

  /// Whether there is no solution in which the counter's two values compare so.
  bool isEmpty(mlir::Value counter, Trips trips);
  /// Whether a polynomial is never negative at the first op.
  bool provesNonNegative(const Polynomial &value);

private:
  /// A coefficient for each variable; the constant is variable 0.
  using Row = llvm::SmallVector<int64_t>;

  void addContext(mlir::Operation *op, unsigned side);
  void addGuard(mlir::Value condition, bool holds, unsigned side,
                unsigned depth);
  /// The value is computed, without wrapping, from admitted ones.
  void addNonNegative(const Polynomial &value, unsigned side);
  void describe(Atom atom, unsigned side);
  void delinearize(const Polynomial &first, const Polynomial &second);
  bool admit(const Polynomial &value);
  /// `first` at the first op, less `second` at the second.
  Row getRow(const Polynomial &first, const Polynomial &second);
  bool isEmptyWith(const Row &inequality);

  Dependences &context;
  bool mayAssume;
  std::map<std::pair<Monomial, unsigned>, unsigned> variables;
  llvm::SmallVector<Row> inequalities;
  llvm::SmallVector<Row> equalities;
  llvm::SmallVector<Polynomial> admitted;
};

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_INTEGERSYSTEM_H
