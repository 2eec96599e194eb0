#ifndef VYRE_TESTS_ACCURACY_MEASURE_FORMAT_H
#define VYRE_TESTS_ACCURACY_MEASURE_FORMAT_H

#include <vyre/DataType.h>

#include <bit>

namespace vyre::accuracy {

/// The layout of a float type. A value's bits are zero-extended to 64.
struct Format {
  explicit Format(DataType type);

  uint64_t getSignBit() const { return uint64_t{1} << (width - 1); }
  uint64_t getHiddenBit() const { return uint64_t{1} << fractionBits; }
  uint64_t getAllBits() const { return 2 * getSignBit() - 1; }
  uint64_t getInfinity() const { return getSignBit() - getHiddenBit(); }
  uint64_t getCanonicalNan() const {
    return getInfinity() | getHiddenBit() / 2;
  }

  double decode(uint64_t bits) const {
    if (type == DataType::F32)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return type == DataType::F64 ? std::bit_cast<double>(bits)
                                 : decodeNarrow(bits);
  }

  /// Rounds towards zero, but to infinity from the first power of two that the
  /// type lacks.
  uint64_t encode(double value) const;

  DataType type;
  int width;
  int fractionBits;
  /// Also the exponent of the greatest finite value.
  int bias;

private:
  double decodeNarrow(uint64_t bits) const;
};

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_MEASURE_FORMAT_H
