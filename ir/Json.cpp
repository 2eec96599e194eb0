#include "ir/Json.h"

#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/Support/Regex.h"

using namespace vyre;
using llvm::StringRef;

/// The length of the string or comment with which `rest` starts, or else 1. A
/// comment that never ends is left to the parser.
static size_t measureToken(StringRef rest) {
  if (rest.starts_with("//"))
    return std::min(rest.find_first_of("\r\n"), rest.size());
  if (rest.starts_with("/*")) {
    size_t end = rest.find("*/", 2);
    return end == StringRef::npos ? 0 : end + 2;
  }
  if (rest[0] != '"')
    return 1;
  size_t end = 1;
  while (end < rest.size() && rest[end] != '"')
    end += rest[end] == '\\' ? 2 : 1;
  return std::min(end + 1, rest.size());
}

/// Checks the depth, and blanks the comments so that all else keeps its place.
static Result<std::string> screen(StringRef text, std::string_view name) {
  std::string plain = text.str();
  unsigned depth = 0;
  for (size_t next = 0; next < text.size();) {
    size_t length = measureToken(text.substr(next));
    char first = text[next];
    if (length == 0)
      break;
    if (first == '/' && length > 1)
      std::ranges::replace_if(
          std::span(plain).subspan(next, length),
          [](char c) { return c != '\n'; }, ' ');
    else if ((first == ']' || first == '}') && depth > 0)
      --depth;
    else if ((first == '[' || first == '{') && ++depth > maxJsonDepth)
      return Error{
          ErrorCode::LimitExceeded,
          "the JSON nests more than " + std::to_string(maxJsonDepth) + " deep",
          {std::string(name),
           static_cast<unsigned>(text.take_front(next).count('\n')) + 1}};
    next += length;
  }
  return plain;
}

Result<llvm::json::Value> vyre::parseJsonValue(std::string_view text,
                                               std::string_view name) {
  VYRE_TRY(checkFileSize(text.size(), maxJsonBytes, name));
  StringRef source = skipByteOrderMark(text);
  Error error{
      ErrorCode::InvalidFile, "this is not JSON: ", {std::string(name)}};
  if (source.trim().empty() || source.contains('\0')) {
    error.message += source.contains('\0')
                         ? "it is binary, or is text in an encoding other "
                           "than UTF-8"
                         : "it is empty";
    return error;
  }
  VYRE_LET(plain, screen(source, name));
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(plain);
  if (value)
    return std::move(*value);

  // LLVM gives the place only as part of its message.
  std::string reason = llvm::toString(value.takeError());
  llvm::SmallVector<StringRef> parts;
  if (llvm::Regex("^\\[([0-9]+):([0-9]+), byte=[0-9]+\\]: (.*)")
          .match(reason, &parts)) {
    parts[1].getAsInteger(10, error.location.line);
    parts[2].getAsInteger(10, error.location.column);
    reason = parts[3].str();
  }
  error.message += reason;
  return error;
}
