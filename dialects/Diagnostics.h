// The bridge between MLIR's diagnostics and vyre's coded errors.

#ifndef VYRE_DIALECTS_DIAGNOSTICS_H
#define VYRE_DIALECTS_DIAGNOSTICS_H

#include <vyre/Error.h>

#include "mlir/IR/Diagnostics.h"

namespace vyre {

/// The first file position in `location`, if it has one.
Location toLocation(mlir::Location location);

/// An error whose text starts with its code, so that `vyre-opt` shows the code
/// and `DiagnosticCollector` recovers it.
mlir::InFlightDiagnostic emitCodedError(mlir::Location location,
                                        ErrorCode code);

/// While it lives, keeps a context's first error and all its remarks, and lets
/// nothing be printed.
class DiagnosticCollector : mlir::ScopedDiagnosticHandler {
public:
  explicit DiagnosticCollector(mlir::MLIRContext *context);

  /// The first error, with `fallback` as its code if it came with none.
  Error takeError(ErrorCode fallback);
  std::vector<Note> takeRemarks() { return std::move(remarks); }

private:
  std::optional<Error> error;
  std::vector<Note> remarks;
};

} // namespace vyre

#endif // VYRE_DIALECTS_DIAGNOSTICS_H
