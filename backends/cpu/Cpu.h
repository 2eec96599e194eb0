#ifndef VYRE_BACKENDS_CPU_CPU_H
#define VYRE_BACKENDS_CPU_CPU_H

#include "backends/cpu/Processor.h"
#include "backends/runtime/Plan.h"

#include "mlir/IR/BuiltinOps.h"

namespace vyre {
class BackendKind;
} // namespace vyre

namespace vyre::cpu {

/// Backend "cpu", compiling for a processor that need not be the host's.
std::shared_ptr<const BackendKind> createKind(Processor processor);

/// Replaces each `sched.lanes` by a loop over vectors of `width` iterations.
mlir::LogicalResult vectorize(mlir::ModuleOp module, unsigned width);

/// The values in a `sched.lanes` that may differ from lane to lane. Private
/// memory counts as one.
llvm::DenseSet<mlir::Value> findVarying(mlir::Region &lanes);

/// Compiles the lowered kernels, and gives their machine code to the Plan.
Status compileKernels(mlir::ModuleOp module, const Processor &processor,
                      plan::Plan &plan);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_CPU_H
