#ifndef VYRE_BACKENDS_NVVM_NVVM_H
#define VYRE_BACKENDS_NVVM_NVVM_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/Plan.h"

#include "mlir/IR/BuiltinOps.h"

namespace vyre::nvvm {

/// On a lowered function: its bytes of dynamic shared memory, and that it uses
/// `wgmma`.
inline constexpr llvm::StringLiteral arenaAttrName = "sched.arena_bytes";
inline constexpr llvm::StringLiteral warpgroupAttrName = "sched.warpgroup";

/// Turns each kernel into a kernel function of the LLVM and NVVM dialects.
mlir::LogicalResult lowerToNvvm(mlir::ModuleOp module);

/// Gives each of the Plan's kernels a PTX module of its own, and takes its
/// function out of the lowered `module`.
Status emitPtx(mlir::ModuleOp module, const DeviceInfo &device,
               plan::Plan &plan);

void addDialects(mlir::DialectRegistry &registry);

/// The same PTX, with the 16-bit instructions that are not trusted done in 32.
std::string widenShortOps(llvm::StringRef ptx);

} // namespace vyre::nvvm

#endif // VYRE_BACKENDS_NVVM_NVVM_H
