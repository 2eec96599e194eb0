// What a .vyb file holds for an op beyond its operands, result types and
// regions. This is the table "Fields" of spec/vyb.md, and the only place where
// the format meets the names of MLIR attributes.

#ifndef VYRE_IR_FORMAT_LAYOUT_H
#define VYRE_IR_FORMAT_LAYOUT_H

#include "dialects/Registry.h"

namespace vyre::vyb {

enum class FieldKind : uint8_t {
  Number32,
  Number64,
  Numbers,
  String,
  Strings,
  Callee,
  Order,
  Types,
  Parameters,
};

struct Field {
  FieldKind kind;
  llvm::StringRef attribute;
};

struct Layout {
  /// How many lists the operands are written as.
  unsigned operandLists = 1;
  std::vector<Field> fields = {};
};

const Layout &getLayout(const OpInfo &info);

/// Holds the length of each list, in an op that has several.
inline constexpr llvm::StringLiteral listSizesAttribute = "operandSegmentSizes";

/// Added to the code of a buffer's element type.
inline constexpr uint64_t bufferFlag = 64;

/// How a parameter declares the size of one axis.
enum class SizeKind : uint8_t { Any = 0, Fixed = 1, Named = 2 };

enum class DeclarationKind : uint8_t {
  GpuLegal = 1,
  Variant = 2,
  SelectedVariant = 3,
};

} // namespace vyre::vyb

#endif // VYRE_IR_FORMAT_LAYOUT_H
