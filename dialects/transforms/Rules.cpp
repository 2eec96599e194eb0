#include "dialects/transforms/Rules.h"

#include "dialects/Laws.h"

using namespace mlir;
using namespace vyre;

namespace {
struct Row {
  StringRef statement;
  bool (*holdsForT)(DataType t);
  /// Null if the rule has no second type.
  bool (*holdsForU)(DataType t, DataType u) = nullptr;
};
} // namespace

static bool isAny(DataType) { return true; }
static bool isBool(DataType t) { return t == DataType::Bool; }
static bool isNumber(DataType t) { return !isBool(t); }
static bool isBits(DataType t) { return !isFloat(t); }
static bool isIndex(DataType t) { return t == DataType::Index; }
static bool hasSign(DataType t) { return isSigned(t) || isFloat(t); }

static bool isOtherOfSameWidth(DataType t, DataType u) {
  return t != u && getBitWidth(t) == getBitWidth(u);
}
static bool isIntegerAsWide(DataType t, DataType u) {
  return t != u && isInteger(u) && getBitWidth(u) >= getBitWidth(t);
}
static bool isWiderFloat(DataType t, DataType u) {
  return isFloat(u) && getBitWidth(u) > getBitWidth(t);
}

// A rule never makes code worse, and no chain of rules leads back to its start.
// What a law says is not repeated here, and a commutative op has its constant
// on the right by the time that a rule sees it.
static constexpr Row rows[] = {
    // Integer arithmetic.
    {"sub(x, c1) -> add(x, neg(c1))", isInteger},
    {"sub(0, x) -> neg(x)", isInteger},
    {"sub(add(x, y), y) -> x", isInteger},
    {"sub(add(x, y), x) -> y", isInteger},
    {"sub(x, sub(x, y)) -> y", isInteger},
    {"sub(x, neg(y)) -> add(x, y)", isInteger},
    {"add(sub(x, y), y) -> x", isInteger},
    {"add(y, sub(x, y)) -> x", isInteger},
    {"add(x, neg(y)) -> sub(x, y)", isInteger},
    {"mul(x, ones) -> neg(x)", isInteger},
    {"div(x, -1) -> neg(x)", isSigned},
    {"rem(x, 1) -> 0", isInteger},
    {"min(min(x, y), y) -> min(x, y)", isNumber},
    {"max(max(x, y), y) -> max(x, y)", isNumber},
    {"abs(neg(x)) -> abs(x)", hasSign},

    // Sizes.
    {"max(x, 0) -> x if ge(x, 0)", isIndex},
    {"lt(x, 0) -> false if ge(x, 0)", isIndex},
    {"ge(x, 0) -> true if ge(x, 0)", isIndex},

    // Bits.
    {"xor(x, ones) -> not(x)", isBits},
    {"xor(xor(x, y), y) -> x", isBits},
    {"and(x, not(x)) -> 0", isBits},
    {"or(x, not(x)) -> ones", isBits},
    {"and(and(x, y), y) -> and(x, y)", isBits},
    {"and(and(x, y), x) -> and(x, y)", isBits},

    // Comparisons. A NaN keeps a float order from being negated.
    {"lt(c1, x) -> gt(x, c1)", isAny},
    {"le(c1, x) -> ge(x, c1)", isAny},
    {"gt(c1, x) -> lt(x, c1)", isAny},
    {"ge(c1, x) -> le(x, c1)", isAny},
    {"lt(x, lowest) -> false", isAny},
    {"gt(x, highest) -> false", isAny},
    {"ge(x, lowest) -> true", isBits},
    {"le(x, highest) -> true", isBits},
    {"not(eq(x, y)) -> ne(x, y)", isAny},
    {"not(ne(x, y)) -> eq(x, y)", isAny},
    {"not(lt(x, y)) -> ge(x, y)", isBits},
    {"not(le(x, y)) -> gt(x, y)", isBits},
    {"not(gt(x, y)) -> le(x, y)", isBits},
    {"not(ge(x, y)) -> lt(x, y)", isBits},

    // Choices.
    {"select(true, x, y) -> x", isAny},
    {"select(false, x, y) -> y", isAny},
    {"select(p, x, x) -> x", isAny},
    {"select(not(p), x, y) -> select(p, y, x)", isAny},
    {"select(p, select(p, x, y), z) -> select(p, x, z)", isAny},
    {"select(p, x, select(p, y, z)) -> select(p, x, z)", isAny},
    {"select(p, x, false) -> and(p, x)", isBool},
    {"select(p, true, x) -> or(p, x)", isBool},

    // Conversions.
    {"cast<T>(x) -> x", isBits},
    {"cast<T>(x) -> canonicalize(x)", isFloat},
    {"bitcast<T>(x) -> x", isNumber},
    {"bitcast<T>(bitcast<U>(x)) -> x", isNumber, isOtherOfSameWidth},
    {"cast<T>(cast<U>(x)) -> x", isBits, isIntegerAsWide},
    {"cast<T>(cast<U>(x)) -> canonicalize(x)", isFloat, isWiderFloat},

    // Floats. Arithmetic gives the canonical NaN, so it never simplifies to x.
    {"add(x, -0.0) -> canonicalize(x)", isFloat},
    {"sub(x, 0) -> canonicalize(x)", isFloat},
    {"mul(x, 1) -> canonicalize(x)", isFloat},
    {"div(x, 1) -> canonicalize(x)", isFloat},
    {"min(x, x) -> canonicalize(x)", isFloat},
    {"max(x, x) -> canonicalize(x)", isFloat},
    {"min(x, inf) -> canonicalize(x)", isFloat},
    {"max(x, -inf) -> canonicalize(x)", isFloat},
    {"canonicalize(add(x, y)) -> add(x, y)", isFloat},
    {"canonicalize(sub(x, y)) -> sub(x, y)", isFloat},
    {"canonicalize(mul(x, y)) -> mul(x, y)", isFloat},
    {"canonicalize(div(x, y)) -> div(x, y)", isFloat},
    {"canonicalize(fma(x, y, z)) -> fma(x, y, z)", isFloat},
};

ArrayRef<Rule> vyre::getRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> rules;
    auto add = [&](const Row &row, DataType t, DataType u) {
      rules.push_back({row.statement, t, u,
                       expectWellFormed(parseEquation(row.statement, t, u))});
    };
    for (const Row &row : rows) {
      for (DataType t :
           llvm::make_filter_range(getDataTypes(), row.holdsForT)) {
        if (!row.holdsForU)
          add(row, t, DataType::NonExhaustive);
        for (DataType u : getDataTypes())
          if (row.holdsForU && row.holdsForU(t, u))
            add(row, t, u);
      }
    }
    return rules;
  }();
  return rules;
}

/// Which of x, y and z must be constants for a law to simplify, or nothing if
/// it never does.
static std::optional<unsigned> getConstantVariables(AlgebraicLaw kind) {
  switch (kind) {
  case AlgebraicLaw::Identity:
  case AlgebraicLaw::Absorbing:
  case AlgebraicLaw::Idempotent:
  case AlgebraicLaw::Involution:
  case AlgebraicLaw::SelfInverse:
    return 0;
  case AlgebraicLaw::Commutative: // f(c, y) -> f(y, c)
    return 0b001;
  case AlgebraicLaw::Associative: // f(f(x, c1), c2) -> f(x, f(c1, c2))
    return 0b110;
  default:
    return std::nullopt;
  }
}

using RewriteTable =
    DenseMap<std::pair<Opcode, DataType>, std::vector<Rewrite>>;

static void addRewrites(RewriteTable &table, const Equation &equation,
                        unsigned constantVariables) {
  for (auto [position, variable] : llvm::enumerate(equation.variables))
    constantVariables |= unsigned{variable.isConstant} << position;
  bool involvesFloats = llvm::any_of(
      equation.terms, [](const Term &term) { return isFloat(term.type); });
  for (auto [left, right] : llvm::zip_equal(equation.left, equation.right)) {
    const Term &root = equation.terms[left];
    table[{root.opcode, equation.getOperandType(root)}].push_back(
        {&equation, left, right, constantVariables, involvesFloats});
  }
}

ArrayRef<Rewrite> vyre::getRewrites(Opcode opcode, DataType type) {
  static const RewriteTable table = [] {
    RewriteTable table;
    for (const Law &law : getLaws())
      if (std::optional<unsigned> constants = getConstantVariables(law.kind))
        addRewrites(table, law.equation, *constants);
    for (const Rule &rule : getRules())
      addRewrites(table, rule.equation, 0);
    return table;
  }();
  auto found = table.find({opcode, type});
  if (found == table.end())
    return {};
  return found->second;
}
