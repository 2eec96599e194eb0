#ifndef VYRE_CONFORM_RUNNER_JSON_H
#define VYRE_CONFORM_RUNNER_JSON_H

#include "ir/Json.h"
#include "ir/core/Try.h"

#include "llvm/Support/FormatVariadic.h"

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

/// Reads a `T`, which errors call `noun`, by its `fromJSON`.
template <typename T>
Result<T> readJson(const json::Value &value, const char *noun,
                   std::string_view name) {
  json::Path::Root root(noun);
  if (T read; fromJSON(value, read, root))
    return read;
  return Error{ErrorCode::InvalidFile,
               llvm::formatv("not a {0}: {1}", noun, toString(root.getError())),
               {std::string(name)}};
}

/// The same from text. Fails as `parseJsonValue` does.
template <typename T>
Result<T> parseJson(std::string_view text, const char *noun = "message",
                    std::string_view name = {}) {
  VYRE_LET(value, parseJsonValue(text, name));
  return readJson<T>(value, noun, name);
}

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_JSON_H
