#ifndef VYRE_BACKENDS_CPU_VECTORDIVISION_H
#define VYRE_BACKENDS_CPU_VECTORDIVISION_H

#include "backends/lowering/Loops.h"

namespace vyre::cpu {

/// The quotients of two vectors of integers. No lane may divide by 0 or
/// overflow.
mlir::Value divideLanes(LoopBuilder &b, mlir::Value x, mlir::Value y,
                        bool isSigned);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_VECTORDIVISION_H
