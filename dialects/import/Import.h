// Upstream MLIR as a vyre program. spec/import.md gives the mapping.

#ifndef VYRE_DIALECTS_IMPORT_IMPORT_H
#define VYRE_DIALECTS_IMPORT_IMPORT_H

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// Adds the dialects that can be imported. A context loads each only once it
/// meets one of its ops.
void addUpstreamDialects(mlir::DialectRegistry &registry);

/// Whether a module has a `func.func`, and no op of vyre.
bool isUpstream(mlir::ModuleOp module);

/// What the source calls an argument of a function, or nothing.
using ArgumentNamer = llvm::function_ref<llvm::StringRef(mlir::BlockArgument)>;

/// Replaces the contents of an upstream module by vyre's functions, which the
/// caller must still verify. The module need not have been verified. On failure
/// it has emitted a coded error, and the module is as it was.
mlir::LogicalResult importModule(mlir::ModuleOp module,
                                 ArgumentNamer getName = nullptr);

} // namespace vyre

#endif // VYRE_DIALECTS_IMPORT_IMPORT_H
