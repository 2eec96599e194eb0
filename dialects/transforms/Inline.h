#ifndef VYRE_DIALECTS_TRANSFORMS_INLINE_H
#define VYRE_DIALECTS_TRANSFORMS_INLINE_H

#include "dialects/Ops.h"

namespace vyre {

/// The message of the failure when the buffers of a call, or of a composition
/// op, do not have the sizes that `callee` declares.
std::string describeSizeMismatch(FuncOp callee, unsigned parameter,
                                 unsigned axis);

/// Replaces `op` by the body of `callee`, whose calls are inlined in turn. If
/// `isBuiltIn`, the new ops take the location of `op`, so that no error names
/// code that the user never wrote.
void inlineFunction(mlir::Operation *op, FuncOp callee, bool isBuiltIn);

/// Like `inlineCalls`, but keeps the scalar compositions, such as `exp`.
mlir::LogicalResult inlineAllButScalars(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_INLINE_H
