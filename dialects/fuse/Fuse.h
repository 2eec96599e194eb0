// Fusion: fewer passes over memory, for the same bytes. docs/fusion.md says
// what is fused.

#ifndef VYRE_DIALECTS_FUSE_FUSE_H
#define VYRE_DIALECTS_FUSE_FUSE_H

#include "dialects/Ops.h"

namespace vyre {

/// Fuses each function that neither calls nor is called, and remarks on what it
/// fused and on what it left apart. It does best on a simplified module.
mlir::LogicalResult fuseForms(mlir::ModuleOp module);

/// Gives this attribute to each `alloc` in which no element is read before it
/// is written, so that a backend need not zero it. No Program may carry it.
inline constexpr llvm::StringLiteral overwrittenAttrName = "overwritten";
mlir::LogicalResult markOverwrittenAllocs(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_FUSE_FUSE_H
