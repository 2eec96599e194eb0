#ifndef VYRE_BACKENDS_CPU_CPU_H
#define VYRE_BACKENDS_CPU_CPU_H

#include "backends/runtime/Plan.h"

#include "mlir/IR/BuiltinOps.h"

namespace vyre::cpu {

/// The 32-bit lanes of the host's vector unit.
unsigned getHostLanes();

/// Replaces each `sched.lanes` by a loop over vectors of `width` iterations.
mlir::LogicalResult vectorize(mlir::ModuleOp module, unsigned width);

/// The values in a `sched.lanes` that may differ from lane to lane. Private
/// memory counts as one.
llvm::DenseSet<mlir::Value> findVarying(mlir::Region &lanes);

/// Compiles the lowered kernels into this process, and gives them to the Plan.
Status compileKernels(mlir::ModuleOp module, plan::Plan &plan);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_CPU_H
