#ifndef VYRE_DIALECTS_FAILURE_H
#define VYRE_DIALECTS_FAILURE_H

#include <vyre/Error.h>

#include "mlir/IR/Location.h"

namespace vyre {

/// The error with which a run ends when a `check` fails, on every backend.
/// `message` is the user's, and may be empty.
Error getCheckFailure(uint32_t code, llvm::StringRef message,
                      mlir::Location location);
Error getCheckFailure(uint32_t code, llvm::StringRef message,
                      const Location &location);

} // namespace vyre

#endif // VYRE_DIALECTS_FAILURE_H
