#include <vyre/DataType.h>

#include <array>

using namespace vyre;

namespace {
enum class Kind : uint8_t { Other, Signed, Unsigned, Float };

struct Row {
  std::string_view name;
  unsigned bits;
  Kind kind;
};

// Indexed by the enumerator's value; row 0 answers for invalid values.
constexpr std::array<Row, 15> rows{{
    {"invalid", 0, Kind::Other},
    {"bool", 1, Kind::Other},
    {"i8", 8, Kind::Signed},
    {"u8", 8, Kind::Unsigned},
    {"i16", 16, Kind::Signed},
    {"u16", 16, Kind::Unsigned},
    {"i32", 32, Kind::Signed},
    {"u32", 32, Kind::Unsigned},
    {"i64", 64, Kind::Signed},
    {"u64", 64, Kind::Unsigned},
    {"f16", 16, Kind::Float},
    {"bf16", 16, Kind::Float},
    {"f32", 32, Kind::Float},
    {"f64", 64, Kind::Float},
    {"index", 64, Kind::Signed},
}};

constexpr auto allTypes = [] {
  std::array<DataType, rows.size() - 1> types{};
  for (size_t i = 0; i < types.size(); ++i)
    types[i] = static_cast<DataType>(i + 1);
  return types;
}();
} // namespace

static const Row &getRow(DataType type) {
  auto position = static_cast<size_t>(type);
  return rows[position < rows.size() ? position : 0];
}

std::span<const DataType> vyre::getDataTypes() { return allTypes; }

std::string_view vyre::getName(DataType type) { return getRow(type).name; }

std::optional<DataType> vyre::parseDataType(std::string_view name) {
  for (DataType type : allTypes)
    if (getName(type) == name)
      return type;
  return std::nullopt;
}

unsigned vyre::getByteSize(DataType type) {
  return (getRow(type).bits + 7) / 8;
}

unsigned vyre::getBitWidth(DataType type) { return getRow(type).bits; }

bool vyre::isFloat(DataType type) { return getRow(type).kind == Kind::Float; }

bool vyre::isInteger(DataType type) {
  return isSigned(type) || getRow(type).kind == Kind::Unsigned;
}

bool vyre::isSigned(DataType type) { return getRow(type).kind == Kind::Signed; }

bool vyre::isPassableAs(DataType given, DataType expected) {
  auto layout = [](DataType type) {
    return type == DataType::Index ? DataType::I64 : type;
  };
  return layout(given) == layout(expected);
}
