#ifndef VYRE_DIALECTS_SIZES_H
#define VYRE_DIALECTS_SIZES_H

#include "dialects/Builder.h"

namespace vyre {

/// Whether an `index` is evidently at least 0.
bool isNonNegative(mlir::Value value);

/// `max(size, 0)`, or `size` itself if it is evidently not negative.
mlir::Value clampSize(IrBuilder &builder, mlir::Value size);

/// The size of an axis, as the value that was written for it wherever there is
/// one, so that equal sizes are the same value. Otherwise a `dim`.
mlir::Value getSize(IrBuilder &builder, mlir::Value buffer, unsigned axis);
Values getSizes(IrBuilder &builder, mlir::Value buffer);

} // namespace vyre

#endif // VYRE_DIALECTS_SIZES_H
