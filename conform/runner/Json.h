#ifndef VYRE_CONFORM_RUNNER_JSON_H
#define VYRE_CONFORM_RUNNER_JSON_H

#include <vyre/Error.h>

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace vyre::conform {

namespace json = llvm::json;

/// A driver's messages may hold any bytes, and JSON holds UTF-8 alone.
inline json::Value toJsonText(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

/// One line, with the keys in order.
inline std::string formatJson(const json::Value &value) {
  return llvm::formatv("{0}", value);
}

/// Reads a `T` by its `fromJSON`. Fails with `InvalidFile`.
template <typename T>
Result<T> parseJson(llvm::StringRef text) {
  // The parser recurses without a limit.
  constexpr int maxDepth = 64;
  int depth = 0;
  bool isQuoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    i += c == '\\';
    isQuoted ^= c == '"';
    if (!isQuoted)
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    if (depth > maxDepth)
      return Error{ErrorCode::InvalidFile, "the JSON is nested too deeply"};
  }
  llvm::Expected<T> value = json::parse<T>(text);
  if (!value)
    return Error{ErrorCode::InvalidFile, toString(value.takeError())};
  return std::move(*value);
}

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_JSON_H
