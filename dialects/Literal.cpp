#include "dialects/Literal.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

using namespace llvm;
using namespace vyre;

const fltSemantics &vyre::getSemantics(DataType type) {
  switch (type) {
  case DataType::F16:
    return APFloat::IEEEhalf();
  case DataType::BF16:
    return APFloat::BFloat();
  case DataType::F32:
    return APFloat::IEEEsingle();
  default:
    return APFloat::IEEEdouble();
  }
}

uint64_t vyre::getCanonicalNan(DataType type) {
  return APFloat::getQNaN(getSemantics(type)).bitcastToAPInt().getZExtValue();
}

static std::optional<uint64_t> parseFloat(StringRef text, DataType type) {
  if (text == "nan")
    return getCanonicalNan(type);
  bool infinite = text == "inf" || text == "-inf";
  // APFloat also reads spellings that the spec does not have.
  if (!infinite &&
      (text.find_first_not_of("0123456789+-.eE") != StringRef::npos ||
       text.rtrim("+-eE") != text))
    return std::nullopt;
  APFloat value(getSemantics(type));
  Expected<APFloat::opStatus> status =
      value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (errorToBool(status.takeError()) || value.isInfinity() != infinite)
    return std::nullopt;
  return value.bitcastToAPInt().getZExtValue();
}

static std::optional<uint64_t> parseBits(StringRef text, DataType type) {
  unsigned width = getBitWidth(type);
  uint64_t bits = 0;
  if (text.consume_front("0x")) {
    if (text.getAsInteger(16, bits) || !isUIntN(width, bits))
      return std::nullopt;
    return bits;
  }
  if (isFloat(type))
    return parseFloat(text, type);
  if (type == DataType::Bool && (text == "true" || text == "false"))
    return text == "true";
  if (isSigned(type)) {
    int64_t value = 0;
    if (text.getAsInteger(10, value) || !isIntN(width, value))
      return std::nullopt;
    return static_cast<uint64_t>(value) & maxUIntN(width);
  }
  if (text.getAsInteger(10, bits) || !isUIntN(width, bits))
    return std::nullopt;
  return bits;
}

static std::string describeRange(DataType type) {
  unsigned width = getBitWidth(type);
  if (type == DataType::Bool)
    return "true or false";
  if (isFloat(type))
    return "a decimal number within its range, inf, -inf, nan, or its bits "
           "after 0x";
  if (isSigned(type))
    return "an integer from " + std::to_string(minIntN(width)) + " to " +
           std::to_string(maxIntN(width));
  return "an integer from 0 to " + std::to_string(maxUIntN(width));
}

Result<uint64_t> vyre::parseLiteral(StringRef text, DataType type) {
  if (std::optional<uint64_t> bits = parseBits(text, type))
    return *bits;
  return vyre::Error{ErrorCode::InvalidArgument,
                     "'" + text.str() + "' is not a value of " +
                         std::string(getName(type)) + ", which takes " +
                         describeRange(type)};
}

std::string vyre::formatLiteral(uint64_t bits, DataType type) {
  unsigned width = getBitWidth(type);
  if (type == DataType::Bool)
    return bits ? "true" : "false";
  if (isSigned(type))
    return std::to_string(SignExtend64(bits, width));
  if (!isFloat(type))
    return std::to_string(bits);

  APFloat value(getSemantics(type), APInt(width, bits));
  if (value.isNaN())
    return bits == getCanonicalNan(type) ? "nan" : "0x" + utohexstr(bits, true);
  if (value.isInfinity())
    return value.isNegative() ? "-inf" : "inf";
  SmallString<32> digits;
  for (unsigned precision = 1;
       digits.empty() || parseFloat(digits, type) != bits; ++precision) {
    digits.clear();
    value.toString(digits, precision);
  }
  // MLIR's lexer needs a point before any exponent.
  std::string text = digits.str().lower();
  if (text.find('.') == std::string::npos)
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}
