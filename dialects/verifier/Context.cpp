// The rules about where an op may stand, what it may touch, and what a call
// may reach.

#include "dialects/verifier/Context.h"

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/Dependents.h"
#include "dialects/verifier/CallGraph.h"
#include "dialects/verifier/OpNeeds.h"

using namespace mlir;
using namespace vyre;

bool vyre::isCombiner(Region *region) {
  return isParallelForm(region->getParentOp()) &&
         region->getRegionNumber() == 1;
}

/// Whether a schedule may run the region any number of times.
static bool isRepeatable(Region *region) {
  return isCombiner(region) || (region->getRegionNumber() == 0 &&
                                isa<ScanOp, ContractOp, ScatterOp, PairwiseOp>(
                                    region->getParentOp()));
}

/// The innermost region around `op` that satisfies `predicate`, or null.
static Region *findRegion(Operation *op,
                          function_ref<bool(Region *)> predicate) {
  Region *region = op->getParentRegion();
  while (region && region->getParentOp() && !predicate(region))
    region = region->getParentRegion();
  return region && region->getParentOp() ? region : nullptr;
}

StringRef vyre::getHostReason(Operation *op) {
  Needs needs = getOwnCapabilities(op);
  if (needs.isGpuLegal())
    return "";
  if (needs.has(Capability::Launch))
    return "launches work of its own";
  return isa<AllocOp>(op) ? "has a size that is not a 'const'"
                          : "allocates memory";
}

StringRef vyre::getCombinerReason(Operation *op) {
  Needs needs = getOwnCapabilities(op);
  if (needs.has(Capability::Parallelism))
    return "is parallel";
  return needs.has(Capability::Checks) ? "may fail the run" : "";
}

static bool isKernel(Region *region) {
  auto function = dyn_cast<FuncOp>(region->getParentOp());
  return function ? isGpuLegal(function) : isParallel(region->getParentOp());
}

LogicalResult vyre::verifyPlace(Operation *op, Operation *site) {
  StringRef reason = getHostReason(op);
  Region *region = reason.empty() ? nullptr : findRegion(site, isKernel);
  std::string place = "a parallel form or a dispatch";
  if (!region) {
    place = "a combiner";
    reason = getCombinerReason(op);
    if (reason.empty() || !findRegion(site, isCombiner))
      return success();
  } else if (auto function = dyn_cast<FuncOp>(region->getParentOp())) {
    place = "@" + function.getSymName().str() + ", which is gpu_legal";
  }
  InFlightDiagnostic error = op->emitOpError()
                             << reason << ", and so cannot stand in " << place;
  if (site != op)
    attachCallChain(error, site, op);
  return error;
}

static LogicalResult verifyUse(Operation *op, const BufferUse &use) {
  Value root = getRootBuffer(use.buffer);
  if (use.writes() && root.getDefiningOp<ArrayOp>())
    return op->emitOpError("writes a constant array");

  if (auto argument = dyn_cast<BlockArgument>(root))
    if (auto function = dyn_cast<FuncOp>(argument.getOwner()->getParentOp())) {
      ParameterAttr parameter = function.getParameter(argument.getArgNumber());
      if (parameter.getAccess() != BufferAccess::ReadWrite &&
          parameter.getAccess() != use.access) {
        bool readOnly = parameter.getAccess() == BufferAccess::Read;
        InFlightDiagnostic error =
            op->emitOpError(readOnly ? "writes '" : "reads '")
            << parameter.getParameterName().getValue() << "', which is "
            << (readOnly ? "read-only" : "write-only");
        error.attachNote(root.getLoc())
            << "declare it '" << (readOnly && !use.reads() ? "write' or '" : "")
            << "read_write'";
        return error;
      }
    }

  Region *repeatable = use.writes() ? findRegion(op, isRepeatable) : nullptr;
  if (repeatable && !repeatable->isAncestor(root.getParentRegion()))
    return op->emitOpError("writes an outer buffer, which the ")
           << (isCombiner(repeatable) ? "combiner" : "body") << " of '"
           << repeatable->getParentOp()->getName() << "' may not do";
  return success();
}

/// The dispatch that a barrier or subgroup op belongs to, or null.
static DispatchOp getOwningDispatch(Operation *op) {
  Operation *parent = op->getParentOp();
  while (isControlFlow(parent))
    parent = parent->getParentOp();
  return dyn_cast<DispatchOp>(parent);
}

static LogicalResult verifyCollective(Operation *op) {
  DispatchOp dispatch = getOwningDispatch(op);
  if (!dispatch)
    return op->emitOpError("must stand in a 'dispatch', under nothing but "
                           "'if', 'for' and 'while'");
  if (!isa<BarrierOp>(op) &&
      dispatch.getInvocationCount() % getSubgroupWidth(op) != 0)
    return op->emitOpError("has a width of ")
           << getSubgroupWidth(op) << ", which does not divide the workgroup's "
           << dispatch.getInvocationCount() << " invocations";
  return success();
}

static LogicalResult verifyBarriers(DispatchOp dispatch) {
  SmallVector<Value> ids;
  for (auto [id, size] :
       llvm::zip_equal(dispatch.getLocalIds(), dispatch.getWorkgroup()))
    if (size > 1)
      ids.push_back(id);
  llvm::DenseSet<Operation *> divergent;
  for (Value value : getDependents(ids))
    for (OpOperand &use : value.getUses())
      divergent.insert(getControlledOp(use));

  WalkResult walked = dispatch.walk([&](BarrierOp barrier) -> WalkResult {
    for (Operation *op = barrier->getParentOp(); op != dispatch;
         op = op->getParentOp())
      if (divergent.contains(op)) {
        InFlightDiagnostic error =
            emitCodedError(barrier.getLoc(), ErrorCode::DivergentBarrier)
            << "the invocations of a workgroup may not all reach this barrier";
        error.attachNote(op->getLoc())
            << "this '" << op->getName() << "' depends on the invocation's id";
        return error;
      }
    return WalkResult::advance();
  });
  return failure(walked.wasInterrupted());
}

LogicalResult FuncOp::verifyRegions() {
  SymbolTableCollection symbols;
  WalkResult walked = getBody().walk([&](Operation *op) -> WalkResult {
    const OpInfo *info = lookupOp(op);
    // Scheduling puts ops of its own here; `Program` admits none.
    if (!info)
      return WalkResult::advance();
    // A callee may not be verified yet, so calls wait for verifySymbolUses.
    if (!isa<CallOp>(op))
      for (const BufferUse &use : getBufferUses(op, symbols))
        if (failed(verifyUse(op, use)))
          return failure();
    if ((isa<BarrierOp>(op) || info->hasWidth) && failed(verifyCollective(op)))
      return failure();
    if (auto dispatch = dyn_cast<DispatchOp>(op))
      if (failed(verifyBarriers(dispatch)))
        return failure();
    return verifyPlace(op, op);
  });
  return failure(walked.wasInterrupted() || failed(verifyVariants(*this)));
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FuncOp callee = vyre::getCallee(*this, symbols);
  if (!callee)
    return emitOpError("names ")
           << getCalleeAttr() << ", which is not a function of this program";
  if (!llvm::equal(getInputs().getTypes(),
                   ValueRange(callee.getParameterValues()).getTypes()) ||
      !llvm::equal(getResultTypes(), callee.getReturnTypeList())) {
    InFlightDiagnostic error = emitOpError("does not have the types of ")
                               << getCalleeAttr();
    error.attachNote(callee.getLoc()) << "declared here";
    return error;
  }
  for (const BufferUse &use : getBufferUses(*this, symbols))
    if (failed(verifyUse(*this, use)))
      return failure();
  // MLIR gives a dialect no hook on the module, and checking all that each call
  // reaches would take quadratic time. So one call checks for all of them.
  return isFirstCall(*this) ? verifyCallGraph(callee->getParentOp(), symbols)
                            : success();
}
