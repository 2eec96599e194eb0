#ifndef VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H
#define VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H

#include "dialects/Ops.h"

namespace vyre {

/// Gives each float sum the order that `spec/permissions.md` says.
void reassociate(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_REASSOCIATE_H
