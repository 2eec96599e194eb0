#include "conform/cases/Notation.h"

#include "dialects/Literal.h"
#include "dialects/SourceLibrary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

Words conform::splitWords(StringRef line) {
  Words words;
  llvm::SplitString(line, words);
  return words;
}

static bool isIn(DataType type, StringRef set) {
  return llvm::StringSwitch<bool>(set)
      .Case("all", true)
      .Case("numbers", type != DataType::Bool)
      .Case("integers", isInteger(type))
      .Case("signed", isSigned(type))
      .Case("floats", isFloat(type))
      .Case("atomic", lookupOp(Opcode::AtomicAdd)->supports(type))
      .Default(parseDataType(set) == type);
}

Result<std::vector<DataType>>
conform::parseTypes(llvm::ArrayRef<StringRef> words) {
  std::vector<DataType> types;
  for (StringRef word : words) {
    size_t before = types.size();
    llvm::copy_if(getDataTypes(), std::back_inserter(types),
                  [&](DataType type) { return isIn(type, word); });
    if (types.size() == before)
      return makeNotationError("'" + word + "' is no type or set of types");
  }
  return types;
}

std::string conform::replaceAll(StringRef text, StringRef from, StringRef to) {
  Words pieces;
  text.split(pieces, from);
  return llvm::join(pieces, to);
}

std::string conform::substituteType(StringRef text, DataType type) {
  return replaceAll(replaceAll(text, "!T", getName(type)), "!U",
                    getName(getUnsignedType(type)));
}

Result<uint64_t> conform::parseValue(StringRef text, DataType type) {
  unsigned width = getBitWidth(type);
  if (isFloat(type) && text == "payload")
    return getCanonicalNan(type) + 1;
  if (isFloat(type) && text == "signalling")
    return *parseLiteral("inf", type) + 1;
  if (isInteger(type) && text == "width+1")
    return uint64_t{width} + 1;
  uint64_t lowest = isSigned(type) ? uint64_t{1} << (width - 1) : 0;
  if (isInteger(type) && text == "min")
    return lowest;
  if (isInteger(type) && text == "max")
    return lowest ^ llvm::maxUIntN(width);
  return parseLiteral(text, type);
}

std::optional<std::pair<int64_t, int64_t>> conform::parseRange(StringRef text) {
  auto [first, last] = text.split("..");
  std::pair<int64_t, int64_t> range;
  if (first.getAsInteger(10, range.first) ||
      last.getAsInteger(10, range.second))
    return std::nullopt;
  return range;
}

Error conform::makeNotationError(const llvm::Twine &message) {
  return {ErrorCode::InvalidFile, message.str()};
}

Status conform::locate(const Status &status, StringRef file, size_t line) {
  if (status)
    return {};
  Error error = status.error();
  error.location = {file.str(), static_cast<unsigned>(line)};
  return error;
}
