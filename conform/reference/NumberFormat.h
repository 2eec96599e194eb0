#ifndef VYRE_CONFORM_REFERENCE_NUMBERFORMAT_H
#define VYRE_CONFORM_REFERENCE_NUMBERFORMAT_H

#include <vyre/DataType.h>

#include <bit>
#include <cmath>

namespace vyre::reference {

/// Holds the value of every integer type, and the sum of any two.
using Wide = __int128;

/// How the zero-extended bits of a type stand for a number. The float members
/// need the default floating-point mode.
struct NumberFormat {
  static const NumberFormat &get(DataType type);

  unsigned width = 0;
  /// The stored bits of a float's significand; 0 for any other type.
  unsigned fractionBits = 0;
  bool isSigned = false;
  uint64_t mask = 0;

  bool isFloat() const { return fractionBits != 0; }
  uint64_t getSignBit() const { return uint64_t{1} << (width - 1); }

  Wide getLowest() const { return isSigned ? -Wide{getSignBit()} : 0; }
  Wide getHighest() const { return isSigned ? mask >> 1 : mask; }
  Wide toInteger(uint64_t bits) const {
    return isSigned ? Wide{bits ^ getSignBit()} - getSignBit() : Wide{bits};
  }

  /// A `double` holds every value of every float type exactly.
  double toReal(uint64_t bits) const {
    if (width == 32)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return width == 64 ? std::bit_cast<double>(bits) : widen(bits);
  }

  /// The nearest float, ties to even; the canonical NaN for any NaN.
  uint64_t round(double value) const {
    if (std::isnan(value))
      return getInfinity() | uint64_t{1} << (fractionBits - 1);
    if (width == 32)
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    return width == 64 ? std::bit_cast<uint64_t>(value) : narrow(value);
  }

  /// The float nearest to the exact `x + y`.
  uint64_t roundSum(double x, double y) const;

private:
  uint64_t getInfinity() const {
    return mask >> 1 >> fractionBits << fractionBits;
  }
  int getLeastExponent() const { return 2 - (1 << (width - fractionBits - 2)); }
  double widen(uint64_t bits) const;
  uint64_t narrow(double value) const;
};

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_NUMBERFORMAT_H
