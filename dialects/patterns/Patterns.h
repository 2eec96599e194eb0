// Names what a function's parallel forms compute. docs/patterns.md defines the
// kinds.

#ifndef VYRE_DIALECTS_PATTERNS_PATTERNS_H
#define VYRE_DIALECTS_PATTERNS_PATTERNS_H

#include "dialects/Ops.h"

#include <vyre/Pattern.h>

namespace vyre {

/// The patterns of a function, in its order. It changes nothing and cannot
/// fail. Calls must have been inlined; scalar compositions such as `exp` must
/// not have been, or the kinds that hold them get plainer names.
std::vector<Pattern> findPatterns(FuncOp function);

} // namespace vyre

#endif // VYRE_DIALECTS_PATTERNS_PATTERNS_H
