#include "ir/Json.h"

#include "ir/DefaultLocale.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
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

/// The place of the character that follows `before`.
static Location locate(StringRef before, std::string_view name) {
  size_t lineStart = before.rfind('\n') + 1;
  return {std::string(name), static_cast<unsigned>(before.count('\n')) + 1,
          static_cast<unsigned>(before.size() - lineStart) + 1};
}

/// LLVM's parser keeps the last value of a key that is repeated. `text` is
/// valid JSON, without comments.
static Status checkKeys(StringRef text, std::string_view name) {
  std::vector<llvm::StringSet<>> objects;
  for (StringRef rest = text; !rest.empty();) {
    StringRef token = rest.take_front(measureToken(rest));
    rest = rest.drop_front(token.size());
    if (token == "{") {
      objects.emplace_back();
    } else if (token == "}") {
      objects.pop_back();
    } else if (token[0] == '"' && rest.ltrim().starts_with(":")) {
      // Escapes give one key several spellings.
      auto key = llvm::cantFail(llvm::json::parse<std::string>(token));
      if (!objects.back().insert(key).second)
        return Error{ErrorCode::InvalidFile,
                     "the key " + token.str() + " occurs twice in one object",
                     locate(text.drop_back(token.size() + rest.size()), name)};
    }
  }
  return {};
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
  DefaultLocale locale;
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(plain);
  if (value) {
    VYRE_TRY(checkKeys(plain, name));
    return std::move(*value);
  }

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

Status vyre::checkVersion(const llvm::json::Value &file,
                          const JsonFormat &format, std::string_view name) {
  const llvm::json::Object *fields = file.getAsObject();
  if (!fields || !fields->get(format.key))
    return {};
  int64_t version = fields->getInteger(format.key).value_or(0);
  if (version < 1)
    return Error{ErrorCode::InvalidFile,
                 llvm::formatv("\"{0}\" must be a version, an integer from 1",
                               format.key),
                 {std::string(name)}};
  if (version > format.version)
    return Error{
        ErrorCode::NewerSpec,
        llvm::formatv(
            "this {0} has format {1}, but this release of vyre reads up to {2}",
            format.noun, version, format.version),
        {std::string(name)}};
  return {};
}
