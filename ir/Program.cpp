#include <vyre/Program.h>

#include "dialects/Diagnostics.h"
#include "dialects/Permissions.h"
#include "dialects/analysis/Determinism.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/Text.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "ir/format/Vyb.h"

using namespace vyre;

Result<Program> Program::parse(std::string_view bytes, std::string_view name) {
  VYRE_TRY(checkFileSize(bytes.size(), maxFileBytes, name));
  return isVyb(bytes) ? decodeVyb(bytes, name) : parseText(bytes, name);
}

Result<Program> Program::load(const std::string &path) {
  VYRE_LET(bytes, readFile(path));
  return parse(bytes, path == "-" ? "<stdin>" : path);
}

std::string Program::print() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  copyModule(*this).module->print(stream,
                                  mlir::OpPrintingFlags().assumeVerified());
  return text;
}

std::string Program::encode(bool withLocations) const {
  return encodeVyb(*copyModule(*this).module, withLocations);
}

Result<Program> Program::allow(std::span<const Permission> permissions) const {
  OwnedModule copy = copyModule(*this);
  for (Permission permission : permissions) {
    if (!llvm::is_contained(getPermissions(), permission))
      return Error{ErrorCode::InvalidArgument,
                   "unknown permission " +
                       std::to_string(static_cast<int>(permission))};
    setAllowed(*copy.module, permission, true);
  }
  return createProgram(*copy.module);
}

Result<Signature> Program::getSignature(std::string_view entry) const {
  VYRE_LET(prepared, prepareEntry(*this, entry));
  return std::move(prepared.signature);
}

Result<std::optional<Note>>
Program::findNondeterminism(std::string_view entry) const {
  VYRE_LET(prepared, prepareEntry(*this, entry));
  DiagnosticCollector diagnostics(prepared.context.get());
  if (failed(inlineCalls(*prepared.module)))
    return diagnostics.takeError(ErrorCode::Internal);
  return vyre::findNondeterminism(prepared.function);
}
