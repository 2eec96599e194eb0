#include "dialects/analysis/Sharing.h"

using namespace mlir;
using namespace vyre;

static constexpr llvm::StringLiteral sharedAttrName = "vyre.shared";

void vyre::setSharedParameters(FuncOp function, const Roots &shared) {
  SmallVector<int64_t> numbers;
  for (Value parameter : shared)
    numbers.push_back(cast<BlockArgument>(parameter).getArgNumber());
  if (numbers.empty())
    function->removeDiscardableAttr(sharedAttrName);
  else
    function->setDiscardableAttr(
        sharedAttrName, DenseI64ArrayAttr::get(function.getContext(), numbers));
}

/// The numbers of the shared parameters, if `buffer` is one of them.
static ArrayRef<int64_t> getSharers(Value buffer) {
  auto parameter = dyn_cast<BlockArgument>(buffer);
  if (!parameter)
    return {};
  auto numbers = dyn_cast_or_null<DenseI64ArrayAttr>(
      parameter.getOwner()->getParentOp()->getDiscardableAttr(sharedAttrName));
  if (!numbers ||
      !llvm::is_contained(numbers.asArrayRef(), parameter.getArgNumber()))
    return {};
  return numbers;
}

bool vyre::isSharedParameter(Value buffer) {
  return !getSharers(buffer).empty();
}

SmallVector<Value> vyre::getAliases(Value buffer) {
  SmallVector<Value> aliases{buffer};
  auto add = [&](Value other) {
    if (other != buffer && isa<BufferType>(other.getType()))
      aliases.push_back(other);
  };
  if (auto call = buffer.getDefiningOp<CallOp>())
    llvm::for_each(call->getResults(), add);
  for (int64_t number : getSharers(buffer))
    add(buffer.getParentBlock()->getArgument(number));
  return aliases;
}

bool vyre::mayRepeatElements(Value buffer) {
  for (Operation *view; isView(view = buffer.getDefiningOp());
       buffer = view->getOperand(0))
    if (auto slice = dyn_cast<SliceOp>(view);
        isa<BroadcastOp>(view) || (slice && !slice.getSteps().empty()))
      return true;
  return false;
}
