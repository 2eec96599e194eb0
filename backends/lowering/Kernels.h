#ifndef VYRE_BACKENDS_LOWERING_KERNELS_H
#define VYRE_BACKENDS_LOWERING_KERNELS_H

#include "backends/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// Rewrites each kernel in `arith`, `math`, `scf.if` and `scf.while`, on
/// signless types. The `sched` ops and the approximations stay, for a backend
/// to lower; a buffer of `bool` becomes one of bytes.
mlir::LogicalResult lowerKernels(mlir::ModuleOp module, const Target &target);

void addKernelDialects(mlir::DialectRegistry &registry);

} // namespace vyre

#endif // VYRE_BACKENDS_LOWERING_KERNELS_H
