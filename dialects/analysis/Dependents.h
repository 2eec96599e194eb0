#ifndef VYRE_DIALECTS_ANALYSIS_DEPENDENTS_H
#define VYRE_DIALECTS_ANALYSIS_DEPENDENTS_H

#include "dialects/Ops.h"

namespace vyre {

/// The values that receive an operand unchanged through control flow: the
/// results and region arguments behind a `yield`, a `condition` or a loop's
/// initial value. Empty for any other operand.
llvm::SmallVector<mlir::Value, 2> getFlowTargets(mlir::OpOperand &operand);

/// The `if`, `for` or `while` whose branch or trip count an operand decides.
mlir::Operation *getControlledOp(mlir::OpOperand &operand);

/// The seeds and the values computed from them, through operands or through
/// control, but not through memory or across subgroup lanes.
llvm::DenseSet<mlir::Value> getDependents(mlir::ValueRange seeds);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_DEPENDENTS_H
