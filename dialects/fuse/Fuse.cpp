// The order of the steps. A round goes over the function once, from the outer
// blocks inwards, so that the body of a merged form is fused in its turn. The
// number of rounds is fixed, which keeps the time linear.

#include "dialects/fuse/Fuse.h"

#include "dialects/fuse/Footprint.h"
#include "dialects/fuse/Steps.h"
#include "dialects/transforms/Passes.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// A round frees the next from the temporaries that it removed, which counted
/// against the size of a kernel.
static constexpr unsigned maxRounds = 3;
static constexpr unsigned maxRemarks = 32;

/// map (i) { map (j) {...} }  ->  map (i, j) {...}
static bool collapseNest(MapOp outer) {
  Block &body = outer.getBody().front();
  auto inner = dyn_cast<MapOp>(body.front());
  if (!inner || inner->getNextNode() != body.getTerminator() ||
      outer.getExtents().size() + inner.getExtents().size() > maxRank ||
      !llvm::all_of(inner.getExtents(), [&](Value extent) {
        return isDefinedOutside(extent, outer);
      }))
    return false;
  outer.getExtentsMutable().append(Values(inner.getExtents()));
  Block &nested = inner.getBody().front();
  for (BlockArgument index : nested.getArguments())
    index.replaceAllUsesWith(body.addArgument(index.getType(), index.getLoc()));
  body.getOperations().splice(body.begin(), nested.getOperations(),
                              nested.begin(), std::prev(nested.end()));
  inner.erase();
  return true;
}

static bool fuseWithin(Operation *parent, Partners partners) {
  bool changed = false;
  for (Region &region : parent->getRegions())
    for (Block &block : region) {
      for (MapOp map : block.getOps<MapOp>())
        while (collapseNest(map))
          changed = true;
      // A merge repeats no work, so it comes before a substitution.
      changed |= mergeLoops(block, partners);
      changed |= recomputeTemporaries(block);
      for (Operation &op : block)
        if (!isa<DispatchOp>(op))
          changed |= fuseWithin(&op, partners);
    }
  return changed;
}

static LogicalResult fuseRounds(FuncOp function) {
  // Siblings come last, lest one take a loop away from its producer.
  for (Partners partners : {Partners::Dependent, Partners::Any})
    for (unsigned round = 0; round < maxRounds; ++round) {
      bool changed = fuseWithin(function, partners);
      // Equal indices must be one value before a load can meet its store.
      if (changed && failed(simplify(function)))
        return failure();
      if (forwardStores(function)) {
        if (failed(simplify(function)))
          return failure();
      } else if (!changed) {
        break;
      }
    }
  return success();
}

/// Visits the blocks that stand in no form and no `dispatch`.
static void forEachHostBlock(Region &region,
                             function_ref<void(Block &)> visit) {
  visit(region.front());
  for (Operation &op : region.front())
    if (isControlFlow(&op))
      for (Region &nested : op.getRegions())
        forEachHostBlock(nested, visit);
}

static size_t countKernels(FuncOp function) {
  size_t count = 0;
  forEachHostBlock(function.getBody(), [&](Block &block) {
    count += llvm::count_if(block,
                            [](Operation &op) { return isParallelForm(&op); });
  });
  return count;
}

static LogicalResult fuseFunction(FuncOp function) {
  if (unifyCheckedSizes(function) && failed(simplify(function)))
    return failure();
  std::optional<Specialization> special =
      countKernels(function) > 1 ? specializeSizes(function) : std::nullopt;
  if (failed(fuseRounds(function)) ||
      (special &&
       (failed(simplify(special->copy)) || failed(fuseRounds(special->copy)))))
    return failure();

  // A second version costs compile time, so it must save a kernel.
  Region *usual = &function.getBody();
  if (special && countKernels(special->copy) >= countKernels(function)) {
    special->copy.erase();
  } else if (special) {
    if (IfOp branch = adoptSpecialization(function, *special)) {
      usual = &branch.getThenRegion();
      emitRemark(function.getLoc())
          << "fused on the assumption that some sizes of parameters are equal, "
             "with a second version for when they are not; naming the sizes "
             "would spare it";
    }
  }
  forEachHostBlock(function.getBody(), sinkAllocs);
  unsigned budget = maxRemarks;
  forEachHostBlock(*usual, [&](Block &block) { explainMerges(block, budget); });
  return success();
}

LogicalResult vyre::fuseForms(ModuleOp module) {
  // The buffers that pass through a call may overlap.
  DenseSet<StringRef> involved;
  module.walk([&](CallOp call) {
    involved.insert(call.getCallee());
    involved.insert(call->getParentOfType<FuncOp>().getSymName());
  });
  for (FuncOp function : llvm::to_vector(module.getOps<FuncOp>()))
    if (!involved.contains(function.getSymName()) &&
        failed(fuseFunction(function)))
      return failure();
  return success();
}
