#ifndef VYRE_PATTERN_H
#define VYRE_PATTERN_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

namespace vyre {

/// What parallel loops compute; `docs/patterns.md` defines each. A name changes
/// nothing that runs. Non-exhaustive.
enum class PatternKind : uint8_t {
  // The plain kinds, for what has no better name.
  Map = 1,
  Reduction = 2,
  Scatter = 3,

  Fill = 10,
  Elementwise = 11,
  ZipMap = 12,
  OuterProduct = 13,
  Stencil = 14,

  ZipSum = 20,
  Dot = 21,
  Matmul = 22,
  BatchMatmul = 23,
  HeadMatmul = 24,
  ScatterMatrix = 25,
  Pairwise = 26,
  Argmax = 27,
  Argmin = 28,
  Histogram = 29,
  PrefixScan = 30,
  KMeans = 31,

  RmsNorm = 40,
  LayerNorm = 41,
  Softmax = 42,
  SwiGlu = 43,
  EmbeddingGather = 44,
  RotaryPosition = 45,
  Attention = 46,

  NonExhaustive = 255,
};

/// The enumerator's name, such as "Matmul".
std::string_view getName(PatternKind kind);

/// A buffer that a pattern reads or writes.
struct PatternOperand {
  /// Such as "left" or "output". Several operands may share one.
  std::string role;
  /// The entry's parameter; empty for a buffer of the program's own.
  std::string name;
  DataType type;
  /// Where the buffer is declared or allocated.
  Location location = {};

  bool operator==(const PatternOperand &) const = default;
};

/// How many trips one of a pattern's loops has.
struct PatternSize {
  /// Such as "rows". Several sizes may share one.
  std::string role;
  /// In the entry's names, such as "n - 2", with "?" for what has none.
  std::string expression;
  /// Set if the program fixes it.
  std::optional<int64_t> value = std::nullopt;

  bool operator==(const PatternSize &) const = default;
};

/// A choice within a kind, such as an epsilon or the rule for ties.
struct PatternParameter {
  std::string name;
  /// A word, a literal, or an expression in the entry's names.
  std::string value;

  bool operator==(const PatternParameter &) const = default;
};

/// An operation that was found in a program's parallel loops.
struct Pattern {
  PatternKind kind;
  /// The outermost of its first loops.
  Location location = {};
  std::vector<PatternOperand> operands = {};
  std::vector<PatternSize> sizes = {};
  std::vector<PatternParameter> parameters = {};

  /// Without the location: "Dot(left: x, right: y) [length: n]".
  std::string str() const;
};

} // namespace vyre

#endif // VYRE_PATTERN_H
