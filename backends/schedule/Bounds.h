#ifndef VYRE_BACKENDS_SCHEDULE_BOUNDS_H
#define VYRE_BACKENDS_SCHEDULE_BOUNDS_H

#include "mlir/IR/Value.h"

namespace vyre {

/// Whether 0 <= index < size follows from how the two are defined: a counter or
/// a form's index below that size, a constant, or a narrow or masked integer.
bool isProvablyWithin(mlir::Value index, mlir::Value size);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_BOUNDS_H
