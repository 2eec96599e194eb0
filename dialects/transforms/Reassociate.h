#ifndef VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H
#define VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H

#include "dialects/Ops.h"

namespace vyre {

/// Turns each float accumulation loop into a `reduce halving`, exactly as
/// `spec/permissions.md` says.
void reassociate(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H
