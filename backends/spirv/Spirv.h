#ifndef VYRE_BACKENDS_SPIRV_SPIRV_H
#define VYRE_BACKENDS_SPIRV_SPIRV_H

#include "backends/Target.h"
#include "backends/runtime/Plan.h"

namespace vyre::vulkan {

/// Hides from the driver's compiler the patterns that it would miscompile.
mlir::LogicalResult concealFromDriver(mlir::ModuleOp module,
                                      const Target &target);

/// Replaces each kernel by a `spirv.module` of the same name, laid out as
/// `plan::SpirvKernel` says.
mlir::LogicalResult lowerToSpirv(mlir::ModuleOp module, const Target &target);

/// Serialises those modules, and gives them to the Plan with their layouts.
Status serializeKernels(mlir::ModuleOp module, plan::Plan &plan);

/// A module in the text form of spirv-dis.
Result<std::string> disassemble(const plan::SpirvKernel &kernel);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_SPIRV_SPIRV_H
