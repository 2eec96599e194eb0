#ifndef VYRE_TOOLS_VYRE_CONFORM_FUZZCOMMAND_H
#define VYRE_TOOLS_VYRE_CONFORM_FUZZCOMMAND_H

#include "conform/fuzz/Fuzz.h"

namespace vyre::conform {

/// Prints each failure and a summary, and fails with `ResultMismatch` if any
/// program did.
Status fuzzCommand(const RunOptions &workers, FuzzOptions options);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_FUZZCOMMAND_H
