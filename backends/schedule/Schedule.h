// The schedules of the outermost forms. Each replaces its op by launches, once
// the forms inside it have become loops.

#ifndef VYRE_BACKENDS_SCHEDULE_SCHEDULE_H
#define VYRE_BACKENDS_SCHEDULE_SCHEDULE_H

#include "backends/Target.h"
#include "backends/schedule/TreeStack.h"

namespace vyre {

/// Iterations of a loop-free body that repay waking another CPU thread.
inline constexpr int64_t cpuTaskIterations = 16384;

void scheduleMap(MapOp map, const Target &target);
void scheduleReduce(ReduceOp reduce, const Target &target);
void scheduleDispatch(DispatchOp dispatch, const Target &target);

/// Replaces a reduction by loops, for one invocation to run.
void serializeReduce(ReduceOp reduce);

/// Replaces a launch's barriers by the ends of loops over its `size`
/// invocations, so that one thread can run a workgroup.
void splitAtBarriers(sched::LaunchOp launch, int64_t size);

/// Replaces each `alloc` under `op` by zeroed private memory.
void lowerPrivateAllocs(mlir::Operation *op);

/// The number of elements of constant sizes; it saturates.
int64_t getStaticCount(llvm::ArrayRef<int64_t> sizes);
std::optional<int64_t> getStaticCount(AllocOp alloc);

bool hasLoop(mlir::Region &region);
/// Whether a region has no loop and at most `limit` ops, and so may be copied.
bool isSmall(mlir::Region &region, unsigned limit);

/// Inlines a region once for each list of arguments, an op at a time, so that
/// every copy's loads are issued before any is waited for. The copies must be
/// independent.
llvm::SmallVector<Values> inlineJammed(SchedBuilder &b, mlir::Region &region,
                                       llvm::ArrayRef<Values> arguments);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_SCHEDULE_H
