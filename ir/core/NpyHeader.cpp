#include "ir/core/NpyHeader.h"

#include "ir/core/Try.h"

#include <algorithm>
#include <charconv>

using namespace vyre;

/// NumPy's name for a type, less the byte order: "f4".
static std::string getTypeCode(DataType type) {
  char kind = isSigned(type) ? 'i' : 'u';
  if (type == DataType::Bool)
    kind = 'b';
  else if (type == DataType::BF16)
    kind = 'V';
  else if (isFloat(type))
    kind = 'f';
  return kind + std::to_string(getByteSize(type));
}

/// NumPy writes only type codes, but the format allows what `numpy.dtype`
/// takes. These are its letters and names whose size is the same on every
/// system.
static std::string_view resolveAlias(std::string_view name) {
  static constexpr std::string_view aliases[][3] = {
      {"b1", "?", "bool"},    {"i1", "b", "int8"},    {"u1", "B", "uint8"},
      {"i2", "h", "int16"},   {"u2", "H", "uint16"},  {"i4", "i", "int32"},
      {"u4", "I", "uint32"},  {"i8", "q", "int64"},   {"u8", "Q", "uint64"},
      {"f2", "e", "float16"}, {"f4", "f", "float32"}, {"f8", "d", "float64"}};
  for (const auto &[code, letter, word] : aliases)
    if (name == letter || name == word)
      return code;
  return name;
}

static Error refuse(std::string message) {
  return {ErrorCode::InvalidFile, std::move(message)};
}

static Error expected(const std::string &what) {
  return refuse("the .npy header is malformed: expected " + what);
}

/// Text from the file, made fit for a message.
static std::string quote(std::string_view text) {
  std::string quoted = "'";
  for (char c : text.substr(0, 32))
    quoted += c >= ' ' && c <= '~' ? c : '?';
  return quoted + "'";
}

namespace {
class Parser {
public:
  explicit Parser(std::string_view text) : rest(text) {}
  Result<NpyHeader> parse();

private:
  void skipSpace();
  bool accept(std::string_view token);
  Result<std::string_view> parseString();
  Status parseType();
  Status parseOrder();
  Status parseShape();

  std::string_view rest;
  NpyHeader header;
};
} // namespace

void Parser::skipSpace() {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n")));
}

bool Parser::accept(std::string_view token) {
  skipSpace();
  if (!rest.starts_with(token))
    return false;
  rest.remove_prefix(token.size());
  return true;
}

Result<std::string_view> Parser::parseString() {
  accept("u"); // Python 2's mark of a Unicode string.
  for (std::string_view mark : {"'", "\""}) {
    if (!accept(mark))
      continue;
    size_t end = rest.find(mark);
    if (end == std::string_view::npos)
      break;
    std::string_view text = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return text;
  }
  return expected("a string");
}

Status Parser::parseType() {
  if (accept("[") || accept("("))
    return refuse("the array is structured; save each field as its own array");
  VYRE_LET(descriptor, parseString());
  std::string_view code = descriptor;
  header.isBigEndian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0)
    code.remove_prefix(1);
  code = resolveAlias(code);
  if (code.starts_with('O') || code == "object")
    return refuse("the array holds pickled Python objects, not numbers");
  for (DataType type : getDataTypes()) {
    if (code == getTypeCode(type)) {
      header.type = type;
      return {};
    }
  }
  return refuse("vyre has no type for elements of " + quote(descriptor));
}

Status Parser::parseOrder() {
  header.isFortranOrder = accept("True");
  if (!header.isFortranOrder && !accept("False"))
    return expected("True or False");
  return {};
}

Status Parser::parseShape() {
  if (!accept("("))
    return expected("a tuple of sizes");
  header.shape.clear();
  for (bool more = true; !accept(")"); more = accept(",")) {
    int64_t size = 0;
    auto [end, failure] =
        std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (!more)
      return expected("',' or ')'");
    if (failure != std::errc() || size < 0)
      return expected("a size from 0 to 2^63 - 1");
    rest.remove_prefix(end - rest.data());
    accept("L"); // Python 2's mark of a long integer.
    header.shape.push_back(size);
  }
  return {};
}

Result<NpyHeader> Parser::parse() {
  struct Field {
    std::string_view key;
    Status (Parser::*parse)();
    bool seen = false;
  };
  Field fields[] = {{"descr", &Parser::parseType},
                    {"fortran_order", &Parser::parseOrder},
                    {"shape", &Parser::parseShape}};
  if (!accept("{"))
    return expected("'{'");
  for (bool more = true; !accept("}"); more = accept(",")) {
    if (!more)
      return expected("',' or '}'");
    VYRE_LET(key, parseString());
    Field *field = std::ranges::find(fields, key, &Field::key);
    if (field == std::end(fields))
      return refuse("the .npy header has the unknown key " + quote(key));
    if (!accept(":"))
      return expected("':'");
    VYRE_TRY((this->*field->parse)());
    field->seen = true;
  }
  for (const Field &field : fields)
    if (!field.seen)
      return expected("the key " + quote(field.key));
  skipSpace();
  if (!rest.empty())
    return expected("nothing after '}'");
  return header;
}

Result<NpyHeader> NpyHeader::parse(std::string_view text) {
  return Parser(text).parse();
}

std::string NpyHeader::str() const {
  std::string text = "{'descr': '";
  if (getByteSize(type) == 1)
    text += '|';
  else
    text += isBigEndian ? '>' : '<';
  text += getTypeCode(type) + "', 'fortran_order': ";
  text += isFortranOrder ? "True" : "False";
  text += ", 'shape': (";
  for (size_t axis = 0; axis < shape.size(); ++axis)
    text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
  return text + (shape.size() == 1 ? ",), }" : "), }");
}
