#include "tests/backends/floats/Operands.h"

#include "backends/floats/HardCases.h"
#include "conform/reference/Scalar.h"
#include "dialects/Literal.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace vyre;
using namespace vyre::test;
using llvm::APFloat;

/// VYRE_FLOAT_ROWS asks for a longer run.
static size_t getRandomRowCount() {
  size_t count = 2400;
  if (const char *text = std::getenv("VYRE_FLOAT_ROWS"))
    llvm::to_integer(text, count);
  return count;
}

namespace {
class Source {
public:
  explicit Source(DataType type)
      : type(type), width(getBitWidth(type)),
        fractionWidth(isFloat(type)
                          ? APFloat::semanticsPrecision(getSemantics(type)) - 1
                          : 0),
        unit(uint64_t{1} << fractionWidth), sign(uint64_t{1} << (width - 1)),
        inf(sign - unit), one((inf >> 1U) & inf) {}

  std::vector<uint64_t> getEdges(bool few) const {
    std::vector<uint64_t> edges = {
        0,   1,   unit - 1, unit,    one - 1,
        one, inf, inf - 1,  inf + 1, one + unit + unit / 2};
    if (!few)
      llvm::append_values(
          edges, 2, 3, unit / 2, unit + 1, (2 * unit) - 1, 2 * unit,
          (fractionWidth + 1) * unit, (fractionWidth + 2) * unit,
          ((64 * unit) - 1) % inf, (64 * unit) % inf, one / 2, one - unit - 1,
          one - unit, one + 1, one + (unit / 2), one + unit - 1,
          one + (fractionWidth * unit) - 1, one + (fractionWidth * unit) + 1,
          inf - unit, inf + (unit / 2), sign - 1);
    for (size_t position = 0, end = edges.size(); position < end; ++position)
      edges.push_back(edges[position] | sign);
    return edges;
  }

  /// Random bits that end in a run of zeros or ones, give or take one, so that
  /// ties and their neighbours are common at every precision.
  uint64_t getPattern() {
    uint64_t bits = random();
    if (below(4) == 0)
      return bits;
    return ((bits | 1U) << below(fractionWidth ? fractionWidth + 1 : width)) +
           below(3) - 1;
  }

  uint64_t getInteger() {
    uint64_t length = below(width) + 1;
    uint64_t bits = getPattern() & llvm::maxUIntN(length);
    return (below(2) ? bits : -bits) & llvm::maxUIntN(width);
  }

  /// Its exponent is often beside a limit of this format or of a narrower one.
  uint64_t getFloat() {
    const uint64_t centres[] = {random(),
                                random(),
                                0,
                                0,
                                one,
                                one / 2,
                                inf,
                                one - (20 * unit),
                                one - (138 * unit),
                                one + (127 * unit)};
    return getFloatNear(centres[below(std::size(centres))]);
  }

  uint64_t getFloatNear(uint64_t centre) {
    uint64_t distance = below(below(2) ? 3 : fractionWidth + 4) * unit;
    uint64_t field = below(2) ? centre + distance : centre - distance;
    if (centre == 0 && below(2))
      field = 0;
    return (field & inf) | (getPattern() & (unit - 1)) | (below(2) * sign);
  }

  /// Operands that often cancel, or whose product or quotient is subnormal.
  Row getRow() {
    uint64_t x = getFloat();
    const uint64_t ys[] = {getFloat(), getFloatNear(x), getFloatNear(one - x),
                           getFloatNear(x + one), jitter(x)};
    uint64_t y = ys[below(std::size(ys))];
    uint64_t product = evaluateScalar(Opcode::Mul, type, type, Row{x, y});
    const uint64_t zs[] = {getFloat(), getFloatNear(product), jitter(product),
                           getFloatNear(product - (fractionWidth * unit))};
    return {x, y, zs[below(std::size(zs))]};
  }

private:
  uint64_t below(uint64_t limit) { return random() % limit; }
  uint64_t jitter(uint64_t x) {
    return (x + below(3) - 1 + (below(2) * sign)) & llvm::maxUIntN(width);
  }

  DataType type;
  unsigned width, fractionWidth;
  uint64_t unit, sign, inf, one;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run asks the same.
  std::mt19937_64 random;
};
} // namespace

template <typename T, typename Bits>
static void addHardCases(std::vector<Row> &rows) {
  for (auto [x, y, z, integer] : floats::getHardCases<T>(getRandomRowCount()))
    rows.push_back({std::bit_cast<Bits>(x), std::bit_cast<Bits>(y),
                    std::bit_cast<Bits>(z)});
}

static void addEdges(std::vector<Row> &rows, const Source &source,
                     unsigned arity) {
  std::vector<uint64_t> edges = source.getEdges(arity == 3);
  llvm::ArrayRef<uint64_t> all = edges;
  for (uint64_t x : all)
    for (uint64_t y : arity > 1 ? all : all.take_front())
      for (uint64_t z : arity > 2 ? all : all.take_front())
        rows.push_back({x, y, z});
}

std::vector<Row> test::getOperands(DataType type, unsigned arity) {
  std::vector<Row> rows;
  unsigned width = getBitWidth(type);
  if (arity == 1 && width <= 16) {
    for (uint64_t x = 0; x <= llvm::maxUIntN(width); ++x)
      rows.push_back({x});
    return rows;
  }

  Source source(type);
  if (isFloat(type))
    addEdges(rows, source, arity);
  else
    for (unsigned bit = 0; bit < width; ++bit)
      for (uint64_t x : {uint64_t{1} << bit, (uint64_t{1} << bit) - 1})
        llvm::append_values(rows, Row{x}, Row{~x & llvm::maxUIntN(width)});
  for (size_t count = getRandomRowCount(); count > 0; --count)
    rows.push_back(isFloat(type) ? source.getRow() : Row{source.getInteger()});
  if (type == DataType::F32)
    addHardCases<float, uint32_t>(rows);
  if (type == DataType::F64)
    addHardCases<double, uint64_t>(rows);
  return rows;
}
