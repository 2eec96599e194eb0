#ifndef VYRE_BACKENDS_SCHEDULE_BOUNDS_H
#define VYRE_BACKENDS_SCHEDULE_BOUNDS_H

#include "backends/schedule/Builder.h"

namespace vyre {

/// Whether 0 <= index < size follows from how the two are defined: a counter or
/// a form's index below that size, a constant, or a narrow or masked integer.
bool isProvablyWithin(mlir::Value index, mlir::Value size);

/// Whether a buffer is a parameter with strides of its own.
bool isStrided(mlir::Value buffer);

/// Emits whether an access would reach an element, through any views.
mlir::Value isInBounds(SchedBuilder &b, mlir::Value buffer,
                       mlir::ValueRange indices);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_BOUNDS_H
