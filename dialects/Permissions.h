// A program's permissions, which its module holds as `vyre.allow`.

#ifndef VYRE_DIALECTS_PERMISSIONS_H
#define VYRE_DIALECTS_PERMISSIONS_H

#include <vyre/Spec.h>

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

llvm::ArrayRef<Permission> getPermissions();
llvm::StringRef getName(Permission permission);
std::optional<Permission> parsePermission(llvm::StringRef name);

bool isAllowed(mlir::ModuleOp module, Permission permission);
void setAllowed(mlir::ModuleOp module, Permission permission, bool allowed);

mlir::LogicalResult verifyPermissionsAttribute(mlir::Operation *op,
                                               mlir::NamedAttribute attribute);

} // namespace vyre

#endif // VYRE_DIALECTS_PERMISSIONS_H
