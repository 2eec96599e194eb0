#include "ir/Structure.h"

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/Ops.h"

#include <deque>

using namespace mlir;
using namespace vyre;

namespace {
/// How far regions nest, and how long a chain of views is.
struct Depth {
  unsigned regions = 0;
  unsigned views = 0;
};

struct Function {
  /// At first of its own ops; once `state` is Done, of its callees' too.
  Depth depth;
  /// Each call, with the depth at which it stands.
  SmallVector<std::pair<CallOp, Depth>> calls;
  enum class State : uint8_t { New, Open, Done } state = State::New;
};

class StructureVerifier {
public:
  LogicalResult verify(ModuleOp module);

private:
  LogicalResult verifyRegion(Region &region, unsigned depth, Function &owner);
  LogicalResult verifyOp(Operation &op, unsigned depth, Function &owner);
  LogicalResult verifyCalls(Function &root);

  /// The values in scope, each with the views between it and its root.
  llvm::DenseMap<Value, unsigned> scope;
  llvm::DenseMap<StringAttr, Function *> functionsByName;
};
} // namespace

/// Raises `deepest` to what `op` reaches.
static LogicalResult deepen(Depth &deepest, Depth reached, Operation *op) {
  deepest = {std::max(deepest.regions, reached.regions),
             std::max(deepest.views, reached.views)};
  if (std::max(reached.regions, reached.views) <= maxNesting)
    return success();
  return emitCodedError(op->getLoc(), ErrorCode::LimitExceeded)
         << (reached.views > maxNesting ? "views" : "regions and calls")
         << " nest more than " << maxNesting << " deep";
}

/// MLIR does not check that a single operand among several lists is present.
static LogicalResult verifySingleOperands(Operation &op) {
  ArrayRef<int32_t> singles;
  if (auto loop = dyn_cast<ForOp>(op))
    singles = ArrayRef(loop.getProperties().operandSegmentSizes).take_front(2);
  else if (auto view = dyn_cast<SliceOp>(op))
    singles = ArrayRef(view.getProperties().operandSegmentSizes).take_front(1);
  for (int32_t size : singles)
    if (size != 1)
      return op.emitOpError("has ") << size << " operands where it needs one";
  return success();
}

LogicalResult StructureVerifier::verifyOp(Operation &op, unsigned depth,
                                          Function &owner) {
  const OpInfo *info = lookupOp(&op);
  if (!info)
    return emitCodedError(op.getLoc(), ErrorCode::UnknownOp)
           << "'" << op.getName() << "' is not an op of vyre";
  if (depth == 0 && !isa<FuncOp>(op))
    return op.emitOpError("must stand in a function");
  for (NamedAttribute attribute : op.getDiscardableAttrs())
    if (!isDeclaration(&op, attribute) &&
        (!info->hasWidth || attribute.getName() != widthAttrName))
      return op.emitOpError("cannot have the attribute ")
             << attribute.getName();

  Depth here{depth, 0};
  for (OpOperand &operand : op.getOpOperands()) {
    auto found = scope.find(operand.get());
    if (found == scope.end()) {
      InFlightDiagnostic error = op.emitOpError("uses a value before its "
                                                "definition, or outside the "
                                                "region that defines it");
      error.attachNote(operand.get().getLoc()) << "defined here";
      return error;
    }
    here.views = std::max(here.views, found->second);
  }
  if (auto call = dyn_cast<CallOp>(op))
    owner.calls.emplace_back(call, here);
  here.views = isView(&op) ? here.views + 1 : 0;
  here.regions += op.getNumRegions() != 0;
  if (failed(verifySingleOperands(op)) ||
      failed(deepen(owner.depth, here, &op)))
    return failure();

  for (Region &region : op.getRegions())
    if (failed(verifyRegion(region, here.regions, owner)))
      return failure();
  for (Value result : op.getResults())
    scope[result] = here.views;
  return success();
}

LogicalResult StructureVerifier::verifyRegion(Region &region, unsigned depth,
                                              Function &owner) {
  if (!region.empty() && !region.hasOneBlock())
    return region.getParentOp()->emitOpError("has a region of several blocks");
  for (Value argument : region.getArguments())
    scope[argument] = 0;
  for (Operation &op : region.getOps())
    if (failed(verifyOp(op, depth, owner)))
      return failure();
  for (Value argument : region.getArguments())
    scope.erase(argument);
  for (Operation &op : region.getOps())
    for (Value result : op.getResults())
      scope.erase(result);
  return success();
}

/// Adds each callee's depth to its caller's, without recursion. Unknown callees
/// and cycles are passed over: the verifier names those.
LogicalResult StructureVerifier::verifyCalls(Function &root) {
  SmallVector<Function *> open{&root};
  while (!open.empty()) {
    Function &caller = *open.back();
    caller.state = Function::State::Open;
    if (caller.calls.empty()) {
      open.pop_back_val()->state = Function::State::Done;
      continue;
    }
    auto [call, site] = caller.calls.back();
    FlatSymbolRefAttr name = call.getCalleeAttr();
    Function *callee = name ? functionsByName.lookup(name.getAttr()) : nullptr;
    if (callee && callee->state == Function::State::New) {
      open.push_back(callee);
      continue;
    }
    if (callee && callee->state == Function::State::Done &&
        failed(deepen(caller.depth,
                      {site.regions + callee->depth.regions,
                       site.views + callee->depth.views},
                      call)))
      return failure();
    caller.calls.pop_back();
  }
  return success();
}

LogicalResult StructureVerifier::verify(ModuleOp module) {
  // The dialect judges its own attributes, which are the permissions.
  for (NamedAttribute attribute : module->getAttrs())
    if (!attribute.getName().strref().starts_with("vyre."))
      return module.emitError("a program cannot have the attribute ")
             << attribute.getName();
  if (!module.getBodyRegion().hasOneBlock())
    return module.emitError("a program must be one block of functions");

  std::deque<Function> functions;
  for (Operation &op : module.getOps()) {
    if (failed(verifyOp(op, 0, functions.emplace_back())))
      return failure();
    if (StringAttr name = cast<FuncOp>(op).getSymNameAttr())
      functionsByName.try_emplace(name, &functions.back());
  }
  for (Function &function : functions)
    if (failed(verifyCalls(function)))
      return failure();
  return success();
}

LogicalResult vyre::verifyStructure(ModuleOp module) {
  return StructureVerifier().verify(module);
}
