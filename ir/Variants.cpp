#include <vyre/Variants.h>

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "ir/Json.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
namespace json = llvm::json;

Result<VariantChoices> vyre::parseVariantChoices(std::string_view text,
                                                 std::string_view name) {
  auto refuse = [&](llvm::Error reason) {
    return Error{ErrorCode::InvalidFile,
                 "cannot read the choice of variants: " +
                     llvm::toString(std::move(reason)),
                 {std::string(name)},
                 {{R"(write {"variants": {"FUNCTION": "VARIANT"}})"}}};
  };
  VYRE_LET(value, parseJsonValue(text, name));
  VYRE_TRY(checkVersion(value, profileFormat, name));
  VariantChoices choices;
  json::Path::Root root;
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("variants", choices))
    return refuse(root.getError());
  return choices;
}

/// The variants of each function that has any.
static std::map<llvm::StringRef, std::map<llvm::StringRef, FuncOp>>
listVariants(mlir::ModuleOp module) {
  std::map<llvm::StringRef, std::map<llvm::StringRef, FuncOp>> functions;
  for (FuncOp function : module.getOps<FuncOp>())
    if (std::optional<VariantDeclaration> variant = getVariant(function))
      functions[variant->function][variant->name] = function;
  return functions;
}

Result<Program> vyre::selectVariants(const Program &program,
                                     const VariantChoices &choices) {
  if (choices.empty())
    return program;
  OwnedModule copy = copyModule(program);
  auto functions = listVariants(*copy.module);
  for (const auto &[function, choice] : choices) {
    auto found = functions.find(function);
    if (found == functions.end())
      return Error{
          ErrorCode::InvalidArgument,
          "there is no function '" + function + "' that has variants",
          toLocation(copy.module->getLoc()),
          {{functions.empty()
                ? "the program has none"
                : "choose from: " +
                      llvm::join(llvm::make_first_range(functions), ", ")}}};
    const auto &variants = found->second;
    if (choice != defaultVariant && !variants.contains(choice))
      return Error{
          ErrorCode::InvalidArgument,
          llvm::formatv("'{0}' has no variant '{1}'", function, choice),
          toLocation(copy.module->lookupSymbol(function)->getLoc()),
          {{"choose from: default, " +
            llvm::join(llvm::make_first_range(variants), ", ")}}};
    for (auto [name, variant] : variants)
      setVariant(variant, {function, name, name == choice});
  }
  return createProgram(*copy.module);
}

VariantChoices vyre::getVariantChoices(const Program &program) {
  OwnedModule copy = copyModule(program);
  VariantChoices choices;
  for (FuncOp function : copy.module->getOps<FuncOp>())
    if (std::optional<VariantDeclaration> variant = getVariant(function)) {
      std::string &choice =
          choices.try_emplace(variant->function.str(), defaultVariant.str())
              .first->second;
      if (variant->isSelected)
        choice = variant->name;
    }
  return choices;
}
