// Guards against malformed upstream text that crashes MLIR 22. Each looks at
// `text` from `start` on, which must be within the limits of ir/Screen.h.

#ifndef VYRE_IR_SCREENFAULTS_H
#define VYRE_IR_SCREENFAULTS_H

#include <vyre/Error.h>

namespace vyre {

/// Refuses what MLIR's hand-written parsers read without checking.
Status screenParserFaults(std::string_view text, std::string_view name,
                          size_t start = 0);

/// For tools in which MLIR verifies the text before the importer sees it. This
/// parses the text, and leaves any syntax error for the tool to report.
Status screenVerifierFaults(std::string_view text, std::string_view name,
                            size_t start);

} // namespace vyre

#endif // VYRE_IR_SCREENFAULTS_H
