#include "dialects/Declarations.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

static constexpr llvm::StringLiteral gpuLegalName = "vyre.gpu_legal";
/// Holds [function, name, is selected].
static constexpr llvm::StringLiteral variantName = "vyre.variant";

bool vyre::isGpuLegal(FuncOp function) {
  return function->getDiscardableAttr(gpuLegalName) != nullptr;
}

void vyre::setGpuLegal(FuncOp function) {
  function->setDiscardableAttr(gpuLegalName,
                               UnitAttr::get(function.getContext()));
}

std::optional<VariantDeclaration> vyre::getVariant(FuncOp function) {
  auto fields =
      dyn_cast_if_present<ArrayAttr>(function->getDiscardableAttr(variantName));
  if (!fields || fields.size() != 3 || !isa<StringAttr>(fields[0]) ||
      !isa<StringAttr>(fields[1]) || !isa<BoolAttr>(fields[2]))
    return std::nullopt;
  return VariantDeclaration{cast<StringAttr>(fields[0]),
                            cast<StringAttr>(fields[1]),
                            cast<BoolAttr>(fields[2]).getValue()};
}

void vyre::setVariant(FuncOp function, const VariantDeclaration &variant) {
  function->setDiscardableAttr(
      variantName,
      getVariantAttribute(function.getContext(), variant).getValue());
}

NamedAttribute vyre::getGpuLegalAttribute(MLIRContext *context) {
  return {gpuLegalName, UnitAttr::get(context)};
}

NamedAttribute vyre::getVariantAttribute(MLIRContext *context,
                                         const VariantDeclaration &variant) {
  Builder builder(context);
  return {variantName,
          builder.getArrayAttr({builder.getStringAttr(variant.function),
                                builder.getStringAttr(variant.name),
                                builder.getBoolAttr(variant.isSelected)})};
}

bool vyre::isDeclaration(Operation *op, NamedAttribute attribute) {
  return isa<FuncOp>(op) && (attribute.getName() == gpuLegalName ||
                             attribute.getName() == variantName);
}

LogicalResult vyre::verifyDeclaration(Operation *op, NamedAttribute attribute) {
  if (attribute.getName() == gpuLegalName)
    return success();
  std::optional<VariantDeclaration> variant = getVariant(cast<FuncOp>(op));
  if (!variant)
    return op->emitOpError("has a malformed ") << attribute.getName();
  StringRef name = variant->name;
  if (name.empty() || name == defaultVariant || llvm::isDigit(name[0]) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return mlir::emitError(op->getLoc(), "the name '")
           << name
           << "' of a variant must hold only letters, digits and _, not start "
              "with a digit, and not be 'default'";
  return success();
}

static bool isFirstVariant(FuncOp function) {
  if (!getVariant(function))
    return false;
  for (Operation *op = function->getPrevNode(); op; op = op->getPrevNode())
    if (auto before = dyn_cast<FuncOp>(op); before && getVariant(before))
      return false;
  return true;
}

/// Unlike a `SymbolTable`, this takes a module that is not yet verified.
static llvm::StringMap<FuncOp> getFunctionsByName(Block &block) {
  llvm::StringMap<FuncOp> functions;
  for (FuncOp function : block.getOps<FuncOp>())
    if (StringAttr name = function.getSymNameAttr())
      functions.try_emplace(name.getValue(), function);
  return functions;
}

static bool haveOneSignature(FuncOp x, FuncOp y) {
  return x.getParametersAttr() == y.getParametersAttr() &&
         x.getSizeNamesAttr() == y.getSizeNamesAttr() &&
         x.getReturnTypesAttr() == y.getReturnTypesAttr() &&
         llvm::equal(x.getBody().getArgumentTypes(),
                     y.getBody().getArgumentTypes());
}

LogicalResult vyre::verifyVariants(FuncOp function) {
  if (!isFirstVariant(function))
    return success();
  Block &block = *function->getBlock();
  llvm::StringMap<FuncOp> functions = getFunctionsByName(block);
  std::map<std::pair<StringRef, StringRef>, FuncOp> named;
  llvm::StringMap<FuncOp> selected;
  for (FuncOp each : block.getOps<FuncOp>()) {
    std::optional<VariantDeclaration> variant = getVariant(each);
    if (!variant)
      continue;
    auto refuse = [&](StringRef reason, FuncOp other) -> LogicalResult {
      InFlightDiagnostic error = mlir::emitError(each.getLoc(), "variant '")
                                 << variant->name << "' of @"
                                 << variant->function << " " << reason;
      if (other)
        error.attachNote(other.getLoc()) << "declared here";
      return error;
    };
    FuncOp base = functions.lookup(variant->function);
    if (!base)
      return refuse("names no function of this program", nullptr);
    if (getVariant(base))
      return refuse("names a function that is a variant itself", base);
    if (base->getNumRegions() != 1 || each->getNumRegions() != 1)
      continue;
    if (!haveOneSignature(each, base))
      return refuse("must have that function's parameters and results, with "
                    "the same names",
                    base);
    if (auto [other, isNew] =
            named.try_emplace({variant->function, variant->name}, each);
        !isNew)
      return refuse("is declared twice", other->second);
    if (variant->isSelected)
      if (auto [other, isNew] = selected.try_emplace(variant->function, each);
          !isNew)
        return refuse("is selected, and so is another", other->second);
  }
  return success();
}

bool vyre::hasSelectedVariant(ModuleOp module) {
  return llvm::any_of(module.getOps<FuncOp>(), [](FuncOp function) {
    std::optional<VariantDeclaration> variant = getVariant(function);
    return variant && variant->isSelected;
  });
}

void vyre::applyVariants(ModuleOp module) {
  SymbolTableCollection symbols;
  for (FuncOp function : module.getOps<FuncOp>()) {
    std::optional<VariantDeclaration> variant = getVariant(function);
    function->removeDiscardableAttr(variantName);
    if (!variant || !variant->isSelected)
      continue;
    // A copy, since a call may also name the variant itself.
    Region body;
    IRMapping mapping;
    function.getBody().cloneInto(&body, mapping);
    auto base =
        symbols.getSymbolTable(module).lookup<FuncOp>(variant->function);
    base.getBody().takeBody(body);
    base->setLoc(function.getLoc());
  }
}

void vyre::resolveDeclarations(ModuleOp module) {
  applyVariants(module);
  for (FuncOp function : module.getOps<FuncOp>())
    function->removeDiscardableAttr(gpuLegalName);
}
