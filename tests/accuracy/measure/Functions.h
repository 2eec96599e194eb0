#ifndef VYRE_TESTS_ACCURACY_MEASURE_FUNCTIONS_H
#define VYRE_TESTS_ACCURACY_MEASURE_FUNCTIONS_H

#include <vyre/DataType.h>

#include <mpfr.h>

namespace vyre::accuracy {

enum class Symmetry { None, Odd, Even };

/// A mathematical op, its oracles, and what its record promises. The oracles
/// of a function of one argument ignore the second.
struct Function {
  std::string_view name;
  /// The greatest errors in ULP.
  double bound32;
  double bound64;
  /// The C library's, to screen many results of `f32` and of `f64`.
  double (*quick)(double, double);
  long double (*quickWide)(long double, long double);
  void (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr);
  /// The algorithm changes course at multiples of this.
  double seam = 1;
  Symmetry symmetry = Symmetry::None;
  bool staysWithinOne = false;
  bool isBinary = false;

  double getBound(DataType type) const;
  /// MPFR's value, rounded to 64 bits or more.
  long double evaluate(double first, double second) const;
};

std::span<const Function> getFunctions();

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_MEASURE_FUNCTIONS_H
