#include "tests/accuracy/measure/Samples.h"

#include <cmath>
#include <numbers>
#include <random>
#include <utility>

using namespace vyre;
using namespace vyre::accuracy;

/// The natural logarithm of the ratio of 1 to half the least subnormal.
static double getLogRange(const Format &format) {
  return (format.bias + format.fractionBits) * std::numbers::ln2;
}

Arguments accuracy::getEdges(const Function &function, const Format &format) {
  double overflow = format.bias + 1;
  double underflow = format.bias + format.fractionBits;
  double firstEven = std::ldexp(2, format.fractionBits);
  std::vector<uint64_t> values = {format.getCanonicalNan()};
  for (double centre :
       {0.0, format.decode(format.getHiddenBit()), 0.5, 1.0, 2.0, 3.0, 4.0, 6.0,
        20.0, 120.0, 0x1p18, 0x1p40, firstEven / 2, firstEven, overflow,
        underflow, overflow * std::numbers::ln2, getLogRange(format),
        double{INFINITY}})
    for (int step : {-1, 0, 1})
      values.push_back((format.encode(centre) + step) & format.getAllBits());
  for (uint64_t value : std::vector(values))
    values.push_back(value ^ format.getSignBit());

  Arguments arguments;
  for (uint64_t first : values)
    for (uint64_t second :
         function.isBinary ? values : std::vector<uint64_t>{0})
      arguments.add(first, second);
  return arguments;
}

// For a given e, m 2^e is near a multiple of pi / 2 when m is the denominator
// of a convergent of the continued fraction of 2^e 2 / pi.
Arguments accuracy::getNearQuarterTurns(const Format &format) {
  MPFR_DECL_INIT(ratio, 1400);
  MPFR_DECL_INIT(rest, 300);
  auto limit = static_cast<double>(2 * format.getHiddenBit());
  Arguments arguments;
  for (int e = -format.fractionBits; e <= format.bias - format.fractionBits;
       ++e) {
    mpfr_const_pi(ratio, MPFR_RNDN);
    mpfr_ui_div(ratio, 2, ratio, MPFR_RNDN);
    mpfr_mul_2si(ratio, ratio, e, MPFR_RNDN);
    mpfr_frac(rest, ratio, MPFR_RNDN);
    double best = 0;
    for (double next = 1; next < limit;) {
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      double quotient = std::floor(mpfr_get_d(rest, MPFR_RNDZ));
      mpfr_frac(rest, rest, MPFR_RNDN);
      best = std::exchange(next, quotient * next + best);
    }
    arguments.add(format.encode(std::ldexp(best, e)));
  }
  return arguments;
}

namespace {
class Sampler {
public:
  Sampler(const Function &function, const Format &format, uint64_t seed)
      : function(function), format(format), engine(seed) {}

  uint64_t drawFirst() {
    switch (engine() % 6) {
    case 0:
      return drawBits();
    case 1:
      return format.encode(drawSigned(getLogRange(format) * 1.5));
    case 2:
      return format.encode(drawSigned(4));
    case 3:
      return format.encode(drawSigned(1) * std::exp2(drawSigned(44)));
    case 4:
      return drawNear(1);
    default:
      return drawNear(function.seam *
                      std::round(drawSigned(1) * std::exp2(engine() % 12)));
    }
  }

  uint64_t drawSecond(uint64_t firstBits) {
    double first = format.decode(firstBits);
    if (engine() % 8 == 0)
      return drawBits();
    if (function.name == "atan2")
      return format.encode(first * drawSigned(engine() % 2 ? 3 : 40));
    double power = drawSigned(getLogRange(format)) / std::log(std::abs(first));
    return format.encode(first < 0 ? std::round(power) : power);
  }

private:
  uint64_t drawBits() { return engine() & format.getAllBits(); }

  double drawSigned(double limit) {
    return static_cast<double>(static_cast<int64_t>(engine())) * 0x1p-63 *
           limit;
  }

  /// At any distance from one ULP to a sixteenth of a binade.
  uint64_t drawNear(double centre) {
    double reach = std::exp2(engine() % (format.fractionBits - 3));
    auto step = static_cast<int64_t>(drawSigned(reach));
    return (format.encode(centre) + step) & format.getAllBits();
  }

  const Function &function;
  const Format &format;
  std::mt19937_64 engine;
};
} // namespace

Arguments accuracy::drawSamples(const Function &function, const Format &format,
                                uint64_t seed, size_t count) {
  Sampler sampler(function, format, seed);
  Arguments arguments;
  while (arguments.size() < count) {
    uint64_t first = sampler.drawFirst();
    arguments.add(first, function.isBinary ? sampler.drawSecond(first) : 0);
  }
  return arguments;
}
