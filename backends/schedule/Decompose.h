// Each of these replaces one op by simpler ones that keep its order. The forms
// that they create are decomposed or scheduled in their turn.

#ifndef VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H
#define VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H

#include "backends/Target.h"
#include "backends/schedule/TreeStack.h"

namespace vyre {

/// Adds a variant that runs the blocks of a map's contraction in parallel.
void splitBlockedContraction(MapOp map, const Target &target);
/// The same for a `blocked` scatter, by itself or in a map.
void splitBlockedScatter(mlir::Operation *form, const Target &target);
void decomposeScatter(ScatterOp scatter, const Target &target);
void decomposeTensorMatmul(mlir::Operation *matmul, const Target &target);
/// The same by launches, for a target that has asynchronous copies.
void tileOnTensorCores(mlir::Operation *matmul, const Target &target);
/// A view in which later rows read as zeros, whatever the matrix holds there.
mlir::Value takeRows(SchedBuilder &b, mlir::Value matrix, mlir::Value count);

/// Sums that the first step of a contraction turns into its term, if any.
std::optional<llvm::SmallVector<uint64_t>> getNeutralSums(ContractOp contract);
Values combineSums(SchedBuilder &b, ContractOp contract, mlir::ValueRange left,
                   mlir::ValueRange right);
/// One block of a `blocked` contraction.
Values sumBlock(SchedBuilder &b, ContractOp contract, mlir::Value block);

/// The atomic that each destination's combiner is, if laws free the order.
std::optional<llvm::SmallVector<Opcode>> matchAtomics(ScatterOp scatter,
                                                      const Target &target);
/// The box of positions that every buffer has.
Values getCommonSizes(SchedBuilder &b, mlir::ValueRange buffers);
/// Whether every destination has an element at a position, through its views.
mlir::Value isKept(SchedBuilder &b, ScatterOp scatter,
                   mlir::ValueRange position);
using AcceptTerm =
    llvm::function_ref<void(mlir::ValueRange position, mlir::ValueRange term)>;
/// Evaluates a source, and calls `accept` if its position is in bounds.
void withTerm(SchedBuilder &b, ScatterOp scatter, mlir::ValueRange source,
              AcceptTerm accept);
/// Combines a term into `sums[offset]`, which `present[offset]` says has one.
void accumulate(SchedBuilder &b, ScatterOp scatter, mlir::ValueRange term,
                mlir::ValueRange sums, mlir::Value present, mlir::Value offset);

/// Checked accesses to one element of each of several buffers.
Values loadElements(SchedBuilder &b, mlir::ValueRange buffers,
                    mlir::ValueRange indices);
void storeElements(SchedBuilder &b, mlir::ValueRange values,
                   mlir::ValueRange buffers, mlir::ValueRange indices);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_DECOMPOSE_H
