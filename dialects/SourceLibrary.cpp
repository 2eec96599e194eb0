#include "dialects/SourceLibrary.h"

#include "mlir/Parser/Parser.h"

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

static OwningOpRef<ModuleOp> instantiate(MLIRContext *context,
                                         const SourceLibrary::File &file,
                                         DataType type) {
  bool narrow = type == DataType::F16 || type == DataType::BF16;
  // The aliases share the file's first line, so that line numbers hold.
  std::string text;
  llvm::raw_string_ostream(text)
      << "!T = " << getScalarType(context, type)
      << " !U = " << getScalarType(context, getUnsignedType(type))
      << " !A = " << getScalarType(context, narrow ? DataType::F32 : type)
      << " " << file.text;
  return parseSourceString<ModuleOp>(text, context,
                                     (file.name + ".mlir").str());
}

FuncOp SourceLibrary::lookup(StringRef file, StringRef name, DataType type) {
  const File *source =
      llvm::find_if(files, [&](const File &each) { return each.name == file; });
  if (source != files.end()) {
    OwningOpRef<ModuleOp> &module = modules[{source, type}];
    if (!module)
      module = instantiate(context, *source, type);
    if (!module)
      return nullptr;
    for (const std::string &symbol :
         {(name + "." + getName(type)).str(), name.str()})
      if (auto function = module->lookupSymbol<FuncOp>(symbol))
        return function;
  }
  emitError(UnknownLoc::get(context))
      << file << ".mlir does not define '" << name << "' on "
      << StringRef(getName(type));
  return nullptr;
}
