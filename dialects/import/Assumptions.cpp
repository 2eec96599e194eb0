// The ops here are not verified yet, so none of their own accessors is safe.

#include "dialects/import/Assumptions.h"

#include "dialects/Diagnostics.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace vyre;

/// Where a named op of linalg keeps its maps once it has worked them out.
static constexpr StringLiteral memoName = "linalg.memoized_indexing_maps";

static LogicalResult refuse(Operation *op, const Twine &message) {
  return emitCodedError(op->getLoc(), ErrorCode::InvalidProgram)
         << "'" << op->getName() << "' " << message;
}

static LogicalResult checkMatmul(Operation *op) {
  auto maps = op->getAttrOfType<ArrayAttr>("indexing_maps");
  auto hasResult = [](Attribute element) {
    auto map = dyn_cast<AffineMapAttr>(element);
    return map && map.getValue().getNumResults() != 0;
  };
  if (op->getNumOperands() == 3 &&
      (!maps || (maps.size() == 3 && llvm::all_of(maps, hasResult))))
    return success();
  return refuse(op, "needs 3 operands, and for each an indexing map that has "
                    "a result");
}

static bool isPositive(Attribute step) {
  auto integer = dyn_cast<IntegerAttr>(step);
  return integer && integer.getValue().isStrictlyPositive();
}

static int64_t countInputs(Operation *op, StringRef mapName) {
  auto map = op->getAttrOfType<AffineMapAttr>(mapName);
  return map ? map.getValue().getNumInputs() : 0;
}

static LogicalResult checkFor(Operation *op) {
  if (Attribute step = op->getAttr("step"); step && !isPositive(step))
    return refuse(op, "needs a positive step");
  auto counts = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  if (counts && (counts[0] != countInputs(op, "lowerBoundMap") ||
                 counts[1] != countInputs(op, "upperBoundMap")))
    return refuse(op, "needs an operand for each input of its bounds");
  return success();
}

static LogicalResult checkParallel(Operation *op) {
  if (auto steps = op->getAttrOfType<ArrayAttr>("steps");
      steps && !llvm::all_of(steps, isPositive))
    return refuse(op, "needs positive steps");
  if (op->getNumOperands() !=
      countInputs(op, "lowerBoundsMap") + countInputs(op, "upperBoundsMap"))
    return refuse(op, "needs an operand for each input of its bounds");
  for (StringRef name : {"lowerBoundsGroups", "upperBoundsGroups"})
    if (auto groups = op->getAttrOfType<DenseIntElementsAttr>(name);
        groups && llvm::any_of(groups, [](const APInt &size) {
          return size.isNegative();
        }))
      return refuse(op, "has a negative size in '" + name + "'");
  return success();
}

static LogicalResult checkOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "linalg.matmul" || name == "linalg.batch_matmul" ||
      name == "linalg.batch_reduce_matmul")
    return checkMatmul(op);
  if (name == "linalg.reduce" && op->getNumOperands() < 2)
    return refuse(op, "needs an input and an output");
  if (name == "scf.reduce.return" && op->getBlock()->getNumArguments() != 2)
    return refuse(op, "must end a block that has 2 arguments");
  if (name == "affine.for")
    return checkFor(op);
  if (name == "affine.parallel")
    return checkParallel(op);
  return success();
}

/// A verifier trusts the maps that an op remembers, and text can spell any. So
/// each op works them out again.
static LogicalResult checkMemos(ModuleOp module) {
  SmallVector<std::pair<Operation *, Attribute>> memos;
  module.walk([&](Operation *op) {
    if (op->getName().getDialectNamespace() == "linalg")
      if (Attribute memo = op->removeDiscardableAttr(memoName))
        memos.emplace_back(op, memo);
  });
  if (!memos.empty() && failed(verify(module)))
    return failure();
  for (auto [op, memo] : memos)
    if (Attribute actual = op->getAttr(memoName); actual && actual != memo)
      return refuse(op, "has a '" + memoName + "' that is not its maps");
  return success();
}

LogicalResult vyre::checkVerifierAssumptions(ModuleOp module) {
  WalkResult result = module.walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(checkOp(op)); });
  return result.wasInterrupted() ? failure() : checkMemos(module);
}
