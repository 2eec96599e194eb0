#ifndef VYRE_DIALECTS_ANALYSIS_DETERMINISM_H
#define VYRE_DIALECTS_ANALYSIS_DETERMINISM_H

#include "dialects/Ops.h"

namespace vyre {

/// Why a function may give different bytes on different backends, or nothing if
/// it is deterministic. Its calls must have been inlined. Atomics are told
/// apart by buffer, not by element, so the answer errs towards "may differ".
std::optional<Note> findNondeterminism(FuncOp function);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_DETERMINISM_H
