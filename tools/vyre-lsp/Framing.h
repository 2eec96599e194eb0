#ifndef VYRE_TOOLS_VYRE_LSP_FRAMING_H
#define VYRE_TOOLS_VYRE_LSP_FRAMING_H

#include <vyre/Error.h>

#include <cstdio>

namespace vyre {

/// Reads a message's headers, and returns its content; or nothing if the stream
/// ends first. A message beyond the limit of JSON is an error, and is skipped.
/// LLVM's reader would allocate whatever length the header claims.
Result<std::optional<std::string>> readFrame(std::FILE *stream);

std::string frame(const std::string &content);

} // namespace vyre

#endif // VYRE_TOOLS_VYRE_LSP_FRAMING_H
