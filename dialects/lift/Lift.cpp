// Loops are lifted from the innermost outwards, so each sees forms inside it.
// A loop that is no form as a whole is taken apart, and its parts are tried in
// turn. This is Allen and Kennedy's distribution and interchange, with the
// folds recognised first.

#include "dialects/lift/Lift.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/lift/Steps.h"
#include "dialects/transforms/Passes.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

namespace {
/// Which of the steps that make new loops a loop may still take.
struct Options {
  bool interchanges = true;
  bool distributes = true;
};
} // namespace

/// Returns whether anything is left of the loop.
static bool tidy(Value counter) {
  ForOp loop = getLoop(counter);
  forwardAccesses(loop);
  convertGuards(loop);
  forwardAccesses(getLoop(counter));
  closeInductions(getLoop(counter));
  return prune(getLoop(counter));
}

static void liftLoop(Value counter, Versions &versions, Options options);

static void liftParts(Value counter, Versions &versions) {
  for (Value part : distribute(counter, versions))
    liftLoop(part, versions, {.distributes = false});
}

static void liftLoop(Value counter, Versions &versions, Options options) {
  if (!isNormalized(getLoop(counter)) || !tidy(counter) ||
      findSerialOp(getLoop(counter)) || liftWhole(counter, versions))
    return;

  // Each of these removes some dependences.
  for (auto *step : {recomputePrevious, privatize, carryCells})
    if (step(counter, versions) &&
        (!tidy(counter) || liftWhole(counter, versions)))
      return;

  if (std::optional<Values> columns = extractScatters(counter)) {
    for (Value column : *columns)
      liftLoop(column, versions, {false, false});
    if (!tidy(counter) || liftWhole(counter, versions))
      return;
  }
  if (std::optional<Roots> apart = extractScans(counter, versions))
    if (!tidy(counter) || liftWhole(counter, versions, *apart))
      return;

  // Reordering could change which failure comes first.
  if (hasOp(getLoop(counter), llvm::IsaPred<CheckOp>))
    return;
  if (options.interchanges)
    if (Values swapped = interchange(counter, versions); !swapped.empty()) {
      liftLoop(swapped[0], versions, options);
      for (Value outer : llvm::drop_begin(swapped))
        liftLoop(outer, versions, {false, false});
      return;
    }
  // An innermost loop is better left whole for the loops around it to spread.
  ForOp loop = getLoop(counter);
  if (!options.distributes ||
      (!getEnclosingCounters(loop).empty() &&
       llvm::none_of(loop.getBody().front(),
                     [](Operation &op) { return hasLoop(&op); })))
    return;
  // This one cannot spread them, so now is their turn.
  for (ForOp inner : llvm::to_vector(loop.getBody().getOps<ForOp>()))
    if (isNormalized(inner) && !isOffLimits(inner) && !findSerialOp(inner))
      liftParts(inner.getCounter(), versions);
  keepEachTripsScratch(getLoop(counter));
  liftParts(counter, versions);
}

/// Returns whether the function had any loop to lift.
static bool liftFunction(FuncOp function, Versions versions) {
  if (!hasOp(function, [](Operation *op) {
        return isSourceLoop(op) && !isOffLimits(op);
      }))
    return false;
  normalizeLoops(function, versions);
  function.walk([](Operation *op) {
    if (isParallelForm(op) && isSourceLoop(op) && !isOffLimits(op))
      convertGuards(op);
  });
  auto getCounters = [&] {
    return llvm::filter_to_vector(getLoopCounters(function), [](Value counter) {
      return !isOffLimits(getLoop(counter));
    });
  };
  llvm::for_each(getCounters(), liftPairs);
  for (Value counter : getCounters())
    liftLoop(counter, versions, {});
  std::ignore = simplify(function);
  forwardAccesses(function);
  prune(function);
  shapeFolds(function);
  narrowScatters(function, versions);
  expandAllocs(function);
  separateProducts(function);
  return true;
}

/// Only where nothing calls or is called are different buffers known to be
/// apart.
static SmallVector<FuncOp> getWholeFunctions(ModuleOp module) {
  SymbolTableCollection symbols;
  DenseSet<FuncOp> partial;
  module.walk([&](CallOp call) {
    partial.insert(call->getParentOfType<FuncOp>());
    partial.insert(getCallee(call, symbols));
  });
  return llvm::filter_to_vector(module.getOps<FuncOp>(), [&](FuncOp function) {
    return !partial.contains(function);
  });
}

LogicalResult vyre::liftLoops(ModuleOp module) {
  for (FuncOp function : getWholeFunctions(module))
    if (liftFunction(function, Versions(/*keepsOriginals=*/true))) {
      // Last, since it hides a fold from those who name it.
      unrollShortFolds(function);
      std::ignore = simplify(function);
    }
  return success();
}

std::vector<Refusal> vyre::liftAndExplain(ModuleOp module,
                                          bool wasReassociated) {
  std::vector<Refusal> refusals;
  for (FuncOp function : getWholeFunctions(module)) {
    liftFunction(function, Versions(/*keepsOriginals=*/false));
    llvm::append_range(refusals, findRefusals(function, wasReassociated));
  }
  return refusals;
}
