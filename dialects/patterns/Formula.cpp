#include "dialects/patterns/Formula.h"

#include "dialects/Literal.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

/// A deeper formula is not looked into, so that all that reads one may recurse.
static constexpr unsigned maxDepth = 200;
static constexpr size_t maxPolynomialTerms = 16;
/// Sums and products are flattened as trees, which a graph's may far outgrow.
static constexpr unsigned maxFlattening = 10;

static bool isEarlier(Formula x, Formula y) { return x->id < y->id; }

static int64_t getInteger(Formula constant) {
  return isSigned(constant->type)
             ? llvm::SignExtend64(constant->number, getBitWidth(constant->type))
             : constant->number;
}

std::optional<double> Node::getNumber() const {
  if (!is(Kind::Constant))
    return std::nullopt;
  if (!isFloat(type))
    return static_cast<double>(getInteger(this));
  return APFloat(getSemantics(type), APInt(getBitWidth(type), number))
      .convertToDouble();
}

void patterns::walk(Formula formula, function_ref<bool(Formula)> visit) {
  llvm::SmallPtrSet<Formula, 32> seen;
  Formulas pending{formula};
  while (!pending.empty())
    if (Formula next = pending.pop_back_val();
        seen.insert(next).second && visit(next))
      pending.append(next->operands.rbegin(), next->operands.rend());
}

Formulas patterns::getLoads(Formula formula) {
  Formulas loads;
  walk(formula, [&](Formula node) {
    if (node->is(Kind::Load) && node->value)
      loads.push_back(node);
    return !node->is(Kind::Load);
  });
  return loads;
}

//===----------------------------------------------------------------------===//
// Making formulas
//===----------------------------------------------------------------------===//

Formula Pool::intern(Node node) {
  SmallVector<uintptr_t, 10> key{
      static_cast<uintptr_t>(node.kind),
      static_cast<uintptr_t>(node.opcode),
      static_cast<uintptr_t>(node.type),
      static_cast<uintptr_t>(node.number),
      reinterpret_cast<uintptr_t>(node.value.getAsOpaquePointer()),
      reinterpret_cast<uintptr_t>(node.source)};
  for (Formula operand : node.operands) {
    key.push_back(operand->id);
    node.depth = std::max(node.depth, operand->depth + 1);
    node.height = std::max(node.height, operand->height);
    node.isMurky |= operand->isMurky;
    llvm::append_range(node.axes, operand->axes);
  }
  Formula &known = interned[key];
  if (known)
    return known;

  llvm::sort(node.axes, isEarlier);
  node.axes.erase(llvm::unique(node.axes), node.axes.end());
  if (node.binds()) {
    llvm::erase_if(node.axes,
                   [&](Formula axis) { return axis->number == node.number; });
    node.height = std::max<unsigned>(node.height, -node.number);
  }
  node.id = nodes.size();
  if (node.depth > maxDepth)
    return known = intern({.kind = Kind::Opaque,
                           .number = node.id + 1,
                           .operands = node.axes,
                           .isMurky = true});
  node.isMurky |= node.is(Kind::Opaque) && node.varies();
  known = &nodes.emplace_back(std::move(node));
  if (known->is(Kind::Axis))
    nodes.back().axes = {known};
  return known;
}

Formula Pool::constant(DataType type, uint64_t bits) {
  return intern({.kind = Kind::Constant,
                 .type = type,
                 .number = static_cast<int64_t>(bits)});
}

Formula Pool::opaque(Value value, ArrayRef<Formula> follows) {
  return intern(
      {.kind = Kind::Opaque, .value = value, .operands = Formulas(follows)});
}

Formula Pool::createAxis(Span span) {
  Formula axis = intern(
      {.kind = Kind::Axis, .number = static_cast<int64_t>(nodes.size())});
  spans[axis] = {normalize(span.start), normalize(span.extent)};
  return axis;
}

Formula Pool::load(Value buffer, const Write *source,
                   ArrayRef<Formula> indices) {
  return intern(
      {.kind = Kind::Load,
       .value = buffer,
       .source = source,
       .operands = llvm::map_to_vector<4>(
           indices, [&](Formula index) { return normalize(index); })});
}

Formula Pool::apply(Opcode opcode, ArrayRef<Formula> given) {
  Formulas operands(given);
  if (opcode == Opcode::Fma)
    return apply(Opcode::Add,
                 {apply(Opcode::Mul, given.take_front(2)), given[2]});
  if (opcode == Opcode::Canonicalize)
    return given[0];
  if (opcode == Opcode::Select &&
      (given[1] == given[2] || given[0]->is(Kind::Constant)))
    return given[given[0]->number == 0 ? 2 : 1];
  // A name does not depend on what becomes of a NaN.
  if ((opcode == Opcode::Eq || opcode == Opcode::Ne) && given[0] == given[1])
    return constant(DataType::Bool, opcode == Opcode::Eq);
  for (auto [side, operand] : llvm::enumerate(given)) {
    if (opcode == Opcode::Add && operand->getNumber() == 0)
      return given[1 - side];
    if (!operand->is(Kind::Constant) || operand->type != DataType::Bool)
      continue;
    if (opcode == Opcode::Not)
      return constant(DataType::Bool, operand->number == 0);
    if (opcode == Opcode::And || opcode == Opcode::Or)
      return (operand->number == 0) == (opcode == Opcode::And)
                 ? operand
                 : given[1 - side];
  }
  if (const OpInfo *info = lookupOp(opcode);
      info && llvm::any_of(info->laws, [](const LawInfo &law) {
        return law.kind == AlgebraicLaw::Commutative;
      }))
    llvm::sort(operands, isEarlier);
  return intern({.kind = Kind::Apply, .opcode = opcode, .operands = operands});
}

/// The bound axis is numbered by the fold's height, so that two folds which
/// differ only in their axes are one.
Formula Pool::fold(Kind kind, Opcode opcode, Formula axis, Formula term,
                   Formula last) {
  Span span = getSpan(axis);
  int64_t number = -1 - static_cast<int64_t>(term->height);
  Formula bound = intern({.kind = Kind::Axis, .number = number});
  Formulas operands{span.start, span.extent, substitute(term, {{axis, bound}})};
  if (last)
    operands.push_back(last);
  return intern(
      {.kind = kind, .opcode = opcode, .number = number, .operands = operands});
}

Formula Pool::rebuild(Formula formula, ArrayRef<Formula> given) {
  if (given == ArrayRef(formula->operands))
    return formula;
  if (formula->is(Kind::Load))
    return load(formula->value, formula->source, given);
  if (formula->is(Kind::Apply))
    return apply(formula->opcode, given);
  Formulas operands(given);
  if (formula->binds())
    for (Formula &bound : MutableArrayRef(operands).take_front(2))
      bound = normalize(bound);
  return intern({formula->kind, formula->opcode, formula->type, formula->number,
                 formula->value, formula->source, operands});
}

Formula Pool::substitute(Formula formula, const Binding &binding) {
  Binding done = binding;
  auto replace = [&](auto &self, Formula node) -> Formula {
    if (llvm::none_of(binding, [&](const auto &entry) {
          return node->follows(entry.first->axes.back());
        }))
      return node;
    if (Formula known = done.lookup(node))
      return known;
    Formula result = rebuild(
        node, llvm::map_to_vector<4>(node->operands, [&](Formula operand) {
          return self(self, operand);
        }));
    return done[node] = result;
  };
  return replace(replace, formula);
}

Formula Pool::getTerm(Formula fold, Formula axis) {
  Formula bound = intern({.kind = Kind::Axis, .number = fold->number});
  return substitute(fold->operands[2], {{bound, axis}});
}

std::pair<Formula, Formula> Pool::open(Formula fold) {
  Formula axis = createAxis({fold->operands[0], fold->operands[1]});
  return {axis, getTerm(fold, axis)};
}

bool Pool::isSame(Span first, Span second) const {
  auto isUnnamed = [](Formula size) {
    return size->is(Kind::Opaque) && size->value &&
           size->value.getDefiningOp<DimOp>();
  };
  return first.start == second.start &&
         (first.extent == second.extent ||
          (isUnnamed(first.extent) && isUnnamed(second.extent)));
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

Polynomial Pool::expand(Formula index) {
  if (index->is(Kind::Constant) && !isFloat(index->type))
    return getInteger(index);
  if (auto found = polynomials.find(index); found != polynomials.end())
    return found->second;
  auto operand = [&](unsigned i) { return expand(index->operands[i]); };
  Polynomial result = Polynomial::of(index->id);
  if (index->applies(Opcode::Add))
    result = operand(0) + operand(1);
  else if (index->applies(Opcode::Sub) || index->applies(Opcode::SubSat))
    result = operand(0) - operand(1);
  else if (index->applies(Opcode::Neg))
    result = operand(0) * -1;
  else if (index->applies(Opcode::Mul))
    result = operand(0) * operand(1);
  else if (index->applies(Opcode::Shl) && operand(1).getConstant())
    result = operand(0) * (int64_t{1} << (*operand(1).getConstant() & 63));
  // A size that is kept from being negative is still that size.
  else if (index->applies(Opcode::Max) && !index->varies() &&
           (operand(0) == 0 || operand(1) == 0))
    result = operand(0) + operand(1);
  if (result.getTerms().size() > maxPolynomialTerms ||
      llvm::any_of(llvm::make_first_range(result.getTerms()),
                   [](const Monomial &term) {
                     return term.size() > maxPolynomialTerms;
                   }))
    result = Polynomial::of(index->id);
  return polynomials[index] = result;
}

Formula Pool::normalizeExtent(Formula extent) {
  Polynomial count = expand(extent);
  for (const Monomial &monomial : llvm::make_first_range(count.getTerms())) {
    if (monomial.size() != 1 || !getAtom(monomial[0])->applies(Opcode::Max))
      continue;
    // max(upper, lower) - lower
    ArrayRef<Formula> bounds = getAtom(monomial[0])->operands;
    Polynomial rest = count - Polynomial::of(monomial[0]);
    for (size_t side : {0, 1})
      if (rest + expand(bounds[side]) == 0)
        return build(rest + expand(bounds[1 - side]));
  }
  return build(count);
}

Formula Pool::build(const Polynomial &polynomial) {
  Formula sum = index(0);
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    Formula product =
        coefficient == 1 && !monomial.empty() ? nullptr : index(coefficient);
    for (Atom atom : monomial)
      product = product ? apply(Opcode::Mul, {product, getAtom(atom)})
                        : getAtom(atom);
    sum = apply(Opcode::Add, {sum, product});
  }
  return sum;
}

/// Orders strides as they would be if every size were large.
static std::pair<size_t, double> getMagnitude(const Polynomial &stride) {
  std::pair<size_t, double> most;
  for (const auto &[monomial, coefficient] : stride.getTerms())
    most = std::max(
        most, {monomial.size(), std::abs(static_cast<double>(coefficient))});
  return most;
}

Place Pool::getPlace(ArrayRef<Formula> indices) {
  Place place;
  for (auto [dimension, index] : llvm::enumerate(indices)) {
    Polynomial &offset = place.offsets.emplace_back();
    llvm::SmallMapVector<Formula, Polynomial, 4> strides;
    Polynomial polynomial = expand(index);
    for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
      Monomial fixed, moving;
      for (Atom atom : monomial)
        (getAtom(atom)->varies() ? moving : fixed).push_back(atom);
      Polynomial &sum = moving.empty() ? offset : strides[build({moving, 1})];
      sum = sum + Polynomial(fixed, coefficient);
    }
    auto sorted = strides.takeVector();
    llvm::sort(sorted, [](const auto &x, const auto &y) {
      return std::pair(getMagnitude(x.second), x.first->id) >
             std::pair(getMagnitude(y.second), y.first->id);
    });
    for (auto [i, entry] : llvm::enumerate(sorted)) {
      place.slides |= i != 0 && getMagnitude(sorted[i - 1].second) ==
                                    getMagnitude(entry.second);
      place.coordinates.push_back(
          {entry.first, static_cast<unsigned>(dimension), entry.second});
    }
  }
  return place;
}

Formulas Place::getAtoms() const {
  return llvm::map_to_vector<4>(
      coordinates, [](const Coordinate &each) { return each.atom; });
}

bool Place::isBox() const {
  Formulas atoms = getAtoms();
  return !slides && llvm::all_of(atoms, [&](Formula atom) {
    return atom->is(Kind::Axis) && llvm::count(atoms, atom) == 1;
  });
}

bool Place::isPlain() const {
  return isBox() && llvm::none_of(coordinates, [&](const Coordinate &each) {
           auto [step, size] = *each.stride.getTerms().begin();
           const Polynomial::Terms &offset = offsets[each.dimension].getTerms();
           auto shift = offset.find(step);
           return shift != offset.end() &&
                  (size == -1 || shift->second % size == 0);
         });
}

//===----------------------------------------------------------------------===//
// Products and sums
//===----------------------------------------------------------------------===//

static void gather(Product &product, Formula node, int halves, unsigned room) {
  auto descend = [&](unsigned operand, int power) {
    gather(product, node->operands[operand], power, room - 1);
  };
  auto applies = [&](Opcode opcode) { return room && node->applies(opcode); };
  bool isWhole = halves % 2 == 0;
  double exponent =
      applies(Opcode::Pow) ? node->operands[1]->getNumber().value_or(0) : 0;
  if (applies(Opcode::Mul) || applies(Opcode::Div)) {
    descend(0, halves);
    descend(1, node->opcode == Opcode::Mul ? halves : -halves);
  } else if (isWhole && (applies(Opcode::Sqrt) || applies(Opcode::Rsqrt))) {
    descend(0, node->opcode == Opcode::Sqrt ? halves / 2 : -halves / 2);
  } else if (isWhole && (exponent == 2 || std::abs(exponent) == 0.5)) {
    descend(0, static_cast<int>(halves * exponent));
  } else if (isWhole && (applies(Opcode::Neg) || node->getNumber() == -1)) {
    product.isNegated ^= halves % 4 != 0;
    if (!node->operands.empty())
      descend(0, halves);
  } else if (node->getNumber() != 1) {
    product.multiply(node, halves);
  }
}

Product Product::of(Formula formula) {
  Product product;
  gather(product, formula, 2, maxFlattening);
  return product;
}

void Product::multiply(Formula factor, int halves) {
  auto *at = llvm::find_if(
      factors, [&](auto known) { return !isEarlier(known.first, factor); });
  if (at == factors.end() || at->first != factor)
    factors.insert(at, {factor, halves});
  else if ((at->second += halves) == 0)
    factors.erase(at);
}

Product Product::operator*(const Product &other) const {
  Product result{factors, isNegated != other.isNegated};
  for (auto [factor, halves] : other.factors)
    result.multiply(factor, halves);
  return result;
}

Product Product::operator/(const Product &other) const {
  Product inverse = other;
  for (int &halves : llvm::make_second_range(inverse.factors))
    halves = -halves;
  return *this * inverse;
}

std::pair<Product, Product> Product::split(Formula axis) const {
  Product moving, rest{{}, isNegated};
  for (auto entry : factors)
    ((axis ? entry.first->follows(axis) : entry.first->varies()) ? moving
                                                                 : rest)
        .factors.push_back(entry);
  return {moving, rest};
}

Formulas Product::getFactors() const {
  Formulas all;
  for (auto [factor, halves] : factors) {
    if (halves != 2 && halves != 4)
      return {};
    all.append(halves / 2, factor);
  }
  return all;
}

Formula Product::getOnly() const {
  Formulas all = getFactors();
  return all.size() == 1 && !isNegated ? all.front() : nullptr;
}

SmallVector<Product, 4> patterns::getSummands(Formula formula) {
  SmallVector<Product, 4> summands;
  auto add = [&](auto &self, Formula node, bool isNegated,
                 unsigned room) -> void {
    if (room && (node->applies(Opcode::Add) || node->applies(Opcode::Sub))) {
      self(self, node->operands[0], isNegated, room - 1);
      self(self, node->operands[1], isNegated != (node->opcode == Opcode::Sub),
           room - 1);
    } else if (room && node->applies(Opcode::Neg)) {
      self(self, node->operands[0], !isNegated, room - 1);
    } else if (node->getNumber() != 0) {
      summands.push_back(Product::of(node));
      summands.back().isNegated ^= isNegated;
    }
  };
  add(add, formula, false, maxFlattening);
  return summands;
}
