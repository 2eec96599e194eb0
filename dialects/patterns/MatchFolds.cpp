// The kinds that are one fold or scatter, and k-means, which is several.

#include "dialects/patterns/Match.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

namespace {
/// A fold, opened together with the folds of the same op directly within it.
struct Opened {
  Opened(Pool &pool, Formula fold);

  Opcode combiner;
  Formulas axes;
  /// All must hold for a term to count.
  Formulas guards;
  Formula term;
};
} // namespace

Opened::Opened(Pool &pool, Formula fold) : combiner(fold->opcode), term(fold) {
  while (true) {
    if (axes.empty() || (term->is(Kind::Fold) && term->opcode == combiner)) {
      std::tie(axes.emplace_back(), term) = pool.open(term);
    } else if (term->applies(Opcode::Select) && combiner == Opcode::Add &&
               term->operands[2]->getNumber() == 0) {
      guards.push_back(term->operands[0]);
      term = term->operands[1];
    } else if (term->applies(Opcode::Select) && combiner == Opcode::Add &&
               term->operands[1]->getNumber() == 0) {
      guards.push_back(pool.apply(Opcode::Not, term->operands[0]));
      term = term->operands[2];
    } else {
      return;
    }
  }
}

static StringRef getOpName(Opcode opcode) {
  return opcode == Opcode::None ? "custom" : lookupOp(opcode)->name;
}

static StringRef getTieRule(Formula best) {
  return best->is(Kind::FirstBest) ? "first" : "last";
}

static bool followsAll(Formula formula, ArrayRef<Formula> axes) {
  return without(axes, formula->axes).empty();
}

/// Whether a term is `f(s, i) * f(s, j)` for the sample `s`, perhaps with a
/// weight, or is one of several such as the sample decides.
static bool isRankOne(const Subject &subject, Formula term,
                      ArrayRef<Formula> samples) {
  Formulas axes(ArrayRef(subject.getAxes()).take_back(2));
  if (term->applies(Opcode::Select) && term->depth < 16 &&
      without(axes, term->operands[0]->axes) == axes)
    return isRankOne(subject, term->operands[1], samples) &&
           isRankOne(subject, term->operands[2], samples);
  auto [row, rest] = Product::of(term).split(axes[0]);
  Product mirrored;
  for (auto [factor, halves] : row.factors) {
    // Rows against rows is a product with a transpose.
    if (factor->follows(axes[1]) || !followsAll(factor, samples) ||
        (subject.isPlainLoad(factor) &&
         subject.getPlace(factor).getAtoms().back() != axes[0]))
      return false;
    mirrored.multiply(subject.pool.substitute(factor, {{axes[0], axes[1]}}),
                      halves);
  }
  return !row.factors.empty() && mirrored == rest.split(axes[1]).first;
}

static std::optional<Match> matchScatterMatrix(const Subject &subject,
                                               const Opened &sum) {
  Formulas axes(ArrayRef(subject.getAxes()).take_back(2));
  if (sum.combiner != Opcode::Add || axes.size() != 2 ||
      !isRankOne(subject, sum.term, sum.axes) ||
      llvm::any_of(sum.guards, [&](Formula guard) {
        return without(axes, guard->axes) != axes;
      }))
    return std::nullopt;
  Match match{PatternKind::ScatterMatrix};
  match.read("input", sum.term);
  for (Formula guard : sum.guards)
    match.read("input", guard);
  return match.size("batch", without(subject.getAxes(), axes))
      .size("samples", sum.axes)
      .size("features", axes[0]);
}

/// The two operands of a term that is a product in a semiring with `combiner`.
static Formulas getSemiringOperands(const Opened &fold, Opcode &product) {
  using enum Opcode;
  static constexpr std::pair<Opcode, Opcode> semirings[] = {
      {Min, Add}, {Max, Add},    {Minnum, Add},    {Maxnum, Add},
      {Max, Min}, {Min, Max},    {Maxnum, Minnum}, {Minnum, Maxnum},
      {Max, Mul}, {Maxnum, Mul}, {Or, And},        {And, Or},
      {Xor, And}};
  product = fold.combiner == Add ? Mul : fold.term->opcode;
  if (fold.combiner == Add)
    return Product::of(fold.term).split().first.getFactors();
  return fold.term->is(Kind::Apply) &&
                 llvm::is_contained(semirings,
                                    std::pair(fold.combiner, product))
             ? fold.term->operands
             : Formulas();
}

static std::optional<Match> matchProduct(const Subject &subject,
                                         const Opened &fold) {
  Opcode product = Opcode::None;
  Formulas sides = getSemiringOperands(fold, product);
  if (sides.size() != 2 || !fold.guards.empty() ||
      !llvm::all_of(sides, [&](Formula side) {
        return subject.isPlainLoad(side) && followsAll(side, fold.axes);
      }))
    return std::nullopt;
  Formulas axes = subject.getAxes();
  Formulas rows = without(axes, sides[1]->axes);
  Formulas columns = without(axes, sides[0]->axes);
  Formulas batch = without(without(axes, rows), columns);
  if (rows.empty() && columns.empty()) {
    if (fold.combiner != Opcode::Add ||
        subject.getPlace(sides[0]).getAtoms() !=
            subject.getPlace(sides[1]).getAtoms())
      return std::nullopt;
    return Match{PatternKind::Dot}
        .read("left", sides[0])
        .read("right", sides[1])
        .size("rows", batch)
        .size("length", fold.axes);
  }
  if (llvm::is_contained(columns, without(axes, batch).front())) {
    std::swap(sides[0], sides[1]);
    std::swap(rows, columns);
  }
  bool isBatchFirst =
      ArrayRef(axes).take_front(batch.size()) == ArrayRef(batch);
  Match match{batch.empty()  ? PatternKind::Matmul
              : isBatchFirst ? PatternKind::BatchMatmul
                             : PatternKind::HeadMatmul};
  return match.read("left", sides[0])
      .read("right", sides[1])
      .size(isBatchFirst ? "batch" : "heads", batch)
      .size("rows", rows)
      .size("columns", columns)
      .size("depth", fold.axes)
      .set("sum", getOpName(fold.combiner))
      .set("product", getOpName(product));
}

/// Each element folds a function of itself and of each other one.
static std::optional<Match> matchPairwise(const Subject &subject,
                                          const Opened &fold) {
  Formula other = fold.axes.front();
  Formulas parts = fold.guards;
  parts.push_back(fold.term);
  Formula all = subject.pool.apply(Opcode::None, parts);
  Formulas loads = getLoads(all);
  for (Formula own : subject.getAxes()) {
    auto readsBoth = [&](Formula load) {
      return load->follows(own) && load->follows(other);
    };
    auto hasPartner = [&](Formula load) {
      return load->follows(own) &&
             llvm::is_contained(loads,
                                subject.pool.substitute(load, {{own, other}}));
    };
    if (llvm::none_of(loads, readsBoth) && llvm::any_of(loads, hasPartner) &&
        subject.pool.isSame(subject.pool.getSpan(own),
                            subject.pool.getSpan(other)))
      return Match{PatternKind::Pairwise}
          .read("input", all)
          .size("count", own)
          .set("combiner", getOpName(fold.combiner));
  }
  return std::nullopt;
}

/// A window of fixed size that slides over one input.
static std::optional<Match> matchWindow(const Subject &subject,
                                        const Opened &fold) {
  Product points;
  for (Formula axis : fold.axes)
    points.multiply(subject.pool.getSpan(axis).extent, 2);
  bool slides = false;
  for (Formula load : getLoads(fold.term)) {
    Place place = subject.getPlace(load);
    bool isWindow = place.slides && followsAll(load, fold.axes) &&
                    without(place.getAtoms(), fold.axes) == subject.getAxes();
    if (!isWindow && !without(load->axes, fold.axes).empty())
      return std::nullopt;
    slides |= isWindow;
  }
  if (!slides || !points.split().first.factors.empty() ||
      subject.write.axes.empty())
    return std::nullopt;
  return Match{PatternKind::Stencil}
      .read("input", fold.term)
      .size("extent", subject.getAxes())
      .size("window", fold.axes);
}

static std::optional<Match> matchZipSum(const Subject &subject,
                                        const Opened &sum) {
  Formulas parts = sum.guards;
  parts.push_back(sum.term);
  Formula all = subject.pool.apply(Opcode::None, parts);
  std::optional<Formulas> loads = subject.getPlainLoads(all);
  if (sum.combiner != Opcode::Add || !loads)
    return std::nullopt;
  // All that moves with the sum moves together.
  SmallVector<Formulas> orders;
  for (Formula load : *loads)
    if (without(sum.axes, load->axes) != sum.axes)
      orders.push_back(subject.getPlace(load).getAtoms());
  if (orders.empty() || !llvm::all_equal(orders))
    return std::nullopt;
  return Match{PatternKind::ZipSum}
      .read("input", all)
      .size("rows", subject.getAxes())
      .size("length", sum.axes)
      .set("guarded", sum.guards.empty() ? "no" : "yes");
}

static Match describeBest(const Subject &subject, bool isMax, Formula axis,
                          Formula key, StringRef ties) {
  return Match{isMax ? PatternKind::Argmax : PatternKind::Argmin}
      .read("input", key)
      .size("rows", subject.getAxes())
      .size("length", axis)
      .set("ties", ties);
}

/// The last index whose key beats a scan of the keys before it. Lifting leaves
/// this where the best key is kept by `max`, and its index by a comparison.
std::optional<Match> patterns::matchLastRecord(const Subject &subject) {
  Pool &pool = subject.pool;
  if (!subject.value->is(Kind::LastBest) ||
      subject.value->opcode != Opcode::None)
    return std::nullopt;
  auto [axis, test] = pool.open(subject.value);
  Formula prefix = nullptr;
  walk(test, [&](Formula node) {
    prefix = node->is(Kind::Prefix) ? node : prefix;
    return !prefix;
  });
  if (!prefix || prefix->operands[3] != getPrevious(pool, axis))
    return std::nullopt;
  Formula key = pool.getTerm(prefix, axis);
  Formula choice = pool.apply(Opcode::Select, {test, axis, prefix});
  auto takes = [&](int order) {
    return choose(choice, [&](Formula x, Formula y) {
      return x == key && y->height > key->height ? std::optional(order)
                                                 : std::nullopt;
    });
  };
  bool isMax =
      prefix->opcode == Opcode::Max || prefix->opcode == Opcode::Maxnum;
  bool isMin =
      prefix->opcode == Opcode::Min || prefix->opcode == Opcode::Minnum;
  if (isMax == isMin || takes(isMax ? 1 : -1) != axis ||
      takes(isMax ? -1 : 1) != prefix)
    return std::nullopt;
  return describeBest(subject, isMax, axis, key,
                      takes(0) == axis ? "last" : "first");
}

Match patterns::nameFold(const Subject &subject) {
  Formulas folds;
  walk(subject.value, [&](Formula node) {
    if (node->binds())
      folds.push_back(node);
    return !node->binds();
  });
  // What several elements share is not the fold of any one of them.
  if (folds.size() != 1 || folds[0]->is(Kind::Prefix) ||
      !followsAll(folds[0], subject.write.axes))
    return namePlain(PatternKind::Map, subject);

  Formula fold = folds[0];
  if (fold == subject.value && !fold->is(Kind::Fold) &&
      fold->opcode != Opcode::None) {
    auto [axis, key] = subject.pool.open(fold);
    return describeBest(subject, fold->opcode == Opcode::Max, axis, key,
                        getTieRule(fold));
  }
  Opened opened(subject.pool, fold);
  if (fold->is(Kind::Fold) && subject.getPlace().isPlain())
    for (auto *matcher : {matchScatterMatrix, matchProduct, matchPairwise,
                          matchWindow, matchZipSum})
      if (std::optional<Match> match = matcher(subject, opened))
        return *match;
  return namePlain(PatternKind::Reduction, subject)
      .size("length", opened.axes)
      .set("combiner", getOpName(fold->opcode));
}

std::optional<Match> patterns::matchAllPairs(const Subject &subject) {
  Match match = nameFold(subject);
  return match.kind == PatternKind::Pairwise ? std::optional(match)
                                             : std::nullopt;
}

Match patterns::nameScatter(const Subject &subject) {
  const Write &write = subject.write;
  if (isa<PairwiseOp>(write.nest))
    return Match{PatternKind::Pairwise}
        .read("input", subject.value)
        .size("count", write.axes.front());
  Formulas bins = subject.getAxes();
  std::optional<Formulas> weights = subject.getPlainLoads(subject.value);
  // Its leading coordinates may be rows that each have their own bins.
  auto keys = llvm::make_filter_range(
      bins, [](Formula atom) { return !atom->is(Kind::Axis); });
  if (write.combiner != Opcode::Add || !weights || bins.empty() ||
      bins.back()->is(Kind::Axis) || llvm::any_of(keys, [&](Formula key) {
        return !subject.getPlainLoads(key);
      }))
    return namePlain(PatternKind::Scatter, subject)
        .set("combiner", getOpName(*write.combiner));
  Match match{PatternKind::Histogram};
  for (Formula key : keys)
    match.read("keys", key);
  return match.read("weights", subject.value).size("length", write.axes);
}

std::optional<Match> patterns::matchScan(const Subject &subject) {
  Formula value = subject.value;
  if (subject.write.axes.empty())
    return std::nullopt;
  // An exclusive scan reads the prefix before, and starts from a fixed value.
  bool isExclusive = value->applies(Opcode::Select) &&
                     value->operands[0]->applies(Opcode::Eq) &&
                     !value->operands[1]->follows(subject.getAxes().back());
  if (isExclusive)
    value = value->operands[2];
  Formulas parts = value->is(Kind::Apply) ? value->operands : Formulas{value};
  for (Formula prefix : parts) {
    if (!prefix->is(Kind::Prefix) || parts.size() > 2 ||
        (prefix != value && prefix->opcode != value->opcode))
      continue;
    Formula last = prefix->operands[3];
    if (last->axes.size() != 1 || last->is(Kind::Axis) == isExclusive ||
        llvm::count_if(parts, [&](Formula part) {
          return part->follows(last->axes[0]);
        }) != 1)
      continue;
    auto [axis, term] = subject.pool.open(prefix);
    // A term that is an earlier result makes it a recurrence.
    if (subject.write.isSerial &&
        llvm::any_of(getLoads(subject.pool.getTerm(prefix, last->axes[0])),
                     [&](Formula load) {
                       return load->value == subject.write.buffer &&
                              load != subject.write.old;
                     }))
      continue;
    return Match{PatternKind::PrefixScan}
        .read("input", term)
        .size("rows", without(subject.getAxes(), last->axes))
        .size("length", axis)
        .set("combiner", getOpName(prefix->opcode))
        .set("inclusive", isExclusive ? "no" : "yes");
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// k-means
//===----------------------------------------------------------------------===//

static Formula stripCasts(Formula formula) {
  while (formula->applies(Opcode::Cast))
    formula = formula->operands[0];
  return formula;
}

/// The centroids, if `nearest` picks the one at the least Euclidean distance
/// from the point whose coordinate at `feature` is `point`.
static Formula getCentroids(Pool &pool, Formula nearest, Formula point,
                            Formula feature) {
  if (!nearest->binds() || nearest->is(Kind::Fold) ||
      nearest->opcode != Opcode::Min)
    return nullptr;
  auto [cluster, distance] = pool.open(nearest);
  if (distance->applies(Opcode::Sqrt))
    distance = distance->operands[0];
  if (!distance->isSum() ||
      !pool.isSame({distance->operands[0], distance->operands[1]},
                   pool.getSpan(feature)))
    return nullptr;
  Formulas square = Product::of(pool.getTerm(distance, feature)).getFactors();
  if (square.size() != 2 || square[0] != square[1] ||
      !square[0]->applies(Opcode::Sub))
    return nullptr;
  Formulas others = without(square[0]->operands, point);
  return others.size() == 1 && others[0]->is(Kind::Load) &&
                 others[0]->axes.size() == 2 &&
                 followsAll(others[0], {cluster, feature})
             ? others[0]
             : nullptr;
}

/// Each centroid becomes the mean of the points that are nearest to it.
std::optional<Match> patterns::matchKMeans(const Subject &subject) {
  Pool &pool = subject.pool;
  Formulas axes = subject.getAxes();
  if (axes.size() != 2)
    return std::nullopt;
  Formula value =
      subject.guard && subject.guard->varies()
          ? pool.apply(Opcode::Select,
                       {subject.guard, subject.value, subject.write.old})
          : subject.value;
  auto chooseAt = [&](Formula formula, double count) {
    return choose(formula, [&](Formula x, Formula y) -> std::optional<int> {
      std::optional<double> bound = y->getNumber();
      if (!bound || !stripCasts(x)->isSum())
        return std::nullopt;
      return (count > *bound) - (count < *bound);
    });
  };
  Formula mean = chooseAt(value, 1), empty = chooseAt(value, 0);
  Product quotient = Product::of(mean);
  if (quotient.factors.size() != 2 || mean != chooseAt(value, INFINITY))
    return std::nullopt;
  if (quotient.factors[0].second < 0)
    std::swap(quotient.factors[0], quotient.factors[1]);
  auto [total, up] = quotient.factors[0];
  auto [divisor, down] = quotient.factors[1];
  Formula count = stripCasts(divisor);
  bool isFloored = false;
  if (count->applies(Opcode::Max) || count->applies(Opcode::Maxnum))
    for (size_t side : {0, 1})
      if (!isFloored && count->operands[side]->getNumber() == 1) {
        count = stripCasts(count->operands[1 - side]);
        isFloored = true;
      }
  if (up != 2 || down != -2 || !total->isSum() || !count->isSum())
    return std::nullopt;

  Opened sum(pool, total), ones(pool, count);
  if (sum.axes.size() != 1 || ones.axes.size() != 1 || sum.guards.size() != 1 ||
      ones.guards.size() != 1 || ones.term->getNumber() != 1 ||
      !pool.isSame(pool.getSpan(sum.axes[0]), pool.getSpan(ones.axes[0])) ||
      pool.substitute(ones.guards[0], {{ones.axes[0], sum.axes[0]}}) !=
          sum.guards[0] ||
      !sum.guards[0]->applies(Opcode::Eq) || !subject.isPlainLoad(sum.term))
    return std::nullopt;
  if (sum.term->follows(axes[0]))
    std::swap(axes[0], axes[1]);
  Formulas nearest = without(sum.guards[0]->operands, axes[0]);
  Formula centroids = nearest.size() == 1
                          ? getCentroids(pool, nearest[0], sum.term, axes[1])
                          : nullptr;
  if (!centroids)
    return std::nullopt;

  bool keeps = empty == subject.write.old ||
               (empty->is(Kind::Load) && empty->value == centroids->value &&
                subject.getPlace(empty).getAtoms() == subject.getAxes());
  bool isZero = empty == mean ? isFloored : empty->getNumber() == 0;
  return Match{PatternKind::KMeans}
      .read("points", sum.term)
      .read("centroids", centroids)
      .size("points", sum.axes)
      .size("clusters", axes[0])
      .size("features", axes[1])
      .set("ties", getTieRule(nearest[0]))
      .set("empty", isZero          ? "zero"
                    : empty == mean ? "nan"
                    : keeps         ? "keep"
                                    : "custom");
}
