// Indices as polynomials. Wrapping arithmetic is a ring, so an index equals its
// polynomial modulo 2^64, whatever overflows on the way.

#ifndef VYRE_DIALECTS_ANALYSIS_POLYNOMIAL_H
#define VYRE_DIALECTS_ANALYSIS_POLYNOMIAL_H

#include "dialects/Builder.h"

namespace vyre {

/// A value that an `Algebra` does not look into, numbered as it was met.
using Atom = unsigned;
/// A product of atoms, in ascending order; empty for the constant term.
using Monomial = llvm::SmallVector<Atom, 2>;

class Polynomial {
public:
  using Terms = std::map<Monomial, int64_t>;

  Polynomial(int64_t constant = 0) { add({}, constant); }
  Polynomial(const Monomial &monomial, int64_t coefficient) {
    add(monomial, coefficient);
  }
  static Polynomial of(Atom atom) { return {Monomial{atom}, 1}; }

  /// No coefficient is 0.
  const Terms &getTerms() const { return terms; }
  std::optional<int64_t> getConstant() const;
  bool mentions(llvm::function_ref<bool(Atom)> predicate) const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const {
    return *this + other * -1;
  }
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &) const = default;

  /// A quotient `q` and a remainder `r` with `*this == divisor * q + r`, where
  /// the divisor's leading term divides no term of `r`.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &divisor) const;

private:
  void add(const Monomial &monomial, int64_t coefficient);

  Terms terms;
};

/// Turns values into polynomials. It must not outlive a change to their ops.
class Algebra {
public:
  /// Right modulo 2^width for an integer of any width.
  Polynomial expand(mlir::Value value) { return expand(value, 0); }
  /// The same for an extent, given that it is positive.
  Polynomial expandExtent(mlir::Value extent);

  Atom getAtom(mlir::Value value);
  mlir::Value getValue(Atom atom) const { return values[atom]; }

  /// Computes a polynomial as an `index`.
  mlir::Value build(IrBuilder &builder, const Polynomial &polynomial) const;

private:
  Polynomial expand(mlir::Value value, unsigned depth);
  std::optional<Polynomial> expandOp(mlir::Operation *op, unsigned depth);

  llvm::SmallVector<mlir::Value> values;
  llvm::DenseMap<mlir::Value, Atom> atoms;
  llvm::DenseMap<mlir::Value, Polynomial> known;
};

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_POLYNOMIAL_H
