#include "conform/lock/Inputs.h"

#include "dialects/Literal.h"

using namespace vyre;
using namespace vyre::lock;

namespace {
struct FloatLayout {
  explicit FloatLayout(DataType type)
      : fractionBits(llvm::APFloat::semanticsPrecision(getSemantics(type)) - 1),
        bias(llvm::APFloat::semanticsMaxExponent(getSemantics(type))) {}

  uint64_t pack(uint64_t exponent, uint64_t fraction) const {
    return exponent << fractionBits | (fraction & llvm::maxUIntN(fractionBits));
  }

  unsigned fractionBits;
  uint64_t bias;
};
} // namespace

std::vector<uint64_t> lock::getEdges(DataType type) {
  if (type == DataType::Bool)
    return {0, 1};
  uint64_t width = getBitWidth(type);
  uint64_t sign = uint64_t{1} << (width - 1);
  std::vector<uint64_t> edges;
  if (!isFloat(type)) {
    for (uint64_t magnitude : std::initializer_list<uint64_t>{
             0, 1, 2, 3, 7, width - 1, width, width + 1, sign / 2, sign - 1,
             sign, uint64_t{1} << width / 2})
      edges.insert(edges.end(),
                   {magnitude, (0 - magnitude) & llvm::maxUIntN(width)});
    return edges;
  }

  // Zero and subnormals; the least normals; halves, ones and twos; the last
  // numbers with a fraction; the greatest; infinity and both kinds of NaN.
  FloatLayout layout(type);
  uint64_t half = uint64_t{1} << (layout.fractionBits - 1);
  for (uint64_t exponent : std::initializer_list<uint64_t>{
           0, 1, layout.bias - 1, layout.bias, layout.bias + 1,
           layout.bias + layout.fractionBits - 1, 2 * layout.bias,
           2 * layout.bias + 1})
    for (uint64_t fraction :
         std::initializer_list<uint64_t>{0, 1, half, 2 * half - 1})
      edges.insert(edges.end(), {layout.pack(exponent, fraction),
                                 layout.pack(exponent, fraction) | sign});
  return edges;
}

/// SplitMix64 (Steele, Lea and Flood, 2014).
uint64_t Samples::nextBits() {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

uint64_t Samples::nextValue(DataType type) {
  unsigned width = getBitWidth(type);
  uint64_t bits = nextBits();
  if (nextBits() % 2 == 0) {
    bits &= ~uint64_t{0} << nextBits() % width;
    bits |= nextBits() % 2;
  }
  bits &= llvm::maxUIntN(width);
  if (type == DataType::Bool || nextBits() % 4 == 0)
    return bits;
  if (!isFloat(type))
    return bits >> nextBits() % width;

  // Keep the exponent where operands meet, or where integers and `f16` end.
  FloatLayout layout(type);
  uint64_t reach =
      std::min<uint64_t>(nextBits() % 2 == 0 ? 4 : 66, layout.bias);
  uint64_t exponent = layout.bias - reach + nextBits() % (2 * reach + 1);
  return (bits & uint64_t{1} << (width - 1)) | layout.pack(exponent, bits);
}
