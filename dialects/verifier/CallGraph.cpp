#include "dialects/verifier/CallGraph.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/verifier/Context.h"

#include "mlir/IR/Iterators.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace vyre;

template <typename RegionOrOp>
static bool hasCall(RegionOrOp &root) {
  return root
      .template walk<WalkOrder::PostOrder, ReverseIterator>(
          [](CallOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool vyre::isFirstCall(CallOp call) {
  for (Operation *op = call; !op->hasTrait<OpTrait::SymbolTable>();
       op = op->getParentOp()) {
    for (Operation *before = op->getPrevNode(); before;
         before = before->getPrevNode())
      if (hasCall(*before))
        return false;
    if (llvm::any_of(op->getParentOp()->getRegions().take_front(
                         op->getParentRegion()->getRegionNumber()),
                     hasCall<Region>))
      return false;
  }
  return true;
}

namespace {
/// What a function reaches. One op of each restricted kind stands for them all.
struct Reach {
  Operation *needsHost = nullptr;
  Operation *notForCombiner = nullptr;
  /// Its calls that are not yet counted in, the first of them last.
  SmallVector<CallOp> pending;
  bool isOpen = true;
};
} // namespace

static Reach findOwnReach(FuncOp function) {
  Reach reach;
  function.getBody().walk([&](Operation *op) {
    if (!reach.needsHost && !getHostReason(op).empty())
      reach.needsHost = op;
    if (!reach.notForCombiner && !getCombinerReason(op).empty())
      reach.notForCombiner = op;
    if (auto call = dyn_cast<CallOp>(op))
      reach.pending.push_back(call);
  });
  std::ranges::reverse(reach.pending);
  return reach;
}

LogicalResult vyre::verifyCallGraph(Operation *module,
                                    SymbolTableCollection &symbols) {
  // A depth-first search, off the host's stack.
  std::map<Operation *, Reach> reaches;
  SmallVector<Reach *> open;
  auto enter = [&](FuncOp function) {
    if (reaches.contains(function))
      return false;
    open.push_back(&(reaches[function] = findOwnReach(function)));
    return true;
  };

  for (FuncOp root : module->getRegion(0).getOps<FuncOp>())
    for (enter(root); !open.empty();) {
      Reach &caller = *open.back();
      if (caller.pending.empty()) {
        open.pop_back_val()->isOpen = false;
        continue;
      }
      CallOp call = caller.pending.back();
      FuncOp function = getCallee(call, symbols);
      if (function && enter(function))
        continue;
      caller.pending.pop_back();
      if (!function)
        continue;

      const Reach &callee = reaches[function];
      if (callee.isOpen)
        return call.emitOpError("is recursive: it reaches @")
               << call->getParentOfType<FuncOp>().getSymName()
               << " again; use a loop";
      for (auto kind : {&Reach::needsHost, &Reach::notForCombiner}) {
        if (callee.*kind && failed(verifyPlace(callee.*kind, call)))
          return failure();
        if (!(caller.*kind))
          caller.*kind = callee.*kind;
      }
    }
  return success();
}

void vyre::attachCallChain(InFlightDiagnostic &error, Operation *root,
                           Operation *op) {
  // A breadth-first search, which keeps the call that first met each function.
  SymbolTableCollection symbols;
  llvm::MapVector<Operation *, std::pair<CallOp, Operation *>> met;
  met[root] = {};
  for (size_t next = 0; next < met.size(); ++next) {
    Operation *caller = met.getArrayRef()[next].first;
    caller->walk([&](CallOp call) {
      if (FuncOp callee = getCallee(call, symbols))
        met.try_emplace(callee, call, caller);
    });
  }
  SmallVector<CallOp> chain;
  for (auto link = met.lookup(op->getParentOfType<FuncOp>()); link.first;
       link = met.lookup(link.second))
    chain.push_back(link.first);
  for (CallOp call : llvm::reverse(chain))
    error.attachNote(call.getLoc())
        << "reached through this call of " << call.getCalleeAttr();
}
