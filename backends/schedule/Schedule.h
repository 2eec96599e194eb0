// The schedules of the outermost forms. Each replaces its op by launches, or by
// simpler forms. A form that it leaves inside a launch becomes loops.

#ifndef VYRE_BACKENDS_SCHEDULE_SCHEDULE_H
#define VYRE_BACKENDS_SCHEDULE_SCHEDULE_H

#include "backends/Target.h"
#include "backends/schedule/TreeStack.h"

namespace vyre {

class Team;

void scheduleMap(MapOp map, const Target &target);
void scheduleReduce(ReduceOp reduce, const Target &target);
void scheduleScan(ScanOp scan, const Target &target);
void scheduleDispatch(DispatchOp dispatch, const Target &target);

/// The forms and dispatches that no other encloses.
llvm::SmallVector<mlir::Operation *> getOutermostForms(mlir::Operation *root);

//===----------------------------------------------------------------------===//
// Variants
//===----------------------------------------------------------------------===//

/// Has the host choose between what `emit` builds just before `op`, and `op`,
/// which has no results.
void addVariant(mlir::Operation *op, mlir::Value condition,
                llvm::function_ref<void()> emit);

/// Adds a variant for atomics on few elements. Returns whether it has replaced
/// the map altogether.
bool privatizeAtomics(MapOp map, const Target &target);
/// Replaces an atomic on memory that one thread owns by a load and a store.
void expandAtomic(sched::AtomicOp atomic);

/// A form that seldom runs gets no variants, to save compile time.
void markRare(mlir::Operation *form);
bool isRare(mlir::Operation *form);

//===----------------------------------------------------------------------===//
// Forms inside forms
//===----------------------------------------------------------------------===//

/// Gives each iteration of a `map` to a team, unless its inner forms are better
/// run as loops, and returns whether it did.
bool scheduleRows(MapOp map, const Target &target);
/// Adds a variant in which several teams share the one reduction of a long row.
void splitLongRows(MapOp map, const Target &target);
/// Whether a body holds a form that a team could share out.
bool hasWorkForTeam(mlir::Region &body);
/// Adds the variants for rows that fit a team's registers.
void keepShortRowsOnChip(MapOp map, const Target &target);
/// For a CPU: has a row's later passes fetch what the next row's first will
/// read.
void prefetchNextRow(MapOp map);
/// Has the lanes of a single pass fetch what they will read a little later.
void prefetchAhead(sched::LaunchOp launch);

/// Whether what `op` writes may be accessed at another point of `row`.
bool needsOrdering(mlir::Operation *op, mlir::Operation *row);

bool canScanAsTeam(ScanOp scan);
void scanAsTeam(SchedBuilder &b, Team &team, ScanOp scan);
/// Replaces a scan by maps, or by a loop if it is inside a launch.
void decomposeScan(ScanOp scan);

/// Replaces a reduction by loops, for one invocation to run.
void serializeReduce(ReduceOp reduce);
/// The tree of `count` elements, of which there is at least one, with private
/// memory that grows only with the logarithm of that.
Values reduceInTurn(SchedBuilder &b, mlir::Region &combiner, bool isHalving,
                    mlir::Value count,
                    llvm::function_ref<Values(mlir::Value)> getElement);

/// Replaces a launch's barriers by the ends of loops over its `size`
/// invocations, so that one thread can run a workgroup.
void splitAtBarriers(sched::LaunchOp launch, int64_t size);

/// Replaces each `alloc` under `op` by zeroed private memory.
void lowerPrivateAllocs(mlir::Operation *op);

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// Iterations of a short body that repay waking another CPU thread.
inline constexpr int64_t cpuTaskIterations = 16384;
/// The grain of a launch whose workgroups are each worth `work` of those.
mlir::Value getGrain(SchedBuilder &b, mlir::Value work);

/// How many iterations along its last index a CPU runs of a body at once.
unsigned chooseVectorWidth(mlir::Region &body, const Target &target);
void moveAxisLast(MapOp map, unsigned axis);

/// An axis along which an access is contiguous, if it is not along the last, as
/// in a transposition.
std::optional<unsigned> findCrossAxis(MapOp map);
/// Launches a map on a CPU in squares of its last two axes.
void runInSquares(SchedBuilder &b, MapOp map, const Target &target);

/// Runs a map along its last index in a CPU's lanes.
class RowWriter {
public:
  /// `outer` is the outermost form, which may be the map itself. The host's
  /// tests go before it.
  RowWriter(MapOp map, MapOp outer, const Target &target);
  unsigned getWidth() const { return width; }
  /// The `count` indices from `first` on, at these others.
  void emit(SchedBuilder &b, mlir::ValueRange outer, mlir::Value first,
            mlir::Value count);

private:
  MapOp map;
  /// Each `min` or `max` that holds an index within an edge, by that index.
  llvm::SmallVector<mlir::OpOperand *> clamps;
  unsigned width;
  /// The store that may go round the caches, if there is one; whether it
  /// should; and its buffer's address, in elements.
  sched::StoreOp output;
  mlir::Value isLarge, start;
};

/// The number of elements of constant sizes; it saturates.
int64_t getStaticCount(llvm::ArrayRef<int64_t> sizes);
std::optional<int64_t> getStaticCount(AllocOp alloc);

bool isLoopOrForm(mlir::Operation *op);
/// A form counts as a loop.
bool hasLoop(mlir::Region &region);
unsigned countOps(mlir::Region &region);
/// Whether a region has no loop and at most `limit` ops, and so may be copied.
bool isSmall(mlir::Region &region, unsigned limit);

/// Emits just the ops under `scope` that `values` need, given what `mapping`
/// holds.
Values recompute(SchedBuilder &b, mlir::ValueRange values,
                 mlir::Operation *scope, mlir::IRMapping mapping);

/// Inlines a region once for each list of arguments, an op at a time, so that
/// every copy's loads are issued before any is waited for. The copies must be
/// independent.
llvm::SmallVector<Values> inlineJammed(SchedBuilder &b, mlir::Region &region,
                                       llvm::ArrayRef<Values> arguments);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_SCHEDULE_H
