#include "conform/reference/NumberFormat.h"

#include <algorithm>
#include <array>

using namespace vyre;
using namespace vyre::reference;

const NumberFormat &NumberFormat::get(DataType type) {
  static const auto formats = [] {
    std::array<NumberFormat, 256> all;
    for (DataType each : getDataTypes())
      all[static_cast<size_t>(each)] = {.width = getBitWidth(each),
                                        .isSigned = vyre::isSigned(each),
                                        .mask = ~uint64_t{0} >>
                                                (64 - getBitWidth(each))};
    all[static_cast<size_t>(DataType::F16)].fractionBits = 10;
    all[static_cast<size_t>(DataType::BF16)].fractionBits = 7;
    all[static_cast<size_t>(DataType::F32)].fractionBits = 23;
    all[static_cast<size_t>(DataType::F64)].fractionBits = 52;
    return all;
  }();
  return formats[static_cast<size_t>(type)];
}

// A magnitude's bits are `(binade << fractionBits) + units`, where subnormals
// share binade 0 with the least normal numbers, and `units` counts the binade's
// ULPs from zero. Rounding up into the next binade, or to infinity, is then an
// ordinary carry.

double NumberFormat::widen(uint64_t bits) const {
  uint64_t magnitude = bits & ~getSignBit();
  double value = magnitude == getInfinity() ? INFINITY : NAN;
  if (magnitude < getInfinity()) {
    uint64_t binade = std::max<uint64_t>(magnitude >> fractionBits, 1) - 1;
    uint64_t units = magnitude - (binade << fractionBits);
    value = std::ldexp(static_cast<double>(units),
                       getLeastExponent() + static_cast<int>(binade) -
                           static_cast<int>(fractionBits));
  }
  return bits == magnitude ? value : -value;
}

uint64_t NumberFormat::narrow(double value) const {
  uint64_t sign = std::signbit(value) ? getSignBit() : 0;
  if (std::isinf(value))
    return sign | getInfinity();
  int exponent = std::max(std::ilogb(value), getLeastExponent());
  auto binade = static_cast<uint64_t>(exponent - getLeastExponent());
  auto units = static_cast<uint64_t>(std::nearbyint(
      std::ldexp(std::fabs(value), static_cast<int>(fractionBits) - exponent)));
  return sign | std::min((binade << fractionBits) + units, getInfinity());
}

uint64_t NumberFormat::roundSum(double x, double y) const {
  double sum = x + y;
  if (width == 64 || !std::isfinite(sum))
    return round(sum);
  // Knuth's two-sum recovers what the addition lost. Of the two doubles around
  // an inexact sum, the odd one is never a tie of a narrower type, and lies on
  // the same side of every tie as the exact sum.
  double yPart = sum - x;
  double lost = (x - (sum - yPart)) + (y - yPart);
  if (lost != 0 && std::bit_cast<uint64_t>(sum) % 2 == 0)
    sum = std::nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
  return round(sum);
}
