#include "ir/Json.h"

/// The parser recurses, so it is given nothing far deeper than any file that
/// vyre reads.
static bool isShallow(std::string_view text) {
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= 64; ++i) {
    if (text[i] == '"')
      inString = !inString;
    else if (inString)
      i += text[i] == '\\';
    else
      depth += (text[i] == '[' || text[i] == '{') -
               (depth > 0 && (text[i] == ']' || text[i] == '}'));
  }
  return depth <= 64;
}

llvm::Expected<llvm::json::Value> vyre::parseJson(std::string_view text) {
  if (!isShallow(text))
    return llvm::createStringError("it nests too deeply");
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (value)
    return value;
  return llvm::createStringError("it is not JSON: " +
                                 llvm::toString(value.takeError()));
}
