// The steps of lifting, which Lift.cpp puts in order. Each keeps the bytes.
//
// Steps may replace a loop, so they name it by its counter. Those that return a
// `bool` say whether they changed anything.

#ifndef VYRE_DIALECTS_LIFT_STEPS_H
#define VYRE_DIALECTS_LIFT_STEPS_H

#include "dialects/analysis/Dependences.h"
#include "dialects/analysis/Nests.h"
#include "dialects/transforms/Loops.h"
#include "dialects/transforms/Tags.h"

#include <vyre/Refusal.h>

namespace vyre::lift {

// Versions.cpp

/// Makes assumptions true for the code that rests on them.
class Versions {
public:
  explicit Versions(bool keepsOriginals) : keepsOriginals(keepsOriginals) {}

  /// Tests the assumptions as far out as each can be, and runs a copy of the
  /// code as it is now if one fails.
  void require(Dependences &dependences);

private:
  bool keepsOriginals;
};

/// Whether lifting leaves a loop alone, for its tag or for where it stands.
bool isOffLimits(mlir::Operation *loop);
/// Whether an op is a loop, or a form that `reassociate` made of one.
bool isSourceLoop(mlir::Operation *op);

// Normalize.cpp

/// Gives each loop a plain counter, and indices that are `index` arithmetic.
void normalizeLoops(FuncOp function, Versions &versions);
/// Moves invariant index arithmetic and views out of the loops in `root`.
void hoistInvariants(mlir::Operation *root);

// Guards.cpp

/// Turns the small `if`s in a loop into `select`s, and gives those one
/// spelling.
void convertGuards(mlir::Operation *loop);

// Forward.cpp

/// Replaces by values the local buffers that are only indexed by constants.
void forwardLocals(FuncOp function);
/// Shares equal loads, and removes a store that only a later one depends on.
void forwardAccesses(mlir::Operation *root);
/// Carries the elements that a loop writes at invariant positions.
bool carryCells(mlir::Value counter, Versions &versions);
/// Computes again each value that a trip only passes on to the next.
bool recomputePrevious(mlir::Value counter, Versions &);

// Scratch.cpp

/// Gives each trip its own copy of the buffers that it writes before it reads.
bool privatize(mlir::Value counter, Versions &versions);
/// In a sum of outer products of scratch rows, keeps the rows of all trips, so
/// that filling and multiplying can be separate loops.
void keepEachTripsScratch(ForOp loop);
/// Whether `expandAllocs` could take an `alloc` of these sizes at `place` out
/// of the forms around it, if `loop` became one of those.
bool canExpand(mlir::ValueRange sizes, mlir::Operation *place, ForOp loop);
/// The same for an `alloc` just before the loop.
bool canExpandBefore(mlir::ValueRange sizes, ForOp loop);
/// Whether an `alloc` is too large, or too uncertain in size, for a form.
bool needsExpanding(AllocOp alloc);
/// Gives such an `alloc` in a form an axis for each index around it instead.
void expandAllocs(FuncOp function);

// Carried.cpp

/// Carried values that one combiner folds.
struct Reduction {
  llvm::SmallVector<unsigned> positions;
  bool commutes = true;
  /// Makes the loop's body compute an element, and gives that and the initial
  /// one. The builders are at the body's end and before the loop.
  std::function<std::pair<Values, Values>(IrBuilder &, IrBuilder &)> prepare;
  std::function<Values(IrBuilder &, mlir::ValueRange, mlir::ValueRange)>
      combine;
  /// Gives the loop's results from the folded element; may be null if they are
  /// its first values.
  std::function<Values(IrBuilder &, mlir::ValueRange)> finish = nullptr;
};

/// The reductions among a loop's carried values.
llvm::SmallVector<Reduction> findReductions(ForOp loop);

// Forms.cpp

/// What keeps a loop from being one `map` or `reduce`.
struct Obstacle {
  RefusalKind kind;
  /// The op in the way, and the buffer or the carried value at issue, if any.
  mlir::Operation *op;
  mlir::Value subject = nullptr;
};

/// An op that rules out every form, or an allocation that does.
std::optional<Obstacle> findSerialOp(ForOp loop);
/// Replaces the loop by a `map` or a `reduce`, if it is one as a whole.
/// No two trips are known to touch one element of the buffers in `apart`.
bool liftWhole(mlir::Value counter, Versions &versions,
               const Roots &apart = {});
/// About how many primitives a plain op stands for.
size_t getCost(mlir::Operation *op);
/// The most that is computed again for each index of an inner loop.
inline constexpr size_t maxRepeatedCost = 24;
/// Merges a `map` that holds little but another into one.
MapOp collapse(MapOp outer);
/// The one op of a body that is not cheap to repeat, or null. The cheap ones
/// come before it, and read nothing that it writes.
mlir::Operation *getOnlyWork(mlir::Block &body);

// Accumulate.cpp

/// Takes the updates at positions that data decides out, as `scatter`s.
/// If it does, returns the counters of the loops that it made around them.
std::optional<Values> extractScatters(mlir::Value counter);
/// Takes the running values of lawful folds out, as a `scan`.
/// If it does, returns the buffers that the loop was compacting into.
std::optional<Roots> extractScans(mlir::Value counter, Versions &versions);
/// Moves a `map` into the `scan` whose prefixes it alone reads.
void absorbIntoScan(MapOp map);

// Reorder.cpp

/// Turns `for { map }` into loops with the `for` innermost. Returns their
/// counters, inner first, or nothing.
Values interchange(mlir::Value counter, Versions &versions);
/// Splits a loop into several, some of which can be lifted. Returns their
/// counters, or nothing.
Values distribute(mlir::Value counter, Versions &versions);
/// Replaces a `map` whose indices have no use left by its body.
void inlineBody(MapOp map);

// Triangles.cpp

/// As `interchange`, where the `map`'s range moves with the counter.
Values interchangeTriangle(mlir::Value counter, Versions &versions);
/// Replaces a nest that updates both elements of each pair by a `pairwise`.
bool liftPairs(mlir::Value counter);

// Shape.cpp

/// Gives the folds inside `map`s the shapes that schedule well.
void shapeFolds(FuncOp function);
/// Writes out the trees of the shortest reductions inside forms.
void unrollShortFolds(FuncOp function);
/// Makes each matrix product among the statements of a `map` a `map` of its
/// own.
void separateProducts(FuncOp function);
/// Gives a `scatter` into a column of a flattened matrix a view of that column.
void narrowScatters(FuncOp function, Versions &versions);

// Explain.cpp

std::vector<Refusal> findRefusals(FuncOp function, bool wasReassociated);

} // namespace vyre::lift

#endif // VYRE_DIALECTS_LIFT_STEPS_H
