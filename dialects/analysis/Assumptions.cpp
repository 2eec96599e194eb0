#include "dialects/analysis/Assumptions.h"

#include "dialects/analysis/Nests.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace vyre;

/// Sums and products of magnitudes saturate here, and so never wrap.
static constexpr int64_t saturation = int64_t{1} << 61;
static constexpr unsigned maxDepth = 48;

static double getMagnitude(Range range) {
  return std::max({std::abs(static_cast<double>(range.low)),
                   std::abs(static_cast<double>(range.high)), 1.0});
}

namespace {
/// Magnitudes as numbers, for the best or the worst values from outside.
struct Estimate {
  using Number = double;
  static Number constant(double value) { return value; }
  Number outer(Value value) {
    return isWorstCase ? getMagnitude(ranges.get(value)) : 1;
  }
  static Number add(Number x, Number y) { return x + y; }
  static Number multiply(Number x, Number y) { return x * y; }
  static Number max(Number x, Number y) { return std::max(x, y); }

  bool isWorstCase;
  Ranges ranges = {};
};

/// Magnitudes as ops. Each is from 0 to `saturation`.
struct Emission {
  using Number = Value;
  Number constant(double value) {
    return builder.index(value < saturation ? std::llround(value) : saturation);
  }
  Number abs(Value value) {
    value = builder.apply(Opcode::Max, builder.cast(value, DataType::Index),
                          -saturation);
    return saturate(
        max(value, builder.apply(Opcode::Sub, {builder.index(0), value})));
  }
  Number outer(Value value) {
    return builder.apply(Opcode::Max, abs(value), 1);
  }
  Number add(Number x, Number y) {
    return saturate(builder.apply(Opcode::Add, {x, y}));
  }
  Number multiply(Number x, Number y) {
    Value enough = builder.apply(
        Opcode::Add, builder.apply(Opcode::Div, {builder.index(saturation), y}),
        1);
    return saturate(builder.apply(
        Opcode::Mul, {builder.apply(Opcode::Min, {x, enough}), y}));
  }
  Number max(Number x, Number y) { return builder.apply(Opcode::Max, {x, y}); }
  Number saturate(Value x) { return builder.apply(Opcode::Min, x, saturation); }

  IrBuilder &builder;
};

/// Bounds the magnitudes of the integers in `scope` by values from outside it.
/// Each bound is at least 1, so a product's bound covers its factors too.
template <typename Domain>
class Magnitudes {
public:
  using Number = typename Domain::Number;

  Magnitudes(Domain domain, Operation *scope)
      : domain(std::move(domain)), scope(scope) {}

  Number get(const Polynomial &polynomial, const Algebra &algebra) {
    Number sum = domain.constant(1);
    for (const auto &[monomial, scale] : polynomial.getTerms()) {
      Number product = domain.constant(getMagnitude({scale, scale}));
      for (Atom atom : monomial)
        product = domain.multiply(product, get(algebra.getValue(atom), 0));
      sum = domain.add(sum, product);
    }
    return sum;
  }

private:
  Number get(Value value, unsigned depth) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Number byType = domain.constant(getMagnitude(ranges.get(value)));
    known[value] = byType;
    Number result = byType;
    if (!getConstantBits(value) && depth < maxDepth)
      result = compute(value, depth + 1).value_or(byType);
    return known[value] = result;
  }

  std::optional<Number> compute(Value value, unsigned depth) {
    if (isAvailable(value, scope))
      return domain.outer(value);
    if (Value extent = getExtent(value))
      return get(extent, depth);
    if (Values origins = getOrigins(value, scope); origins.front() != value) {
      Number most = domain.constant(1);
      for (Value origin : origins)
        if (origin)
          most = domain.max(most, get(origin, depth));
      return most;
    }
    Operation *op = value.getDefiningOp();
    if (!op || !isSigned(getDataType(value)))
      return std::nullopt;
    Opcode opcode = getOpcode(op);
    // Narrowing a signed integer never makes it larger.
    if (llvm::is_contained({Opcode::Neg, Opcode::Div, Opcode::Rem}, opcode) ||
        (opcode == Opcode::Cast && isSigned(getTypeOf(op))))
      return get(op->getOperand(0), depth);
    if (!llvm::is_contained(
            {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Min, Opcode::Max},
            opcode))
      return std::nullopt;
    Number x = get(op->getOperand(0), depth);
    Number y = get(op->getOperand(1), depth);
    if (opcode == Opcode::Min || opcode == Opcode::Max)
      return domain.max(x, y);
    return opcode == Opcode::Mul ? domain.multiply(x, y) : domain.add(x, y);
  }

  Domain domain;
  Operation *scope;
  Ranges ranges;
  DenseMap<Value, Number> known;
};

struct Judge {
  Verdict operator()(const IsSmall &small) const {
    auto fits = [&](bool isWorstCase) {
      return Magnitudes(Estimate{isWorstCase}, scope)
                 .get(small.value, algebra) <
             std::ldexp(0.99, static_cast<int>(small.bits));
    };
    if (fits(true))
      return Verdict::Proved;
    return fits(false) ? Verdict::Testable : Verdict::Unusable;
  }

  Verdict operator()(const IsWithin &within) const {
    Ranges ranges;
    Range index = ranges.get(within.index);
    Range size = ranges.get(within.size);
    if (getExtent(within.index) == within.size ||
        (index.low >= 0 && index.high < size.low))
      return Verdict::Proved;
    bool isTestable = index.high >= 0 && index.low < size.high &&
                      !isInside(within.size, scope) &&
                      (index.low >= 0 || !isInside(within.index, scope)) &&
                      hasUpperBound(within.index, scope);
    return isTestable ? Verdict::Testable : Verdict::Unusable;
  }

  Verdict operator()(const Holds &holds) const {
    if (Ranges().get(holds.condition).low == 1)
      return Verdict::Proved;
    return isInside(holds.condition, scope) ? Verdict::Unusable
                                            : Verdict::Testable;
  }

  Verdict operator()(const IsSeparated &separated) const {
    for (const IsSeparated::Digit &digit : separated.digits)
      if (digit.stride.mentions([&](Atom atom) {
            return isInside(algebra.getValue(atom), scope);
          }) ||
          !llvm::all_of(digit.bounds, [&](Value value) {
            return hasUpperBound(value, scope);
          }))
        return Verdict::Unusable;
    return isPlausible(separated) ? Verdict::Testable : Verdict::Unusable;
  }

  /// Whether it holds for some sizes that are worth lifting. Otherwise
  /// `x[i + j]` would count as parallel, for the sake of a loop of one trip.
  bool isPlausible(const IsSeparated &separated) const {
    constexpr unsigned trialCount = 200;
    std::minstd_rand random;
    for (unsigned trial = 0; trial < trialCount; ++trial) {
      DenseMap<Atom, double> sample;
      SmallVector<std::pair<double, double>> digits;
      for (const IsSeparated::Digit &digit : separated.digits) {
        auto span = static_cast<double>(digit.slack);
        for (Value bound : digit.bounds) {
          Value extent = getExtent(bound);
          span +=
              extent
                  ? evaluate(algebra.expandExtent(extent), sample, random) - 1
                  : evaluate(algebra.expand(bound), sample, random);
        }
        digits.emplace_back(std::abs(evaluate(digit.stride, sample, random)),
                            span);
      }
      if (llvm::all_of(digits, [&](const auto &digit) {
            double below = 0;
            for (const auto &other : digits)
              if (&other != &digit && other.first <= digit.first)
                below += other.first * other.second;
            return digit.second > 0 &&
                   (digit.first < digits[0].first || digit.first > below);
          }))
        return true;
    }
    return false;
  }

  static double evaluate(const Polynomial &polynomial,
                         DenseMap<Atom, double> &sample,
                         std::minstd_rand &random) {
    double sum = 0;
    for (const auto &[monomial, scale] : polynomial.getTerms()) {
      auto product = static_cast<double>(scale);
      for (Atom atom : monomial) {
        auto [entry, isNew] = sample.try_emplace(atom);
        if (isNew)
          entry->second = std::ldexp(8, static_cast<int>(5 * (random() % 5)));
        product *= entry->second;
      }
      sum += product;
    }
    return sum;
  }

  Algebra &algebra;
  Operation *scope;
};

struct TestBuilder {
  Value operator()(const IsSmall &small) const {
    return builder.apply(
        Opcode::Lt,
        Magnitudes(Emission{builder}, scope).get(small.value, algebra),
        int64_t{1} << small.bits);
  }

  Value operator()(const IsWithin &within) const {
    Value bound = buildUpperBound(builder, within.index, scope);
    Value test = builder.apply(Opcode::Lt, {bound, within.size});
    if (isInside(within.index, scope))
      return test;
    return both(test, builder.apply(Opcode::Ge, within.index, 0));
  }

  Value operator()(const Holds &holds) const { return holds.condition; }

  /// Each stride that is at least the first must exceed all that the digits of
  /// no greater stride can add up to. Which those are is not known before.
  Value operator()(const IsSeparated &separated) const {
    Emission math{builder};
    Values strides;
    Values reaches;
    Value total = builder.index(0);
    for (const IsSeparated::Digit &digit : separated.digits) {
      Value span = builder.index(digit.slack);
      for (Value value : digit.bounds)
        span = math.add(
            span, math.saturate(builder.apply(
                      Opcode::Max, buildUpperBound(builder, value, scope), 0)));
      strides.push_back(math.abs(algebra.build(builder, digit.stride)));
      reaches.push_back(math.multiply(strides.back(), span));
      total = math.add(total, reaches.back());
    }
    Value test = builder.apply(Opcode::Lt, total, saturation);
    for (auto [position, stride] : llvm::enumerate(strides)) {
      Value below = builder.index(0);
      for (auto [other, reach] : llvm::enumerate(reaches))
        if (other != position)
          below = math.add(
              below, builder.apply(
                         Opcode::Select,
                         {builder.apply(Opcode::Le, {strides[other], stride}),
                          reach, builder.index(0)}));
      Value clears = builder.apply(Opcode::Gt, {stride, below});
      if (position != 0)
        clears = either(
            either(clears, builder.apply(Opcode::Lt, {stride, strides[0]})),
            builder.apply(Opcode::Eq, reaches[position], 0));
      test = both(test, clears);
    }
    return test;
  }

  Value both(Value x, Value y) const {
    return builder.apply(Opcode::And, {x, y});
  }
  Value either(Value x, Value y) const {
    return builder.apply(Opcode::Or, {x, y});
  }

  IrBuilder &builder;
  Algebra &algebra;
  Operation *scope;
};
} // namespace

Verdict vyre::judge(const Assumption &assumption, Algebra &algebra,
                    Operation *scope) {
  return std::visit(Judge{algebra, scope}, assumption);
}

Value vyre::buildTest(IrBuilder &builder, const Assumption &assumption,
                      Algebra &algebra, Operation *scope) {
  return std::visit(TestBuilder{builder, algebra, scope}, assumption);
}
