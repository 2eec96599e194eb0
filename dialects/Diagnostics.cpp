#include "dialects/Diagnostics.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace vyre;

Location vyre::toLocation(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getStartLine(),
          place.getStartColumn()};
}

mlir::InFlightDiagnostic vyre::emitCodedError(mlir::Location location,
                                              ErrorCode code) {
  return mlir::emitError(location) << "[E0" << static_cast<int>(code) << " "
                                   << llvm::StringRef(getName(code)) << "] ";
}

DiagnosticCollector::DiagnosticCollector(mlir::MLIRContext *context)
    : ScopedDiagnosticHandler(context) {
  setHandler([this](mlir::Diagnostic &diagnostic) {
    Location location = toLocation(diagnostic.getLocation());
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error) {
      remarks.push_back({diagnostic.str(), location});
    } else if (!error) {
      error = Error{ErrorCode::NonExhaustive, diagnostic.str(), location};
      for (mlir::Diagnostic &note : diagnostic.getNotes()) {
        Location place = toLocation(note.getLocation());
        error->notes.push_back(
            {note.str(), place == location ? Location{} : place});
      }
    }
    return mlir::success();
  });
}

Error DiagnosticCollector::takeError(ErrorCode fallback) {
  Error taken = std::exchange(error, std::nullopt)
                    .value_or(Error{fallback, "failed with no diagnostic"});
  taken.code = fallback;
  llvm::StringRef text = taken.message;
  uint16_t code = 0;
  if (text.consume_front("[E") && !text.consumeInteger(10, code)) {
    taken.code = static_cast<ErrorCode>(code);
    taken.message = text.split("] ").second.str();
  }
  return taken;
}
