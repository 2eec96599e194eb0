// Each of these replaces one op by simpler ones that keep its order. The forms
// that they create are decomposed or scheduled in their turn.

#ifndef VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H
#define VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H

#include "backends/Target.h"
#include "backends/schedule/TreeStack.h"

namespace vyre {

void decomposeScan(ScanOp scan);
void decomposeScatter(ScatterOp scatter, const Target &target);
void decomposeTensorMatmul(mlir::Operation *matmul, const Target &target);

/// Checked accesses to one element of each of several buffers.
Values loadElements(SchedBuilder &b, mlir::ValueRange buffers,
                    mlir::ValueRange indices);
void storeElements(SchedBuilder &b, mlir::ValueRange values,
                   mlir::ValueRange buffers, mlir::ValueRange indices);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H
