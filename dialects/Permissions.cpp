#include "dialects/Permissions.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

static constexpr llvm::StringLiteral attributeName = "vyre.allow";

static constexpr Permission permissions[] = {
    Permission::Reassociate, Permission::Contract, Permission::Flush};
static constexpr llvm::StringLiteral names[] = {"reassociate", "contract",
                                                "flush"};

ArrayRef<Permission> vyre::getPermissions() { return permissions; }

StringRef vyre::getName(Permission permission) {
  for (auto [known, name] : llvm::zip_equal(permissions, names))
    if (known == permission)
      return name;
  return "invalid";
}

std::optional<Permission> vyre::parsePermission(StringRef name) {
  for (Permission permission : permissions)
    if (getName(permission) == name)
      return permission;
  return std::nullopt;
}

bool vyre::isAllowed(ModuleOp module, Permission permission) {
  auto list = module->getAttrOfType<ArrayAttr>(attributeName);
  return list && llvm::is_contained(list.getAsValueRange<StringAttr>(),
                                    getName(permission));
}

void vyre::setAllowed(ModuleOp module, Permission permission, bool allowed) {
  SmallVector<StringRef> list;
  for (Permission each : permissions)
    if (each == permission ? allowed : isAllowed(module, each))
      list.push_back(getName(each));
  if (list.empty())
    module->removeAttr(attributeName);
  else
    module->setAttr(attributeName, Builder(module).getStrArrayAttr(list));
}

LogicalResult vyre::verifyPermissionsAttribute(Operation *op,
                                               NamedAttribute attribute) {
  if (attribute.getName() != attributeName || !isa<ModuleOp>(op))
    return op->emitOpError("cannot have the attribute ") << attribute.getName();
  auto list = dyn_cast<ArrayAttr>(attribute.getValue());
  if (!list || !llvm::all_of(list, [](Attribute item) {
        auto name = dyn_cast<StringAttr>(item);
        return name && parsePermission(name);
      }))
    return op->emitError() << attributeName << " is " << attribute.getValue()
                           << ", but must list permissions from: "
                           << llvm::join(ArrayRef(names), ", ");
  return success();
}
