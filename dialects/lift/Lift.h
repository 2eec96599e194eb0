// Finds the parallel forms in sequential loops; docs/lifting.md says which.

#ifndef VYRE_DIALECTS_LIFT_LIFT_H
#define VYRE_DIALECTS_LIFT_LIFT_H

#include "dialects/Ops.h"

#include <vyre/Refusal.h>

namespace vyre {

/// Lifts the loops of each function that makes no call and has no caller. The
/// bytes stay the same.
mlir::LogicalResult liftLoops(mlir::ModuleOp module);

/// Lifts as if every run-time test would pass, so the module is fit to be read
/// and not to be run. Returns why each loop that is left stays serial, in order
/// of place. `wasReassociated` says whether that permission has been applied.
std::vector<Refusal> liftAndExplain(mlir::ModuleOp module,
                                    bool wasReassociated);

} // namespace vyre

#endif // VYRE_DIALECTS_LIFT_LIFT_H
