#include "dialects/Failure.h"

#include "dialects/Diagnostics.h"

using namespace vyre;

Error vyre::getCheckFailure(uint32_t code, llvm::StringRef message,
                            mlir::Location location) {
  return getCheckFailure(code, message, toLocation(location));
}

Error vyre::getCheckFailure(uint32_t code, llvm::StringRef message,
                            const Location &location) {
  std::string text = "check failed with code " + std::to_string(code);
  if (!message.empty())
    text += ": " + message.str();
  return {ErrorCode::CheckFailed, text, location, {}, code};
}
