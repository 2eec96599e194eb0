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
/// C++. Fails with `LimitExceeded` or `InvalidFile`, located in `name`.
Result<llvm::json::Value> parseJsonValue(std::string_view text,
                                         std::string_view name);

} // namespace vyre

#endif // VYRE_IR_JSON_H
