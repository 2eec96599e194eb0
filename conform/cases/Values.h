// The values that cases are made of, as zero-extended bits.

#ifndef VYRE_CONFORM_CASES_VALUES_H
#define VYRE_CONFORM_CASES_VALUES_H

#include <vyre/DataType.h>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <random>

namespace vyre::conform {

/// A stream that is the same on every platform, which the standard promises of
/// its engines but not of its distributions.
class Random {
public:
  /// Each `purpose` has a stream of its own.
  Random(uint64_t seed, llvm::StringRef purpose);

  uint64_t next() { return engine(); }
  uint64_t below(uint64_t bound) { return next() % bound; }
  /// Both ends included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(below(high - low + 1));
  }

private:
  std::mt19937_64 engine;
};

/// The values at which ops go wrong, the most telling first.
llvm::ArrayRef<uint64_t> getEdges(DataType type);

/// The edges, and then the values at which a conversion from `type` saturates,
/// or rounds a tie.
std::vector<uint64_t> getConversionEdges(DataType type);

/// Any value, with a bias towards the ranges in which ops differ.
uint64_t drawAny(DataType type, Random &random);

/// For a float, a value of either sign within a few binades of 1 and with a
/// full significand: sums of them stay finite, and show their order.
uint64_t drawTame(DataType type, Random &random);

/// `value` as a `type`: wrapped, or rounded.
uint64_t fromInteger(DataType type, int64_t value);
double toDouble(DataType type, uint64_t bits);

/// A value for a report, such as "1.5 (0x3fc00000)".
std::string describeValue(DataType type, uint64_t bits);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_VALUES_H
