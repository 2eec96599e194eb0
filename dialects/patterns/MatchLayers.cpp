// The layers of a transformer. Each is recognised as an identity between sums
// of products, so it does not matter how factors are grouped, or whether a
// divisor is applied as a reciprocal.

#include "dialects/patterns/Match.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

/// The term at `axis` of a sum that runs over that axis's span and is the same
/// all along it; or null.
static Formula getTermAt(Pool &pool, Formula sum, Formula axis) {
  return sum->isSum() && !sum->follows(axis) &&
                 pool.isSame({sum->operands[0], sum->operands[1]},
                             pool.getSpan(axis))
             ? pool.getTerm(sum, axis)
             : nullptr;
}

static Match describeRows(PatternKind kind, const Subject &subject,
                          Formula axis) {
  return Match{kind}
      .size("rows", without(subject.getAxes(), axis))
      .size("width", axis);
}

//===----------------------------------------------------------------------===//
// Softmax and attention
//===----------------------------------------------------------------------===//

/// If `product` has a softmax along `axis` as a factor, takes it out and gives
/// the logits. What is the same along the axis is left out of them: it cancels.
static SmallVector<Product, 4> takeSoftmax(Pool &pool, Product &product,
                                           Formula axis) {
  for (auto [sum, halves] : product.factors) {
    Formula weight = halves == -2 ? getTermAt(pool, sum, axis) : nullptr;
    if (!weight || !weight->applies(Opcode::Exp) ||
        !llvm::is_contained(product.factors, std::pair(weight, 2)))
      continue;
    product = product * Product::of(sum) / Product::of(weight);
    return llvm::filter_to_vector<4>(
        getSummands(weight->operands[0]),
        [&](const Product &term) { return term.follows(axis); });
  }
  return {};
}

std::optional<Match> patterns::matchSoftmax(const Subject &subject) {
  for (Formula axis : subject.getAxes()) {
    Product rest = Product::of(subject.value);
    SmallVector<Product, 4> logits = takeSoftmax(subject.pool, rest, axis);
    if (logits.empty() || rest != Product())
      continue;
    Match match = describeRows(PatternKind::Softmax, subject, axis);
    for (const Product &term : logits)
      for (auto [factor, halves] : term.factors)
        match.read("input", factor, axis);
    return match;
  }
  return std::nullopt;
}

/// Whether `last` is `query`, or that plus a fixed count of earlier tokens.
static bool endsAt(Pool &pool, const Polynomial &last, Formula query) {
  Polynomial ahead = last - pool.expand(query);
  return !ahead.getTerms().contains({}) && !ahead.mentions([&](Atom atom) {
    return pool.getAtom(atom)->varies();
  });
}

/// The query axis that `key` runs up to, by its span or by a mask of -inf,
/// which is then taken off `score`; or null.
static Formula takeCausalMask(Pool &pool, ArrayRef<Formula> axes, Formula key,
                              Product &score) {
  Span span = pool.getSpan(key);
  for (Formula query : axes) {
    if (span.start->getNumber() == 0 &&
        endsAt(pool, pool.expand(span.extent) - 1, query))
      return query;
    Formula masked = score.getOnly();
    if (!masked)
      continue;
    auto chooseAt = [&](int order) {
      return choose(masked, [&](Formula x, Formula y) {
        return x == key && y == query ? std::optional(order) : std::nullopt;
      });
    };
    if (chooseAt(1)->getNumber().value_or(0) < -1e4 &&
        chooseAt(0) == chooseAt(-1)) {
      score = Product::of(chooseAt(0));
      return query;
    }
  }
  return nullptr;
}

/// Opens the one sum among the factors of `product`, whose term then stands in
/// its place, and gives the sum's axis; or null.
static Formula openSum(Pool &pool, Product &product) {
  for (auto [factor, halves] : product.factors)
    if (factor->isSum() && halves == 2) {
      auto [axis, term] = pool.open(factor);
      product = product / Product::of(factor) * Product::of(term);
      return axis;
    }
  return nullptr;
}

std::optional<Match> patterns::matchAttention(const Subject &subject) {
  Pool &pool = subject.pool;
  Product mixed = Product::of(subject.value);
  Formula token = openSum(pool, mixed);
  if (!token)
    return std::nullopt;
  SmallVector<Product, 4> logits = takeSoftmax(pool, mixed, token);
  Formula value = mixed.getOnly();
  if (logits.size() != 1 || !value || !value->is(Kind::Load))
    return std::nullopt;
  Formulas axes = subject.getAxes();
  Formula causal = takeCausalMask(pool, axes, token, logits[0]);
  Formula feature = openSum(pool, logits[0]);
  auto [moving, scale] = logits[0].split();
  Formulas pair = moving.getFactors();
  if (!feature || pair.size() != 2 ||
      (!causal && pool.getSpan(token).extent->varies()))
    return std::nullopt;
  Formula key = pair[pair[1]->follows(token)];
  Formula query = pair[!pair[1]->follows(token)];
  if (!subject.isPlainLoad(query) || query->follows(token) ||
      !query->follows(feature) || !key->is(Kind::Load))
    return std::nullopt;

  // Keys and values have the token, the same head and a feature each.
  Formulas outputs = without(axes, query->axes);
  Formulas keyAtoms = subject.getPlace(key).getAtoms();
  Formulas valueAtoms = subject.getPlace(value).getAtoms();
  Formulas heads = without(keyAtoms, {token, feature});
  if (outputs.size() != 1 || heads.size() + 2 != keyAtoms.size() ||
      valueAtoms.size() != keyAtoms.size() || key->follows(outputs[0]) ||
      without(valueAtoms, {token, outputs[0]}) != heads ||
      (causal && (key->follows(causal) || !query->follows(causal))))
    return std::nullopt;

  Match match{PatternKind::Attention};
  match.read("query", query)
      .read("key", key)
      .read("value", value)
      .size("queries", without(without(axes, key->axes), outputs))
      .size("heads", without(without(axes, without(axes, key->axes)), outputs))
      .size("width", feature)
      .set("mask", causal ? "causal" : "none")
      .set("scale", scale);
  for (Formula head : heads)
    if (head->applies(Opcode::Div) && !head->operands[1]->varies())
      match.set("group", Product::of(head->operands[1]));
  return match;
}

//===----------------------------------------------------------------------===//
// Norms
//===----------------------------------------------------------------------===//

/// Whether `scale` is one over the number of elements along `axis`.
static bool isReciprocalCount(Pool &pool, const Product &scale, Formula axis) {
  if (scale.isNegated || scale.factors.size() != 1)
    return false;
  auto [factor, halves] = scale.factors[0];
  Span span = pool.getSpan(axis);
  if (factor->applies(Opcode::Cast))
    return halves == -2 &&
           pool.isSame({span.start, pool.normalize(factor->operands[0])}, span);
  // Within the precision of the narrowest float.
  double number = factor->getNumber().value_or(0);
  double count = span.extent->getNumber().value_or(0);
  double precision = getBitWidth(factor->type) == 16 ? 0x1p-8 : 0x1p-20;
  return halves == -2
             ? number == count && count != 0
             : halves == 2 && std::abs(number * count - 1) <= precision;
}

/// What `product` is the mean of along `axis`, if it is a mean.
static std::optional<Product> getAveraged(Pool &pool, const Product &product,
                                          Formula axis) {
  for (auto [sum, halves] : product.factors)
    if (Formula term = halves == 2 ? getTermAt(pool, sum, axis) : nullptr) {
      auto [moving, scale] =
          (product / Product::of(sum) * Product::of(term)).split(axis);
      if (isReciprocalCount(pool, scale, axis))
        return moving;
    }
  return std::nullopt;
}

namespace {
/// `input * weight / sqrt(spread + epsilon) + added` along an axis.
struct Norm {
  Formula axis;
  Formula input;
  Formula weight = nullptr;
  Formula added = nullptr;
  SmallVector<Product, 4> spread = {};
  Product epsilon = {};
};
} // namespace

static std::optional<Norm> findNorm(const Subject &subject, Formula axis,
                                    const Product &scaled) {
  auto [moving, rest] = scaled.split(axis);
  Formulas factors = moving.getFactors();
  if (factors.empty() || factors.size() > 2 || rest.isNegated)
    return std::nullopt;
  Norm norm{axis, factors[0]};
  norm.epsilon = Product::of(subject.pool.index(0));

  // The root has been flattened with the rest, so square it to get it back.
  Product under = Product() / (rest * rest);
  Formula sum = under.getOnly();
  norm.spread = sum ? getSummands(sum) : SmallVector<Product, 4>{under};
  auto *fixed = llvm::find_if(norm.spread, [](const Product &term) {
    return llvm::all_of(term.factors, [](auto factor) {
      return !factor.first->varies() && factor.first->height == 0;
    });
  });
  if (fixed != norm.spread.end()) {
    norm.epsilon = *fixed;
    norm.spread.erase(fixed);
  }
  if (factors.size() == 2)
    norm.weight = factors[1];
  return norm;
}

/// Every way to read the value as a norm.
static std::vector<Norm> findNorms(const Subject &subject) {
  SmallVector<Product, 4> summands = getSummands(subject.value);
  std::vector<Norm> norms;
  if (summands.size() > 2)
    return norms;
  for (Formula axis : subject.getAxes())
    for (auto [i, scaled] : llvm::enumerate(summands)) {
      std::optional<Norm> norm = findNorm(subject, axis, scaled);
      if (norm && summands.size() == 2)
        norm->added = summands[1 - i].getOnly();
      if (!norm || (summands.size() == 2 && !subject.isPlainLoad(norm->added)))
        continue;
      for (int ways = norm->weight ? 2 : 1; ways > 0; --ways) {
        if (!norm->weight ||
            (norm->weight->axes.size() == 1 && norm->weight->height == 0))
          norms.push_back(*norm);
        std::swap(norm->input, norm->weight);
      }
    }
  return norms;
}

/// The record of a norm of a load, or of the sum of two; otherwise nothing.
static std::optional<Match> describeNorm(PatternKind kind,
                                         const Subject &subject,
                                         const Norm &norm,
                                         ArrayRef<Product> inputs) {
  Match match = describeRows(kind, subject, norm.axis);
  if (inputs.empty() || inputs.size() > 2)
    return std::nullopt;
  for (auto [role, input] :
       llvm::zip(std::array{"input", "residual"}, inputs)) {
    Formula load = input.getOnly();
    if (!subject.isPlainLoad(load) || !load->follows(norm.axis))
      return std::nullopt;
    match.read(role, load);
  }
  match.read("weight", norm.weight).set("epsilon", norm.epsilon);
  if (inputs.size() == 2)
    match.set("residual", "before");
  if (!norm.added)
    return match;
  if (!norm.added->follows(norm.axis))
    return std::nullopt;
  bool isBias =
      norm.added->axes.size() == 1 &&
      (kind == PatternKind::LayerNorm || subject.write.axes.size() > 1);
  if (!isBias)
    match.set("residual", "after");
  return match.read(isBias ? "bias" : "residual", norm.added);
}

std::optional<Match> patterns::matchRmsNorm(const Subject &subject) {
  for (const Norm &norm : findNorms(subject)) {
    Product input = Product::of(norm.input);
    if (norm.spread.size() == 1 &&
        getAveraged(subject.pool, norm.spread[0], norm.axis) == input * input)
      return describeNorm(PatternKind::RmsNorm, subject, norm,
                          getSummands(norm.input));
  }
  return std::nullopt;
}

std::optional<Match> patterns::matchLayerNorm(const Subject &subject) {
  Pool &pool = subject.pool;
  for (Norm &norm : findNorms(subject)) {
    SmallVector<Product, 4> inputs = getSummands(norm.input);
    auto *found = llvm::find_if(
        inputs, [&](const Product &term) { return !term.follows(norm.axis); });
    if (found == inputs.end())
      continue;
    Product mean{found->factors, !found->isNegated};
    inputs.erase(found);
    std::optional<Product> raw = getAveraged(pool, mean, norm.axis);
    if (!raw || !raw->getOnly() ||
        !std::ranges::is_permutation(getSummands(raw->getOnly()), inputs))
      continue;

    // The variance is the mean square about the mean, or the mean square less
    // the square of the mean.
    Product centred = Product::of(norm.input), correction = mean * mean;
    correction.isNegated = true;
    bool isCorrected = llvm::is_contained(norm.spread, correction);
    llvm::erase(norm.spread, correction);
    if (norm.spread.size() == 1 &&
        getAveraged(pool, norm.spread[0], norm.axis) ==
            (isCorrected ? *raw * *raw : centred * centred))
      return describeNorm(PatternKind::LayerNorm, subject, norm, inputs);
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// SwiGLU
//===----------------------------------------------------------------------===//

/// `x`, if a power of `factor` is the logistic function of `x`.
static std::optional<Product> getSigmoidOperand(Formula factor, int halves) {
  if (halves == 2 && factor->applies(Opcode::Sigmoid))
    return Product::of(factor->operands[0]);
  SmallVector<Product, 4> terms = getSummands(factor);
  if (halves != -2 || terms.size() != 2 ||
      !llvm::is_contained(terms, Product()))
    return std::nullopt;
  Formula decay = (terms[0] * terms[1]).getOnly();
  if (!decay || !decay->applies(Opcode::Exp))
    return std::nullopt;
  terms = getSummands(decay->operands[0]);
  if (terms.size() != 1)
    return std::nullopt;
  return Product{terms[0].factors, !terms[0].isNegated};
}

std::optional<Match> patterns::matchSwiGlu(const Subject &subject) {
  Product whole = Product::of(subject.value);
  for (auto [factor, halves] : whole.factors) {
    std::optional<Product> operand = getSigmoidOperand(factor, halves);
    Formula gate = operand ? operand->getOnly() : nullptr;
    if (!gate)
      continue;
    Formula up = (whole / *operand / Product{{{factor, halves}}}).getOnly();
    Formulas axes = subject.getAxes();
    auto isAligned = [&](Formula side) {
      if (!side->is(Kind::Load))
        return side->height != 0 && without(axes, side->axes).empty();
      return subject.getPlace(side).getAtoms() == axes;
    };
    if (up && up != gate && isAligned(gate) && isAligned(up))
      return Match{PatternKind::SwiGlu}
          .read("gate", gate)
          .read("up", up)
          .size("extent", axes);
  }
  return std::nullopt;
}
