#include "conform/cases/Values.h"

#include "dialects/Literal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <set>

using namespace vyre;
using namespace vyre::conform;
using llvm::APFloat;

namespace {
/// The fields of a float type.
struct Format {
  explicit Format(DataType type)
      : fractionBits(APFloat::semanticsPrecision(getSemantics(type)) - 1),
        bias(APFloat::semanticsMaxExponent(getSemantics(type))),
        sign(uint64_t{1} << (getBitWidth(type) - 1)),
        smallestNormal(uint64_t{1} << fractionBits),
        infinity(sign - smallestNormal) {}

  /// A random sign and fraction, and the nearest finite exponent.
  uint64_t draw(Random &random, int64_t exponent) const {
    return (random.next() & (sign | (smallestNormal - 1))) |
           std::clamp<int64_t>(exponent + bias, 0, 2 * bias) << fractionBits;
  }

  int fractionBits;
  int64_t bias;
  uint64_t sign, smallestNormal, infinity;
};
} // namespace

Random::Random(uint64_t seed, llvm::StringRef purpose)
    : engine(seed ^ llvm::xxh3_64bits(purpose)) {}

static uint64_t getMask(DataType type) {
  return llvm::maxUIntN(getBitWidth(type));
}

static uint64_t fromDouble(DataType type, double value) {
  APFloat number(value);
  bool inexact = false;
  number.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

uint64_t conform::fromInteger(DataType type, int64_t value) {
  return isFloat(type) ? fromDouble(type, static_cast<double>(value))
                       : value & getMask(type);
}

double conform::toDouble(DataType type, uint64_t bits) {
  return APFloat(getSemantics(type), llvm::APInt(getBitWidth(type), bits))
      .convertToDouble();
}

static std::vector<uint64_t> listIntegerEdges(unsigned width) {
  uint64_t top = uint64_t{1} << (width - 1);
  uint64_t half = uint64_t{1} << (width / 2);
  uint64_t ones = ~uint64_t{0};
  return {0,
          ones,
          top,
          1,
          width + 1,
          -7ULL,
          top - 1,
          2,
          3,
          7,
          10,
          -2ULL,
          width,
          width - 1,
          top + 1,
          top - 2,
          top / 2,
          half,
          half - 1,
          half + 1,
          0 - half,
          ones / 3,
          ones / 3 * 2,
          2ULL * width,
          100,
          0x0123456789ABCDEF};
}

static std::vector<uint64_t> listFloatEdges(DataType type) {
  Format format(type);
  auto of = [&](double value) { return fromDouble(type, value); };
  uint64_t sign = format.sign;
  uint64_t infinity = format.infinity;
  uint64_t normal = format.smallestNormal;
  // From here up, every value is an integer.
  uint64_t whole = of(std::ldexp(1, format.fractionBits));
  uint64_t rootOfTiny =
      of(std::ldexp(1.25, static_cast<int>(-format.bias / 2 - 3)));
  return {of(-2.5),
          sign,
          infinity + 1,
          0,
          of(1),
          infinity,
          3,
          of(3),
          of(-1),
          sign | infinity,
          getCanonicalNan(type),
          getMask(type),
          1,
          sign | 1,
          normal - 1,
          normal,
          sign | normal,
          normal + 1,
          infinity - 1,
          sign | (infinity - 1),
          of(0.5),
          of(-0.5),
          of(0.5) - 1,
          of(1) + 1,
          of(1) - 1,
          of(1.5),
          of(2),
          of(0.1),
          whole - 1,
          whole + 1,
          rootOfTiny,
          of(std::ldexp(1, -format.fractionBits - 1))};
}

static std::vector<uint64_t>
truncateAndDeduplicate(DataType type, llvm::ArrayRef<uint64_t> values) {
  llvm::SetVector<uint64_t, std::vector<uint64_t>, std::set<uint64_t>> unique;
  for (uint64_t value : values)
    unique.insert(value & getMask(type));
  return unique.takeVector();
}

llvm::ArrayRef<uint64_t> conform::getEdges(DataType type) {
  static const auto edges = [] {
    std::map<DataType, std::vector<uint64_t>> all;
    for (DataType each : getDataTypes())
      all[each] = truncateAndDeduplicate(
          each, isFloat(each) ? listFloatEdges(each)
                              : listIntegerEdges(getBitWidth(each)));
    return all;
  }();
  return edges.at(type);
}

std::vector<uint64_t> conform::getConversionEdges(DataType type) {
  std::vector<uint64_t> values = getEdges(type).vec();
  auto addAround = [&](uint64_t bits) {
    for (uint64_t near : {bits - 1, bits, bits + 1})
      values.insert(
          values.end(),
          {near, isFloat(type) ? near ^ Format(type).sign : 0 - near});
  };
  for (int power : {7, 8, 15, 16, 24, 31, 32, 53, 63})
    addAround(isFloat(type) ? fromDouble(type, std::ldexp(1, power))
                            : uint64_t{1} << power);
  if (isFloat(type))
    addAround(fromDouble(type, 0x1p64));

  // A value just beside a tie becomes the tie if it is first rounded to a type
  // in between, and may then round the wrong way.
  for (DataType target : llvm::make_filter_range(getDataTypes(), isFloat)) {
    Format to(target);
    int precision = to.fractionBits + 1;
    int bias = static_cast<int>(to.bias);
    for (uint64_t odd : {uint64_t{1}, uint64_t{3}, 2 * to.smallestNormal - 1}) {
      uint64_t tie = 2 * to.smallestNormal + odd;
      if (!isFloat(type)) {
        for (int power : {15, 24, 30, 31, 54, 62, 63})
          if (power >= precision)
            addAround(tie << (power - precision));
      } else if (target != DataType::F64) {
        for (int power : {0, bias, 1 - bias})
          addAround(fromDouble(type, std::ldexp(tie, power - precision)));
        addAround(fromDouble(type, std::ldexp(odd, 1 - bias - precision)));
      }
    }
  }
  return truncateAndDeduplicate(type, values);
}

uint64_t conform::drawTame(DataType type, Random &random) {
  if (!isFloat(type))
    return random.next() & getMask(type);
  return Format(type).draw(random, random.between(-3, 1));
}

static uint64_t drawFloat(const Format &format, Random &random) {
  switch (random.below(6)) {
  case 0:
    return random.next();
  case 1: // Subnormal, or nearly.
    return format.draw(random, random.between(0, 2) - format.bias);
  case 2: // Products of two of these are subnormal.
    return format.draw(random, -random.between(0, format.fractionBits / 2) -
                                   format.bias / 2);
  case 3: { // A short significand gives integers, ties and exact results.
    uint64_t bits = format.draw(random, random.between(-2, 12));
    uint64_t cleared = random.below(format.fractionBits + 1);
    return bits >> cleared << cleared;
  }
  case 4:
    return format.draw(random, random.between(-30, 66));
  default:
    return format.draw(random, random.between(-4, 7));
  }
}

uint64_t conform::drawAny(DataType type, Random &random) {
  llvm::ArrayRef<uint64_t> edges = getEdges(type);
  if (random.below(8) == 0)
    return edges[random.below(edges.size())];
  if (isFloat(type))
    return drawFloat(Format(type), random) & getMask(type);
  uint64_t bits = random.next() & getMask(type);
  if (random.below(2) == 0)
    return bits;
  bits >>= random.below(getBitWidth(type));
  return (random.below(3) == 0 ? 0 - bits : bits) & getMask(type);
}

std::string conform::describeValue(DataType type, uint64_t bits) {
  if (type == DataType::Bool && bits <= 1)
    return formatLiteral(bits, type);
  std::string hex =
      "0x" + llvm::utohexstr(bits, /*LowerCase=*/true, 2 * getByteSize(type));
  if (type == DataType::Bool)
    return "the byte " + hex;
  std::string literal = formatLiteral(bits, type);
  return (literal.starts_with("0x") ? "nan" : literal) + " (" + hex + ")";
}
