#ifndef VYRE_TESTS_ACCURACY_MEASURE_ULPS_H
#define VYRE_TESTS_ACCURACY_MEASURE_ULPS_H

#include "tests/accuracy/measure/Format.h"
#include "tests/accuracy/measure/Functions.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace vyre::accuracy {

/// Measures one function's results in one type.
class Ruler {
public:
  Ruler(const Function &function, DataType type)
      : function(function), format(type),
        leastNormal(std::ldexp(1.0, 1 - format.bias)),
        topBinade(std::ldexp(1.0, format.bias)),
        ulpOfOne(std::ldexp(1.0, -format.fractionBits)) {}

  /// The error of `result`, in units of the last place of `exact`. It is
  /// infinite for a wrong sign, a NaN that is wrong or not canonical, a missed
  /// zero or infinity, or a magnitude above a promised 1.
  template <typename Real>
  double measure(Real exact, uint64_t result) const {
    if (std::isnan(exact))
      return result == format.getCanonicalNan() ? 0 : INFINITY;
    Real given = format.decode(result);
    if (std::isnan(given) || std::signbit(given) != std::signbit(exact) ||
        (function.staysWithinOne && std::abs(given) > 1))
      return INFINITY;
    if (exact == 0 || std::isinf(exact))
      return given == exact ? 0 : INFINITY;

    // Infinity counts as the value after the greatest.
    Real end = 2 * static_cast<Real>(topBinade);
    Real wanted = std::min(std::abs(exact), end);
    Real distance = std::abs(std::min(std::abs(given), end) - wanted);
    auto clamped =
        static_cast<double>(std::clamp<Real>(wanted, leastNormal, topBinade));
    constexpr uint64_t exponentMask = uint64_t{0x7ff} << 52;
    auto binade =
        std::bit_cast<double>(std::bit_cast<uint64_t>(clamped) & exponentMask);
    // Narrowing a long double may have carried into the next binade.
    if (binade > wanted && binade > leastNormal)
      binade /= 2;
    return static_cast<double>(distance /
                               (static_cast<Real>(binade) * ulpOfOne));
  }

  /// Against MPFR.
  double measureExactly(uint64_t first, uint64_t second,
                        uint64_t result) const {
    return measure(
        function.evaluate(format.decode(first), format.decode(second)), result);
  }

  /// Against the C library, which is good to a few thousandths of an ULP.
  double measureQuickly(uint64_t first, uint64_t second,
                        uint64_t result) const {
    double a = format.decode(first);
    double b = format.decode(second);
    return format.type == DataType::F64
               ? measure(function.quickWide(a, b), result)
               : measure(function.quick(a, b), result);
  }

  const Function &function;
  const Format format;

private:
  double leastNormal;
  double topBinade;
  double ulpOfOne;
};

/// The greatest error among some results.
struct Worst {
  double error = -1;
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t result = 0;

  void keep(const Worst &other) {
    if (other.error > error)
      *this = other;
  }

  /// The arguments, as hexadecimal floats.
  std::string describe(const Ruler &ruler) const;
};

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_MEASURE_ULPS_H
