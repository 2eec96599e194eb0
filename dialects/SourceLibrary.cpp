#include "dialects/SourceLibrary.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace vyre;

SourceLibrary SourceLibrary::getCompositions(MLIRContext *context) {
  static const File compositions[] = {
#include "dialects/CompositionSources.inc"
  };
  return {context, compositions};
}

DataType vyre::getUnsignedType(DataType type) {
  static constexpr DataType bySize[] = {DataType::U8, DataType::U16,
                                        DataType::U32, DataType::U64};
  return bySize[llvm::Log2_32(getByteSize(type))];
}

static bool isNarrowFloat(DataType type) {
  return type == DataType::F16 || type == DataType::BF16;
}

/// The first of `name` with each of the suffixes that the module defines.
static FuncOp findOverload(ModuleOp module, StringRef name,
                           ArrayRef<StringRef> suffixes) {
  for (StringRef suffix : suffixes)
    if (auto function = module.lookupSymbol<FuncOp>(
            (name + (suffix.empty() ? "" : ".") + suffix).str()))
      return function;
  return nullptr;
}

static void resolveCalls(ModuleOp module, DataType arithmetic) {
  if (!isFloat(arithmetic))
    for (FuncOp each : llvm::make_early_inc_range(module.getOps<FuncOp>()))
      if (each.getSymName().ends_with(".float"))
        each.erase();
  module.walk([&](CallOp call) {
    if (FuncOp callee =
            findOverload(module, call.getCallee(),
                         {"", getName(arithmetic), "float", "integer"}))
      call.setCallee(callee.getSymName());
  });
}

/// The text of a file, and then that of each file that it reaches by includes.
static std::string gatherText(ArrayRef<SourceLibrary::File> files,
                              const SourceLibrary::File &root) {
  llvm::SetVector<const SourceLibrary::File *> reached;
  reached.insert(&root);
  std::string text;
  for (size_t next = 0; next < reached.size(); ++next) {
    StringRef own = reached[next]->text;
    text += own;
    for (const SourceLibrary::File &file : files)
      if (own.contains(("\n// include " + file.name + "\n").str()))
        reached.insert(&file);
  }
  return text;
}

static OwningOpRef<ModuleOp> instantiate(MLIRContext *context,
                                         ArrayRef<SourceLibrary::File> files,
                                         const SourceLibrary::File &file,
                                         DataType type) {
  DataType arithmetic = isNarrowFloat(type) ? DataType::F32 : type;
  DataType word = getUnsignedType(arithmetic);
  // The aliases share the file's first line, so that line numbers hold.
  std::string text;
  llvm::raw_string_ostream(text)
      << "!T = " << getScalarType(context, type)
      << " !U = " << getScalarType(context, getUnsignedType(type))
      << " !A = " << getScalarType(context, arithmetic)
      << " !W = " << getScalarType(context, word) << " "
      << gatherText(files, file);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(
      text, ParserConfig(context, /*verifyAfterParse=*/false),
      (file.name + ".mlir").str());
  if (!module)
    return nullptr;
  resolveCalls(*module, arithmetic);
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}

FuncOp SourceLibrary::lookup(StringRef file, StringRef name, DataType type) {
  const File *source =
      llvm::find_if(files, [&](const File &each) { return each.name == file; });
  if (source != files.end()) {
    OwningOpRef<ModuleOp> &module = modules[{source, type}];
    if (!module)
      module = instantiate(context, files, *source, type);
    if (!module)
      return nullptr;
    if (FuncOp function = findOverload(
            *module, name,
            {getName(type), isNarrowFloat(type) ? "narrow" : "", ""}))
      return function;
  }
  emitError(UnknownLoc::get(context))
      << file << ".mlir does not define '" << name << "' on "
      << StringRef(getName(type));
  return nullptr;
}
