#ifndef VYRE_BACKENDS_CAPABILITIES_H
#define VYRE_BACKENDS_CAPABILITIES_H

#include "backends/Target.h"

#include <vyre/Backend.h>

namespace vyre {

bool isSupported(const OpQuery &query, const Target &target);

/// The first op of a module, as the user wrote it, that the target lacks.
std::optional<std::pair<mlir::Operation *, OpQuery>>
findUnsupportedOp(mlir::ModuleOp module, const Target &target);

/// Fails on that op with `UnsupportedByBackend`.
mlir::LogicalResult checkCapabilities(mlir::ModuleOp module,
                                      const Target &target);

} // namespace vyre

#endif // VYRE_BACKENDS_CAPABILITIES_H
