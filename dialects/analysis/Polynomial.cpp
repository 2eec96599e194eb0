#include "dialects/analysis/Polynomial.h"

using namespace mlir;
using namespace vyre;

/// A value beyond one of these limits is an atom.
static constexpr unsigned maxDepth = 48;
static constexpr size_t maxTermCount = 32;
static constexpr size_t maxDegree = 6;

void Polynomial::add(const Monomial &monomial, int64_t coefficient) {
  int64_t &sum = terms[monomial];
  std::ignore = llvm::AddOverflow(sum, coefficient, sum);
  if (sum == 0)
    terms.erase(monomial);
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (terms.empty())
    return 0;
  if (terms.size() == 1 && terms.begin()->first.empty())
    return terms.begin()->second;
  return std::nullopt;
}

bool Polynomial::mentions(function_ref<bool(Atom)> predicate) const {
  return llvm::any_of(terms, [&](const auto &term) {
    return llvm::any_of(term.first, predicate);
  });
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    sum.add(monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[left, a] : terms)
    for (const auto &[right, b] : other.terms) {
      Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      product.add(both, static_cast<int64_t>(static_cast<uint64_t>(a) *
                                             static_cast<uint64_t>(b)));
    }
  return product;
}

std::pair<Polynomial, Polynomial>
Polynomial::divide(const Polynomial &divisor) const {
  // Ordering by degree first makes each step leave only lesser terms.
  auto getLeading = [](const Terms &all) {
    return *llvm::max_element(all, [](const auto &a, const auto &b) {
      return std::pair(a.first.size(), b.first) <
             std::pair(b.first.size(), a.first);
    });
  };
  auto [factor, scale] = getLeading(divisor.terms);
  Polynomial quotient;
  Polynomial remainder;
  for (Polynomial rest = *this; !rest.terms.empty();) {
    auto [monomial, coefficient] = getLeading(rest.terms);
    if (coefficient == INT64_MIN || coefficient % scale != 0 ||
        !std::ranges::includes(monomial, factor)) {
      remainder.add(monomial, coefficient);
      rest.terms.erase(monomial);
      continue;
    }
    Monomial others;
    std::ranges::set_difference(monomial, factor, std::back_inserter(others));
    Polynomial step(others, coefficient / scale);
    quotient = quotient + step;
    rest = rest - step * divisor;
  }
  return {quotient, remainder};
}

Atom Algebra::getAtom(Value value) {
  auto [entry, isNew] = atoms.try_emplace(value, values.size());
  if (isNew)
    values.push_back(value);
  return entry->second;
}

Polynomial Algebra::expand(Value value, unsigned depth) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  std::optional<Polynomial> result;
  if (Operation *op = value.getDefiningOp(); op && depth < maxDepth)
    result = expandOp(op, depth + 1);
  if (!result || result->getTerms().size() > maxTermCount ||
      llvm::any_of(result->getTerms(), [](const auto &term) {
        return term.first.size() > maxDegree;
      }))
    result = Polynomial::of(getAtom(value));
  return known[value] = *result;
}

std::optional<Polynomial> Algebra::expandOp(Operation *op, unsigned depth) {
  auto operand = [&](unsigned position) {
    return expand(op->getOperand(position), depth);
  };
  auto getWidth = [](Value value) { return getBitWidth(getDataType(value)); };
  switch (getOpcode(op)) {
  case Opcode::Const:
    return llvm::SignExtend64(cast<ConstOp>(op).getBits(),
                              getWidth(op->getResult(0)));
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul: {
    Polynomial x = operand(0);
    Polynomial y = operand(1);
    return getOpcode(op) == Opcode::Add   ? x + y
           : getOpcode(op) == Opcode::Sub ? x - y
                                          : x * y;
  }
  case Opcode::Neg:
    return operand(0) * -1;
  case Opcode::Shl:
    if (std::optional<uint64_t> count = getConstantBits(op->getOperand(1)))
      return operand(0) *
             static_cast<int64_t>(uint64_t{1}
                                  << (*count % getWidth(op->getResult(0))));
    return std::nullopt;
  case Opcode::Cast:
  case Opcode::Bitcast:
    if (isInteger(getDataType(op->getOperand(0))) &&
        getWidth(op->getOperand(0)) >= getWidth(op->getResult(0)))
      return operand(0);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Polynomial Algebra::expandExtent(Value extent) {
  // Both `max(x, 0)` and `max(x, y) - y` are positive only if `x` was taken.
  Operation *op = extent.getDefiningOp();
  Polynomial floor;
  if (getOpcode(op) == Opcode::Sub || getOpcode(op) == Opcode::Add) {
    floor = expand(op->getOperand(0)) - expand(extent);
    op = op->getOperand(0).getDefiningOp();
  }
  if (getOpcode(op) == Opcode::Max && expand(op->getOperand(1)) == floor)
    return expand(op->getOperand(0)) - floor;
  return expand(extent);
}

Value Algebra::build(IrBuilder &builder, const Polynomial &polynomial) const {
  Value sum;
  // The constant term comes last, where the simplifier expects it.
  for (const auto &[monomial, scale] : llvm::reverse(polynomial.getTerms())) {
    Value product;
    auto multiply = [&](Value factor) {
      product =
          product ? builder.apply(Opcode::Mul, {product, factor}) : factor;
    };
    for (Atom atom : monomial)
      multiply(builder.cast(values[atom], DataType::Index));
    if (scale != 1 || !product)
      multiply(builder.index(scale));
    sum = sum ? builder.apply(Opcode::Add, {sum, product}) : product;
  }
  return sum ? sum : builder.index(0);
}
