#ifndef VYRE_TESTS_ACCURACY_SWEEP_SWEEP_H
#define VYRE_TESTS_ACCURACY_SWEEP_SWEEP_H

#include "tests/accuracy/measure/Ulps.h"

#include <vyre/Error.h>

namespace vyre::accuracy {

struct SweepOptions {
  std::string backend = "cpu";
  unsigned threads = 1;
  /// Takes one input in this many.
  uint64_t stride = 1;
};

struct Measurement {
  /// The C library finds it, and MPFR gives its error.
  Worst worst;
  uint64_t inputs = 0;
};

/// Measures every input of a one-argument function in `f32`, and a large sample
/// of any other. The result does not depend on the number of threads.
Result<Measurement> sweep(const Ruler &ruler, const SweepOptions &options);

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_SWEEP_SWEEP_H
