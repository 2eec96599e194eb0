// What the host does itself: it sizes and orders launches, and computes nothing
// else.

#ifndef VYRE_BACKENDS_SCHEDULE_HOST_H
#define VYRE_BACKENDS_SCHEDULE_HOST_H

#include "backends/runtime/Plan.h"
#include "dialects/Ops.h"

namespace vyre {

/// The Plan's operator for a scalar op, if the host can compute it.
std::optional<plan::Operator> getHostOperator(mlir::Operation *op);

/// Also the integer ops that take the host several steps, which it does only
/// where a size or a condition needs them.
bool canComputeOnHost(mlir::Operation *op);

/// Whether only the host can do `op` itself, wherever it stands.
bool isHostStep(mlir::Operation *op);

/// Moves what the host cannot do into launches of one invocation. A scalar that
/// leaves one is kept on the device, and stands as a `sched.read`. Code that
/// needs more than `maxBuffers` is split between its ops.
void gatherSerialCode(FuncOp function, uint32_t maxBuffers);

/// The steps of a function that `outlineKernels` has left, with a record but no
/// code for each kernel, and no signature.
plan::Plan buildPlan(FuncOp function);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_HOST_H
