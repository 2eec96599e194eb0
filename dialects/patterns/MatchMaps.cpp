// The kinds in which each element is computed with no fold.

#include "dialects/analysis/Nests.h"
#include "dialects/patterns/Match.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

Match &Match::read(StringRef role, Formula formula, Formula axis) {
  if (formula)
    for (Formula load : getLoads(formula))
      if (!axis || load->follows(axis))
        operands.emplace_back(role, load);
  return *this;
}

Match &Match::size(StringRef role, ArrayRef<Formula> axes) {
  for (Formula axis : axes)
    sizes.emplace_back(role, axis);
  return *this;
}

Formulas patterns::without(ArrayRef<Formula> all, ArrayRef<Formula> some) {
  return llvm::filter_to_vector<4>(
      all, [&](Formula axis) { return !llvm::is_contained(some, axis); });
}

std::optional<Formulas> Subject::getPlainLoads(Formula formula) const {
  Formulas loads;
  bool isPlain = true;
  walk(formula, [&](Formula node) {
    if (!node->varies())
      return false;
    if (isPlainLoad(node) || (node->is(Kind::Load) && !write.combiner &&
                              node->operands == write.indices))
      loads.push_back(node);
    else if (!node->is(Kind::Apply))
      isPlain = false;
    return node->is(Kind::Apply);
  });
  return isPlain ? std::optional(loads) : std::nullopt;
}

Match patterns::namePlain(PatternKind kind, const Subject &subject) {
  Match match{kind};
  match.read("input", subject.guard).read("input", subject.value);
  for (Formula index : subject.write.indices)
    match.read("input", index);
  return match.size("extent", subject.write.axes);
}

static std::optional<Match> matchGather(const Subject &subject) {
  Formula table = subject.value;
  if (!table->is(Kind::Load) || !table->value)
    return std::nullopt;
  Formulas atoms = subject.getPlace(table).getAtoms();
  Formulas keys = without(atoms, subject.getAxes());
  if (atoms.size() < 2 || keys.size() != 1 || !subject.isPlainLoad(keys[0]))
    return std::nullopt;
  Formula ids = keys[0];
  Formulas tokens = subject.getPlace(ids).getAtoms(),
           width = without(atoms, ids);
  if (without(subject.getAxes(), tokens) != width)
    return std::nullopt;
  return Match{PatternKind::EmbeddingGather}
      .read("table", table)
      .read("ids", ids)
      .size("tokens", tokens)
      .size("width", width);
}

/// Whether two factors are the cosine and the sine of one angle, or are read
/// from tables that can only be meant as such.
static bool isTurn(const Subject &subject, Formula cosine, Formula sine) {
  if (cosine->applies(Opcode::Cos))
    return sine->applies(Opcode::Sin) && cosine->operands == sine->operands;
  return cosine->is(Kind::Load) && sine->is(Kind::Load) && cosine != sine &&
         cosine->axes == sine->axes && cosine->varies() &&
         (cosine->value != sine->value ||
          cosine->axes.size() < subject.write.axes.size());
}

/// Two stores, of `a cos - b sin` where `a` was and `a sin + b cos` where `b`
/// was.
static std::optional<Match> matchRotation(const Subject &subject) {
  Pool &pool = subject.pool;
  const Write *first = subject.write.old ? subject.write.old->source : nullptr;
  const Write *second = &subject.write, *partner = first;
  if (!first || first->axes != second->axes || first->guard != second->guard)
    return std::nullopt;
  auto subtracts = [](const Write *write) {
    return llvm::any_of(getSummands(write->value),
                        [](const Product &term) { return term.isNegated; });
  };
  if (subtracts(second))
    std::swap(first, second);
  SmallVector<Product, 4> real = getSummands(first->value);
  SmallVector<Product, 4> imaginary = getSummands(second->value);
  if (real.size() != 2 || imaginary.size() != 2 ||
      real[0].isNegated == real[1].isNegated)
    return std::nullopt;
  Formulas plus = real[real[0].isNegated].getFactors();
  Formulas minus = real[real[1].isNegated].getFactors();
  if (plus.size() != 2 || minus.size() != 2)
    return std::nullopt;

  auto getGap = [&](ArrayRef<Formula> from, ArrayRef<Formula> to) {
    return llvm::map_to_vector(llvm::zip(from, to), [&](auto pair) {
      return pool.expand(std::get<1>(pair)) - pool.expand(std::get<0>(pair));
    });
  };
  auto isSummand = [&](Formula x, Formula y) {
    return llvm::is_contained(imaginary, Product::of(x) * Product::of(y));
  };
  for (unsigned choice = 0; choice < 4; ++choice) {
    Formula a = plus[choice / 2], cosine = plus[1 - choice / 2];
    Formula b = minus[choice % 2], sine = minus[1 - choice % 2];
    if (!a->is(Kind::Load) || !b->is(Kind::Load) || a->value != b->value ||
        !isSummand(a, sine) || !isSummand(b, cosine) ||
        !isTurn(subject, cosine, sine) ||
        subject.getPlace(a).getAtoms() != subject.getAxes() ||
        getGap(a->operands, b->operands) !=
            getGap(first->indices, second->indices))
      continue;
    // The pairs are counted by the fastest axis of the index that tells them
    // apart.
    SmallVector<Polynomial> gap = getGap(a->operands, b->operands);
    Formula pair = nullptr;
    for (const Coordinate &each : subject.getPlace().coordinates)
      pair = gap[each.dimension] != 0 ? each.atom : pair;
    Match match{.kind = PatternKind::RotaryPosition, .partner = partner};
    return match.read("input", a)
        .read("angle", cosine)
        .read("angle", sine)
        .size("extent", without(subject.getAxes(), pair))
        .size("pairs", pair ? Formulas{pair} : Formulas())
        .set("pairing", llvm::is_contained(gap, 1) ? "adjacent" : "apart");
  }
  return std::nullopt;
}

/// An index that is held within its axis, as it is away from the border.
static Formula unclamp(Pool &pool, Formula index) {
  if (!index->is(Kind::Apply) || !index->varies() || index->depth > 8)
    return index;
  if (index->opcode == Opcode::Min || index->opcode == Opcode::Max)
    for (size_t side : {0, 1})
      if (!index->operands[side]->varies())
        return unclamp(pool, index->operands[1 - side]);
  return pool.rebuild(
      index, llvm::map_to_vector<4>(index->operands, [&](Formula part) {
        return unclamp(pool, part);
      }));
}

/// Whether `other` is a fixed number of steps from `place` along its axes.
static bool isNeighbour(const Place &place, const Place &other) {
  for (auto [dimension, x, y] : llvm::enumerate(place.offsets, other.offsets)) {
    Polynomial gap = x - y;
    for (const Coordinate &each : place.coordinates)
      if (each.dimension == dimension) {
        auto [steps, rest] = gap.divide(each.stride);
        gap = steps.getConstant() ? rest : gap;
      }
    if (gap != 0)
      return false;
  }
  return place.offsets != other.offsets;
}

static std::optional<Match> matchStencil(const Subject &subject) {
  Formulas axes = subject.getAxes();
  std::vector<std::pair<Formula, Place>> full;
  for (Formula load : getLoads(subject.value)) {
    Place place = subject.pool.getPlace(
        llvm::map_to_vector<4>(load->operands, [&](Formula index) {
          return unclamp(subject.pool, index);
        }));
    if (!place.isBox())
      return std::nullopt;
    if (place.getAtoms() == axes)
      full.emplace_back(load, place);
  }
  for (auto &[load, place] : full) {
    size_t points = 1 + llvm::count_if(full, [&](const auto &other) {
                      return other.first->value == load->value &&
                             isNeighbour(place, other.second);
                    });
    if (points > 1)
      return Match{PatternKind::Stencil}
          .read("input", subject.value)
          .size("extent", axes)
          .set("points", Product::of(subject.pool.index(points)));
  }
  return std::nullopt;
}

static std::optional<Match> matchOuter(const Subject &subject) {
  SmallVector<Product, 4> summands = getSummands(subject.value);
  bool accumulates =
      subject.write.old->is(Kind::Load) &&
      llvm::is_contained(summands, Product::of(subject.write.old));
  if (accumulates)
    llvm::erase(summands, Product::of(subject.write.old));
  if (summands.size() != 1)
    return std::nullopt;
  Formulas factors = summands[0].split().first.getFactors();
  if (factors.size() != 2 || !subject.isPlainLoad(factors[0]) ||
      !subject.isPlainLoad(factors[1]))
    return std::nullopt;
  Formulas axes = subject.getAxes();
  if (factors[1]->follows(axes.front()))
    std::swap(factors[0], factors[1]);
  Formulas rows = subject.getPlace(factors[0]).getAtoms();
  Formulas columns = subject.getPlace(factors[1]).getAtoms();
  if (!llvm::equal(llvm::concat<Formula>(rows, columns), axes))
    return std::nullopt;
  return Match{PatternKind::OuterProduct}
      .read("left", factors[0])
      .read("right", factors[1])
      .size("rows", rows)
      .size("columns", columns)
      .set("accumulates", accumulates ? "yes" : "no");
}

/// A buffer that each iteration allocates differs between them, whatever its
/// indices are.
static bool readsOwnBuffer(const Subject &subject) {
  bool found = false;
  walk(subject.value, [&](Formula node) {
    found |= node->is(Kind::Load) && node->value && subject.write.nest &&
             isInside(getRootBuffer(node->value), subject.write.nest);
    return !found;
  });
  return found;
}

static std::optional<Match> matchZip(const Subject &subject) {
  Formulas axes = subject.getAxes();
  std::optional<Formulas> loads = subject.getPlainLoads(
      subject.guard
          ? subject.pool.apply(Opcode::None, {subject.guard, subject.value})
          : subject.value);
  if (!loads || (loads->empty() && readsOwnBuffer(subject)))
    return std::nullopt;
  if (loads->empty())
    return Match{PatternKind::Fill}
        .size("extent", axes)
        .set("value", Product::of(subject.value));
  // Each input has the output's axes in their order, and one has them all.
  bool hasFull = false;
  for (Formula load : *loads) {
    Formulas own = subject.getPlace(load).getAtoms();
    if (own != without(axes, without(axes, own)) ||
        (load->operands != subject.write.indices &&
         !subject.getPlace().isPlain()))
      return std::nullopt;
    hasFull |= own == axes;
  }
  if (!hasFull)
    return std::nullopt;
  return namePlain(loads->size() == 1 ? PatternKind::Elementwise
                                      : PatternKind::ZipMap,
                   subject);
}

Match patterns::nameMap(const Subject &subject) {
  for (Matcher *matcher :
       {matchGather, matchRotation, matchStencil, matchOuter, matchZip})
    if (std::optional<Match> match = matcher(subject))
      return *match;
  return namePlain(PatternKind::Map, subject);
}
