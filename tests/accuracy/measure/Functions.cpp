#include "tests/accuracy/measure/Functions.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace vyre;
using namespace vyre::accuracy;

static_assert(std::numeric_limits<long double>::digits >= 64,
              "errors in f64 are measured in long double");

template <typename Real>
static Real reciprocalRoot(Real x, Real) {
  return 1 / std::sqrt(x);
}

/// MPFR gives +inf for -0, where IEEE 754 keeps the sign.
static void exactReciprocalRoot(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
  mpfr_sqrt(result, x, MPFR_RNDN);
  mpfr_ui_div(result, 1, result, MPFR_RNDN);
}

template <typename Real>
static Real sigmoid(Real x, Real) {
  return 1 / (1 + std::exp(-x));
}

static void exactSigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
  mpfr_neg(result, x, MPFR_RNDN);
  mpfr_exp(result, result, MPFR_RNDN);
  mpfr_add_ui(result, result, 1, MPFR_RNDN);
  mpfr_ui_div(result, 1, result, MPFR_RNDN);
}

// The three oracles of a function that C and MPFR know by one name.
#define ORACLES(name, ...)                                                     \
  [](double a, [[maybe_unused]] double b) { return std::name(__VA_ARGS__); },  \
      [](long double a, [[maybe_unused]] long double b) {                      \
        return std::name(__VA_ARGS__);                                         \
      },                                                                       \
      [](mpfr_ptr result, mpfr_srcptr a, [[maybe_unused]] mpfr_srcptr b) {     \
        mpfr_##name(result, __VA_ARGS__, MPFR_RNDN);                           \
      }

std::span<const Function> accuracy::getFunctions() {
  using enum Symmetry;
  constexpr double halfLn2 = std::numbers::ln2 / 2;
  constexpr double rootHalf = std::numbers::sqrt2 / 2;
  constexpr double quarterPi = std::numbers::pi / 4;
  static constexpr Function functions[] = {
      {"exp", 1, 1.1, ORACLES(exp, a), halfLn2},
      {"exp2", 1, 1.1, ORACLES(exp2, a), 0.5},
      {"log", 1.1, 1.5, ORACLES(log, a), rootHalf},
      {"log2", 1.1, 1.2, ORACLES(log2, a), rootHalf},
      {"sin", 1, 1, ORACLES(sin, a), quarterPi, Odd, true},
      {"cos", 1, 1, ORACLES(cos, a), quarterPi, Even, true},
      {"tan", 1.1, 1.1, ORACLES(tan, a), quarterPi, Odd},
      {"atan2", 1.8, 1.8, ORACLES(atan2, a, b), 1, None, false, true},
      {"tanh", 1.1, 1.2, ORACLES(tanh, a), 1, Odd, true},
      {"erf", 1.2, 1.2, ORACLES(erf, a), 1, Odd, true},
      {"pow", 1, 1, ORACLES(pow, a, b), rootHalf, None, false, true},
      {"rsqrt", 1.2, 1.2, reciprocalRoot, reciprocalRoot, exactReciprocalRoot},
      {"sigmoid", 1.7, 1.7, sigmoid, sigmoid, exactSigmoid, halfLn2, None,
       true},
  };
  return functions;
}

double Function::getBound(DataType type) const {
  if (getBitWidth(type) == 16)
    return 0.501;
  return type == DataType::F32 ? bound32 : bound64;
}

long double Function::evaluate(double first, double second) const {
  MPFR_DECL_INIT(a, 53);
  MPFR_DECL_INIT(b, 53);
  MPFR_DECL_INIT(result, 96);
  mpfr_set_d(a, first, MPFR_RNDN);
  mpfr_set_d(b, second, MPFR_RNDN);
  exact(result, a, b);
  return mpfr_get_ld(result, MPFR_RNDN);
}
