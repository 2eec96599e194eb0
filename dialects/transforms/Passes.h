// The backend-neutral passes. Each turns a valid program into a valid program
// that gives the same bytes.

#ifndef VYRE_DIALECTS_TRANSFORMS_PASSES_H
#define VYRE_DIALECTS_TRANSFORMS_PASSES_H

#include "dialects/Ops.h"

#include "mlir/Pass/Pass.h"

namespace vyre {

/// Carries out `reassociate` and `contract` where the module allows them, and
/// withdraws them, so that they apply once and to the user's code alone. This
/// is the one pass that may change a result.
mlir::LogicalResult applyPermissions(mlir::ModuleOp module);

/// Replaces calls and composition ops by their bodies, and erases the functions
/// that were called.
mlir::LogicalResult inlineCalls(mlir::ModuleOp module);

/// Folds constants, applies the proved rewrites, shares equal values and
/// erases unused ones, within any op that is isolated from above. Constants
/// move to the start of the closest such op.
mlir::LogicalResult simplify(mlir::Operation *isolated);

/// The same without any rewrite that involves a float type, for code in which
/// arithmetic no longer gives the canonical NaN.
mlir::LogicalResult simplifyIndices(mlir::Operation *isolated);

/// A pass as a name for `vyre-opt` and a function.
struct NamedPass {
  std::string argument;
  std::string description;
  std::function<mlir::LogicalResult(mlir::ModuleOp)> run;
  /// Adds the dialects whose ops the pass creates; may be null.
  void (*addDialects)(mlir::DialectRegistry &) = nullptr;
};

std::unique_ptr<mlir::Pass> createPass(NamedPass info);

/// The passes above, in the order in which a compile runs them.
std::vector<NamedPass> getNeutralPasses();

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_PASSES_H
