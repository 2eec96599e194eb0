#include <vyre/Pattern.h>

using namespace vyre;

static constexpr std::pair<PatternKind, std::string_view> names[] = {
    {PatternKind::Map, "Map"},
    {PatternKind::Reduction, "Reduction"},
    {PatternKind::Scatter, "Scatter"},
    {PatternKind::Fill, "Fill"},
    {PatternKind::Elementwise, "Elementwise"},
    {PatternKind::ZipMap, "ZipMap"},
    {PatternKind::OuterProduct, "OuterProduct"},
    {PatternKind::Stencil, "Stencil"},
    {PatternKind::ZipSum, "ZipSum"},
    {PatternKind::Dot, "Dot"},
    {PatternKind::Matmul, "Matmul"},
    {PatternKind::BatchMatmul, "BatchMatmul"},
    {PatternKind::HeadMatmul, "HeadMatmul"},
    {PatternKind::ScatterMatrix, "ScatterMatrix"},
    {PatternKind::Pairwise, "Pairwise"},
    {PatternKind::Argmax, "Argmax"},
    {PatternKind::Argmin, "Argmin"},
    {PatternKind::Histogram, "Histogram"},
    {PatternKind::PrefixScan, "PrefixScan"},
    {PatternKind::KMeans, "KMeans"},
    {PatternKind::RmsNorm, "RmsNorm"},
    {PatternKind::LayerNorm, "LayerNorm"},
    {PatternKind::Softmax, "Softmax"},
    {PatternKind::SwiGlu, "SwiGlu"},
    {PatternKind::EmbeddingGather, "EmbeddingGather"},
    {PatternKind::RotaryPosition, "RotaryPosition"},
    {PatternKind::Attention, "Attention"},
};

std::string_view vyre::getName(PatternKind kind) {
  for (auto [known, name] : names)
    if (known == kind)
      return name;
  return "Unknown";
}

/// Nothing if there are no items.
template <typename Item, typename Format>
static std::string formatList(const char *open, const std::vector<Item> &items,
                              const char *close, Format format) {
  std::string text;
  for (const Item &item : items)
    text += (text.empty() ? open : ", ") + format(item);
  return text.empty() ? text : text + close;
}

std::string Pattern::str() const {
  return std::string(getName(kind)) +
         formatList("(", operands, ")",
                    [](const PatternOperand &operand) {
                      return operand.role + ": " +
                             (operand.name.empty() ? "a temporary"
                                                   : operand.name);
                    }) +
         formatList(" [", sizes, "]",
                    [](const PatternSize &size) {
                      return size.role + ": " + size.expression;
                    }) +
         formatList(" {", parameters, "}",
                    [](const PatternParameter &parameter) {
                      return parameter.name + ": " + parameter.value;
                    });
}
