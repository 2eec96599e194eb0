#ifndef VYRE_TOOLS_VYRE_COMPILE_HEADER_H
#define VYRE_TOOLS_VYRE_COMPILE_HEADER_H

#include <vyre/Signature.h>

namespace vyre {

/// A header for C99 and C++ with a typed function `<entry>_run` for each entry
/// of an artefact. `stem` names its guard, and an entry called "main".
std::string writeHeader(std::span<const Signature> entries,
                        std::string_view stem);

} // namespace vyre

#endif // VYRE_TOOLS_VYRE_COMPILE_HEADER_H
