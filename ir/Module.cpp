#include "ir/Module.h"

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Passes.h"
#include "ir/Structure.h"
#include "ir/core/Try.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

/// MLIR's bytecode is how a module passes between contexts. It never leaves the
/// process, since it depends on LLVM's version.
struct Program::Storage {
  std::string bytecode;
};

namespace vyre {
struct ProgramAccess {
  static Program create(std::string bytecode) {
    return Program(std::make_shared<Program::Storage>(
        Program::Storage{std::move(bytecode)}));
  }
  static StringRef getBytecode(const Program &program) {
    return program.storage->bytecode;
  }
};
} // namespace vyre

OwnedModule::OwnedModule()
    : context(std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED)) {
  context->loadDialect<VyreDialect>();
  context->printOpOnDiagnostic(false);
}

Result<Program> vyre::createProgram(ModuleOp module) {
  DiagnosticCollector diagnostics(module.getContext());
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (failed(verifyStructure(module)) || failed(verify(module)) ||
      failed(writeBytecodeToFile(module, stream)))
    return diagnostics.takeError(ErrorCode::InvalidProgram);
  if (hasSelectedVariant(module)) {
    OwningOpRef<ModuleOp> applied = module.clone();
    applyVariants(*applied);
    if (failed(verifyStructure(*applied)) || failed(verify(*applied))) {
      vyre::Error error = diagnostics.takeError(ErrorCode::InvalidProgram);
      error.notes.push_back({"this is so with the selected variants in place "
                             "of their functions"});
      return error;
    }
  }
  return ProgramAccess::create(std::move(bytecode));
}

std::string_view vyre::getContents(const Program &program) {
  return ProgramAccess::getBytecode(program);
}

OwnedModule vyre::copyModule(const Program &program) {
  OwnedModule copy;
  copy.module = parseSourceString<ModuleOp>(
      ProgramAccess::getBytecode(program),
      ParserConfig(copy.context.get(), /*verifyAfterParse=*/false));
  return copy;
}

static Result<FuncOp> findEntry(ModuleOp module, StringRef name) {
  if (auto named = module.lookupSymbol<FuncOp>(name.empty() ? "main" : name))
    return named;
  llvm::DenseSet<StringRef> called;
  module.walk([&](CallOp call) { called.insert(call.getCallee()); });
  SmallVector<StringRef> candidates;
  for (FuncOp function : module.getOps<FuncOp>())
    if (!name.empty() ||
        (!called.contains(function.getSymName()) && !getVariant(function)))
      candidates.push_back(function.getSymName());
  if (name.empty() && candidates.size() == 1)
    return module.lookupSymbol<FuncOp>(candidates[0]);

  vyre::Location place = toLocation(module.getLoc());
  if (candidates.empty())
    return vyre::Error{ErrorCode::InvalidProgram, "the program has no function",
                       place};
  return vyre::Error{ErrorCode::InvalidArgument,
                     name.empty() ? "the program has several entries; name one"
                                  : "there is no function '" + name.str() + "'",
                     place,
                     {{"choose from: " + llvm::join(candidates, ", ")}}};
}

Signature vyre::getSignature(FuncOp function) {
  Signature signature{.name = function.getSymName().str(),
                      .location = toLocation(function.getLoc())};
  for (BlockArgument value : function.getParameterValues()) {
    ParameterAttr declared = function.getParameter(value.getArgNumber());
    Parameter parameter{.name = declared.getParameterName().str(),
                        .type = getDataType(value),
                        .isBuffer = isa<BufferType>(value.getType()),
                        .access = declared.getAccess(),
                        .strided = declared.getStrided(),
                        .location = toLocation(value.getLoc()),
                        .signless = declared.getSignless()};
    for (int64_t size : declared.getShape()) {
      Dimension &dimension = parameter.shape.emplace_back();
      if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size))
        dimension.name =
            cast<StringAttr>(function.getSizeNames()[*named]).str();
      else if (size != ParameterAttr::anySize)
        dimension.size = size;
    }
    signature.parameters.push_back(std::move(parameter));
  }
  for (Type type : function.getReturnTypeList()) {
    auto buffer = dyn_cast<BufferType>(type);
    signature.results.push_back(
        {getDataType(type), buffer != nullptr, buffer ? buffer.getRank() : 0});
  }
  return signature;
}

Result<Entry> vyre::copyEntry(const Program &program, std::string_view name) {
  OwnedModule copy = copyModule(program);
  VYRE_LET(function, findEntry(*copy.module, name));
  resolveDeclarations(*copy.module);
  llvm::SetVector<FuncOp> reached = getReachableFunctions(function);
  for (FuncOp other : llvm::make_early_inc_range(copy.module->getOps<FuncOp>()))
    if (!reached.contains(other))
      other.erase();
  return Entry{std::move(copy), function, getSignature(function)};
}

Result<Entry> vyre::prepareEntry(const Program &program,
                                 std::string_view name) {
  VYRE_LET(entry, copyEntry(program, name));
  DiagnosticCollector diagnostics(entry.context.get());
  if (failed(applyPermissions(*entry.module)))
    return diagnostics.takeError(ErrorCode::Internal);
  return std::move(entry);
}
