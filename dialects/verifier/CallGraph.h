#ifndef VYRE_DIALECTS_VERIFIER_CALLGRAPH_H
#define VYRE_DIALECTS_VERIFIER_CALLGRAPH_H

#include "dialects/Ops.h"

namespace vyre {

/// Whether no call comes before this one in its module. It looks back only as
/// far as the nearest, so asking of every call takes linear time.
bool isFirstCall(CallOp call);

/// Checks, in linear time, that no function reaches itself, and that every op
/// may stand where the calls that reach it do. Unknown callees are passed over.
mlir::LogicalResult verifyCallGraph(mlir::Operation *module,
                                    mlir::SymbolTableCollection &symbols);

/// Adds a note for each call, outermost first, of a shortest chain from those
/// in `root` down to the function that holds `op`.
void attachCallChain(mlir::InFlightDiagnostic &error, mlir::Operation *root,
                     mlir::Operation *op);

} // namespace vyre

#endif // VYRE_DIALECTS_VERIFIER_CALLGRAPH_H
