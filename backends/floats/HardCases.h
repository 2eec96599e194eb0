// Operands on which a float instruction that is nearly right goes wrong.

#ifndef VYRE_BACKENDS_FLOATS_HARDCASES_H
#define VYRE_BACKENDS_FLOATS_HARDCASES_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace vyre::floats {

template <typename T>
struct HardCase {
  T x, y, z;
  /// Lies beside a tie of T.
  uint64_t integer;
};

/// The same `count` cases on every call, for `float` or `double`. They take
/// turns at `x / y`, `sqrt(x)` and `x * y + z` beside a tie, subnormals,
/// special values and random bits. Needs the default floating-point mode.
template <typename T>
std::vector<HardCase<T>> getHardCases(size_t count);

} // namespace vyre::floats

#endif // VYRE_BACKENDS_FLOATS_HARDCASES_H
