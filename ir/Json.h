#ifndef VYRE_IR_JSON_H
#define VYRE_IR_JSON_H

#include <vyre/Error.h>

#include "llvm/Support/JSON.h"

namespace vyre {

/// A certificate has under 1 MiB, and a parsed value can take forty times the
/// room of its text.
inline constexpr uint64_t maxJsonBytes = 16 << 20;
/// The parser recurses.
inline constexpr unsigned maxJsonDepth = 64;

/// Reads JSON in UTF-8, which may have a byte-order mark and the comments of
/// C++, but no key twice in one object. Fails with `LimitExceeded` or
/// `InvalidFile`, located in `name`.
Result<llvm::json::Value> parseJsonValue(std::string_view text,
                                         std::string_view name);

/// A kind of file that gives its version under `key`.
struct JsonFormat {
  const char *noun;
  llvm::StringLiteral key;
  int64_t version;
};

/// It is here because a profile is also read as a choice of variants.
inline constexpr JsonFormat profileFormat{"profile", "vyre_profile", 1};

/// Fails with `NewerSpec` if `file` gives a later version than the format's,
/// and with `InvalidFile` if it gives one that never was. It need not give any.
Status checkVersion(const llvm::json::Value &file, const JsonFormat &format,
                    std::string_view name);

} // namespace vyre

#endif // VYRE_IR_JSON_H
