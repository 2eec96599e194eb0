// What a value is, as mathematics: a formula of loads, loop indices and folds,
// with no trace of how the loops were spelled or of where anything is rounded.

#ifndef VYRE_DIALECTS_PATTERNS_FORMULA_H
#define VYRE_DIALECTS_PATTERNS_FORMULA_H

#include "dialects/analysis/Polynomial.h"

#include <deque>

namespace vyre::patterns {

struct Node;
struct Write;
/// Equal formulas are one node, so they compare as pointers.
using Formula = const Node *;
using Formulas = llvm::SmallVector<Formula, 4>;
using Binding = llvm::SmallDenseMap<Formula, Formula>;

struct Node {
  enum class Kind : uint8_t {
    /// `number` is the bits.
    Constant,
    /// `value`, which is not looked into. The operands are what it may follow.
    Opaque,
    /// A loop's index. A fold's own has a negative `number`.
    Axis,
    /// An element of the buffer `value`, or with no buffer the result of a fold
    /// that stands outside all others. `source` wrote it last, if that is
    /// known.
    Load,
    /// `opcode` on the operands.
    Apply,
    // The rest have the operands start, extent and term, and bind the axis of
    // `number` in the term.
    /// The terms combined by `opcode`, which is None if it has no name.
    Fold,
    /// The index of the first of the terms that `opcode`, min or max, prefers.
    FirstBest,
    /// The index of the last of them; with no `opcode`, of the last that holds.
    LastBest,
    /// A fold of the terms up to the index that is its fourth operand.
    Prefix,
  };

  Kind kind;
  Opcode opcode = Opcode::None;
  DataType type = DataType::Index;
  int64_t number = 0;
  mlir::Value value = {};
  const Write *source = nullptr;
  Formulas operands = {};

  // These follow from the fields above.
  unsigned id = 0;
  unsigned depth = 0;
  /// How deeply folds nest in it.
  unsigned height = 0;
  /// The axes that are free in it, in order of id.
  Formulas axes = {};
  /// Whether part of it varies in a way that is unknown.
  bool isMurky = false;

  bool is(Kind wanted) const { return kind == wanted; }
  bool applies(Opcode wanted) const {
    return is(Kind::Apply) && opcode == wanted;
  }
  bool isSum() const { return is(Kind::Fold) && opcode == Opcode::Add; }
  bool binds() const { return kind >= Kind::Fold; }
  bool varies() const { return !axes.empty(); }
  bool follows(Formula axis) const { return llvm::is_contained(axes, axis); }
  /// The number that a constant is.
  std::optional<double> getNumber() const;
};

struct Span {
  Formula start, extent;
};

/// One part of an index that varies: `stride * atom`.
struct Coordinate {
  Formula atom;
  unsigned dimension;
  Polynomial stride;
};

/// Where a load or a store is. `x[i, j]` and `x[i * n + j]` have the same
/// atoms.
struct Place {
  /// From the slowest to the fastest.
  llvm::SmallVector<Coordinate, 4> coordinates;
  /// What each index has beside them.
  llvm::SmallVector<Polynomial, 4> offsets;
  /// Whether two coordinates move along one axis, as in `x[i + k]`.
  bool slides = false;

  Formulas getAtoms() const;
  /// Whether the atoms are distinct axes, and each has a direction of its own.
  bool isBox() const;
  /// Whether it is a box that is not shifted along any of its axes.
  bool isPlain() const;
};

/// A signed product of powers. An exponent counts halves, so that a square
/// root's is 1.
struct Product {
  /// In order of id; no exponent is 0.
  llvm::SmallVector<std::pair<Formula, int>, 4> factors;
  bool isNegated = false;

  static Product of(Formula formula);
  void multiply(Formula factor, int halves);
  Product operator*(const Product &other) const;
  Product operator/(const Product &other) const;
  /// The factors that follow `axis`, or that vary at all, and then the rest
  /// with the sign.
  std::pair<Product, Product> split(Formula axis = nullptr) const;
  /// The factors, a square's twice, if all exponents are 1 or 2.
  Formulas getFactors() const;
  /// The factor, if there is just one and it has no sign or exponent.
  Formula getOnly() const;
  bool follows(Formula axis) const {
    return !split(axis).first.factors.empty();
  }
  bool operator==(const Product &) const = default;
};

/// What is added up in a formula, without zeros.
llvm::SmallVector<Product, 4> getSummands(Formula formula);

/// Visits each node once, and its operands if `visit` returns true.
void walk(Formula formula, llvm::function_ref<bool(Formula)> visit);
/// The loads in a formula, but not those in the indices of others.
Formulas getLoads(Formula formula);

/// Makes formulas, and owns them.
class Pool {
public:
  Formula constant(DataType type, uint64_t bits);
  Formula index(int64_t value) { return constant(DataType::Index, value); }
  Formula opaque(mlir::Value value, llvm::ArrayRef<Formula> follows = {});
  Formula createAxis(Span span);
  Formula load(mlir::Value buffer, const Write *source,
               llvm::ArrayRef<Formula> indices);
  Formula apply(Opcode opcode, llvm::ArrayRef<Formula> operands);
  /// Binds `axis` in `term`. A prefix runs up to `last`.
  Formula fold(Node::Kind kind, Opcode opcode, Formula axis, Formula term,
               Formula last = nullptr);
  /// A node like `formula`, with other operands.
  Formula rebuild(Formula formula, llvm::ArrayRef<Formula> operands);

  /// Each formula that is replaced must vary.
  Formula substitute(Formula formula, const Binding &binding);
  /// The term of a fold at `axis`.
  Formula getTerm(Formula fold, Formula axis);
  /// A new axis that runs as a fold's does, and the term at it.
  std::pair<Formula, Formula> open(Formula fold);

  Span getSpan(Formula axis) const { return spans.lookup(axis); }
  /// Whether two spans are one. Sizes that have no name may always be equal.
  bool isSame(Span first, Span second) const;

  Polynomial expand(Formula index);
  Formula getAtom(Atom atom) const { return &nodes[atom]; }
  /// The one spelling of an integer's polynomial.
  Formula normalize(Formula index) { return build(expand(index)); }
  /// The same for a count of trips, which need not be kept from being negative.
  Formula normalizeExtent(Formula extent);
  Place getPlace(llvm::ArrayRef<Formula> indices);

private:
  Formula intern(Node node);
  Formula build(const Polynomial &polynomial);

  std::deque<Node> nodes;
  std::map<llvm::SmallVector<uintptr_t, 10>, Formula> interned;
  llvm::DenseMap<Formula, Span> spans;
  llvm::DenseMap<Formula, Polynomial> polynomials;
};

} // namespace vyre::patterns

#endif // VYRE_DIALECTS_PATTERNS_FORMULA_H
