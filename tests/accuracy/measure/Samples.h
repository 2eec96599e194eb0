#ifndef VYRE_TESTS_ACCURACY_MEASURE_SAMPLES_H
#define VYRE_TESTS_ACCURACY_MEASURE_SAMPLES_H

#include "tests/accuracy/measure/Format.h"
#include "tests/accuracy/measure/Kernel.h"

namespace vyre::accuracy {

/// Zeros, infinities, NaNs, the ends of each range, small integers, and the
/// arguments at which results overflow or vanish, all with both signs. A
/// function of two arguments gets every pair.
Arguments getEdges(const Function &function, const Format &format);

/// In each binade, a value that is among the nearest to a multiple of pi / 2.
Arguments getNearQuarterTurns(const Format &format);

/// A mixture of any bits, everyday magnitudes, and neighbours of 1 and of the
/// function's seams. A second argument mostly keeps the result in range.
Arguments drawSamples(const Function &function, const Format &format,
                      uint64_t seed, size_t count);

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_MEASURE_SAMPLES_H
