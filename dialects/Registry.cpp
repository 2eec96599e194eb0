#include "dialects/Registry.h"

using namespace vyre;

bool OpInfo::supports(DataType type) const {
  return llvm::is_contained(types, type);
}

bool OpInfo::hasLaw(AlgebraicLaw law, DataType type) const {
  return llvm::any_of(laws, [&](const LawInfo &info) {
    return info.kind == law && llvm::is_contained(info.types, type);
  });
}

bool OpInfo::isScalar() const {
  return hasSignature && !hasWidth &&
         llvm::none_of(
             llvm::concat<const SlotInfo>(inputs, outputs),
             [](const SlotInfo &slot) { return slot.rank.has_value(); });
}

bool OpInfo::isConversion() const {
  return llvm::any_of(outputs, [](const SlotInfo &slot) {
    return slot.variable == TypeVariable::U;
  });
}

llvm::ArrayRef<OpInfo> vyre::getRegistry() {
  static const OpInfo registry[] = {
#include "dialects/Registry.inc"
  };
  return registry;
}

const OpInfo *vyre::lookupOp(Opcode opcode) {
  llvm::ArrayRef<OpInfo> registry = getRegistry();
  const OpInfo *found = llvm::partition_point(
      registry, [&](const OpInfo &info) { return info.opcode < opcode; });
  return found != registry.end() && found->opcode == opcode ? found : nullptr;
}

const OpInfo *vyre::lookupOp(llvm::StringRef name) {
  static const auto byName = [] {
    llvm::StringMap<const OpInfo *> map;
    for (const OpInfo &info : getRegistry())
      map[info.name] = &info;
    return map;
  }();
  return byName.lookup(name);
}

const OpInfo *vyre::lookupOp(mlir::Operation *op) {
  llvm::StringRef name = op ? op->getName().getStringRef() : "";
  return name.consume_front("vyre.") ? lookupOp(name) : nullptr;
}

Opcode vyre::getOpcode(mlir::Operation *op) {
  const OpInfo *info = lookupOp(op);
  return info ? info->opcode : Opcode::None;
}
