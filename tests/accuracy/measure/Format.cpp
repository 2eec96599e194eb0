#include "tests/accuracy/measure/Format.h"

#include <algorithm>
#include <cmath>

using namespace vyre;
using namespace vyre::accuracy;

static int getFractionBits(DataType type) {
  switch (type) {
  case DataType::F16:
    return 10;
  case DataType::BF16:
    return 7;
  case DataType::F32:
    return 23;
  default:
    return 52;
  }
}

Format::Format(DataType type)
    : type(type), width(static_cast<int>(getBitWidth(type))),
      fractionBits(getFractionBits(type)),
      bias((1 << (width - fractionBits - 2)) - 1) {}

double Format::decodeNarrow(uint64_t bits) const {
  uint64_t magnitude = bits & ~getSignBit();
  int field = std::max(static_cast<int>(magnitude >> fractionBits), 1);
  uint64_t significand = magnitude - (field - 1) * getHiddenBit();
  double value = std::ldexp(significand, field - bias - fractionBits);
  if (magnitude >= getInfinity())
    value = magnitude == getInfinity() ? INFINITY : NAN;
  return bits & getSignBit() ? -value : value;
}

uint64_t Format::encode(double value) const {
  if (std::isnan(value))
    return getCanonicalNan();
  uint64_t sign = std::signbit(value) ? getSignBit() : 0;
  int exponent = std::max(std::ilogb(value), 1 - bias);
  if (exponent > bias)
    return sign | getInfinity();
  auto significand = static_cast<uint64_t>(
      std::ldexp(std::abs(value), fractionBits - exponent));
  return sign | ((exponent + bias - 1) * getHiddenBit() + significand);
}
