// With p bits of precision, a tie is an odd number t of p + 1 bits. Hard
// quotients and roots come from solving for a t whose product with the divisor,
// or with itself, misses a float by a small integer (Parks, "Number-theoretic
// test generation for directed rounding", 2000).

#include "backends/floats/HardCases.h"

#include "llvm/ADT/APInt.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

using namespace vyre::floats;
using llvm::APInt;

namespace {
template <typename T>
class Generator {
public:
  HardCase<T> generate(size_t position) {
    using Kind = HardCase<T> (Generator::*)();
    static constexpr std::array<Kind, 8> kinds = {
        &Generator::quotient,  &Generator::root,    &Generator::tieBreak,
        &Generator::residual,  &Generator::special, &Generator::subnormals,
        &Generator::underflow, &Generator::anyBits};
    HardCase<T> result = (this->*kinds[position % kinds.size()])();
    uint64_t tie = (significand() << 1U | 1U) << below(64 - precision);
    result.integer = (tie + below(3) - 1) * (below(2) ? 1 : UINT64_MAX);
    return result;
  }

private:
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr unsigned precision = Limits::digits;

  uint64_t below(uint64_t limit) { return random() % limit; }
  int between(int low, int high) {
    return low + static_cast<int>(below(high - low + 1));
  }
  T withSign(T x) { return below(2) ? x : -x; }

  /// Odd, of `precision` bits, and often beside a power of two.
  uint64_t significand() {
    uint64_t lead = uint64_t{1} << (precision - 1);
    uint64_t near = below(2) ? below(16) : lead - 1 - below(16);
    return lead | (below(4) ? below(lead) : near) | 1U;
  }
  /// In [2^exponent, 2^(exponent + 1)), unless that is out of range.
  T number(int exponent) {
    return std::ldexp(static_cast<T>(significand()),
                      exponent + 1 - Limits::digits);
  }
  /// The nearest integer to a b / 2^shift.
  static T scaleProduct(uint64_t a, uint64_t b, unsigned shift) {
    APInt halves = (APInt(128, a) * APInt(128, b)).lshr(shift - 1);
    uint64_t nearest = (halves.getZExtValue() + 1) / 2;
    return static_cast<T>(nearest);
  }

  HardCase<T> quotient() {
    uint64_t y = significand();
    APInt tie =
        APInt(precision + 1, y).multiplicativeInverse() * ((2 * below(4)) + 1);
    if (!tie.isSignBitSet())
      tie.negate();
    T x = scaleProduct(y, tie.getZExtValue(), precision + 1);
    int scale =
        between(Limits::min_exponent, Limits::max_exponent) - Limits::digits;
    return {std::ldexp(x, scale - between(0, 8)),
            withSign(std::ldexp(static_cast<T>(y), scale)), 1, 0};
  }

  HardCase<T> root() {
    uint64_t miss = (8 * between(-256, 256)) + 1;
    uint64_t tie = 1;
    for (unsigned bit = 3; bit <= precision + 1; ++bit)
      tie += (((tie * tie) - miss) >> bit & 1U) << (bit - 1);
    tie = std::max(tie, (uint64_t{2} << precision) - tie);
    T x = scaleProduct(tie, tie, precision + 2);
    return {std::ldexp(x, Limits::digits + (2 * between(-60, 30))), 3, 1, 0};
  }

  HardCase<T> tieBreak() {
    int exponent = between(Limits::min_exponent - Limits::digits, -60);
    return {number(0), 3, withSign(number(exponent)), 0};
  }

  HardCase<T> residual() {
    T x = number(between(-20, 20));
    T y = withSign(number(between(-20, 20)));
    return {x, y, -(x * y), 0};
  }

  HardCase<T> special() {
    static constexpr std::array<T, 8> values = {0,
                                                1,
                                                3,
                                                Limits::denorm_min(),
                                                Limits::min(),
                                                Limits::max(),
                                                Limits::infinity(),
                                                Limits::quiet_NaN()};
    auto pick = [&] { return withSign(values[below(values.size())]); };
    return {pick(), pick(), pick(), 0};
  }

  T tiny() {
    return withSign(number(Limits::min_exponent - between(0, Limits::digits)));
  }
  HardCase<T> subnormals() { return {tiny(), tiny(), tiny(), 0}; }

  /// A product that is subnormal, and an `x` that is so as a `float`.
  HardCase<T> underflow() {
    int exponent = between(-150, -100);
    int total = Limits::min_exponent - between(0, Limits::digits);
    return {number(exponent), withSign(number(total - exponent)), tiny(), 0};
  }

  HardCase<T> anyBits() {
    auto pick = [&] { return std::bit_cast<T>(static_cast<Bits>(random())); };
    return {pick(), pick(), pick(), 0};
  }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run asks the same.
  std::mt19937_64 random;
};
} // namespace

template <typename T>
std::vector<HardCase<T>> vyre::floats::getHardCases(size_t count) {
  Generator<T> generator;
  std::vector<HardCase<T>> cases(count);
  for (size_t position = 0; position < count; ++position)
    cases[position] = generator.generate(position);
  return cases;
}

template std::vector<HardCase<float>> vyre::floats::getHardCases(size_t);
template std::vector<HardCase<double>> vyre::floats::getHardCases(size_t);
