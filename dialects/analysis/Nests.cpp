#include "dialects/analysis/Nests.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/Sharing.h"

using namespace mlir;
using namespace vyre;

bool vyre::isInside(Value value, Operation *op) {
  return op->isAncestor(value.getParentRegion()->getParentOp());
}

bool vyre::isAvailable(Value value, Operation *op) {
  Operation *holder = value.getParentBlock()->findAncestorOpInBlock(*op);
  Operation *definer = value.getDefiningOp();
  return holder && (!definer || definer->isBeforeInBlock(holder));
}

bool vyre::isPlainOp(Operation *op) {
  return op && op->getNumRegions() == 0 && op->getNumResults() != 0 &&
         isMemoryEffectFree(op);
}

bool vyre::isPlainBlock(Block &block) {
  return llvm::all_of(llvm::make_pointer_range(block.without_terminator()),
                      isPlainOp);
}

bool vyre::isInvariant(Value value, Operation *nest, ValueRange others) {
  llvm::SmallSetVector<Value, 8> seen;
  seen.insert(value);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value each = seen[next];
    if (!isInside(each, nest) || llvm::is_contained(others, each))
      continue;
    if (!isPlainOp(each.getDefiningOp()))
      return false;
    seen.insert_range(each.getDefiningOp()->getOperands());
  }
  return true;
}

bool vyre::hasLoop(Operation *op) {
  return hasOp(op, [](Operation *nested) {
    return isa<ForOp, WhileOp>(nested) || isParallelForm(nested);
  });
}

bool vyre::hasOp(Operation *root, function_ref<bool(Operation *)> predicate) {
  return root
      ->walk([&](Operation *op) {
        return predicate(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

bool vyre::isOrCalls(Operation *op, function_ref<bool(Operation *)> predicate) {
  auto call = dyn_cast<CallOp>(op);
  if (!call)
    return predicate(op);
  SymbolTableCollection symbols;
  return llvm::any_of(
      getReachableFunctions(getCallee(call, symbols)),
      [&](FuncOp reached) { return hasOp(reached, predicate); });
}

llvm::SmallSetVector<Value, 8> vyre::getInputs(Operation *op) {
  llvm::SmallSetVector<Value, 8> inputs;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (nested == op || !isInside(operand, op))
        inputs.insert(operand);
  });
  return inputs;
}

ValueRange vyre::getCounters(Region &region) {
  Operation *owner = region.getParentOp();
  if (isa<ForOp>(owner))
    return region.getArguments().take_front();
  if (!isParallelForm(owner) || isa<PairwiseOp>(owner) ||
      region.getRegionNumber() == 1)
    return {};
  return region.getArguments().take_front(getExtents(owner).size());
}

SmallVector<Value> vyre::getEnclosingCounters(Operation *op,
                                              Operation *outermost) {
  SmallVector<Value> counters;
  for (; op != outermost && !isa<FuncOp>(op); op = op->getParentOp())
    llvm::append_range(counters,
                       llvm::reverse(getCounters(*op->getParentRegion())));
  return counters;
}

bool vyre::isNormalized(ForOp loop) {
  return getConstantIndex(loop.getLower()) == 0 &&
         (!loop.getStep() || getConstantIndex(loop.getStep()) == 1);
}

Value vyre::getExtent(Value counter) {
  auto argument = dyn_cast<BlockArgument>(counter);
  if (!argument || argument.getArgNumber() >=
                       getCounters(*argument.getParentRegion()).size())
    return nullptr;
  Operation *owner = argument.getOwner()->getParentOp();
  if (auto loop = dyn_cast<ForOp>(owner))
    return isNormalized(loop) ? Value(loop.getUpper()) : Value();
  return getExtents(owner)[argument.getArgNumber()];
}

Operation *vyre::getOutermostForm(Operation *op) {
  Operation *outermost = nullptr;
  while ((op = op->getParentOp()))
    if (isParallel(op))
      outermost = op;
  return outermost;
}

static Roots getRoots(Operation *op, bool (BufferUse::*counts)() const) {
  SymbolTableCollection symbols;
  Roots roots;
  op->walk([&](Operation *nested) {
    if (llvm::any_of(nested->getOperandTypes(), llvm::IsaPred<BufferType>))
      for (const BufferUse &use : getBufferUses(nested, symbols))
        if ((use.*counts)())
          roots.insert(getRootBuffer(use.buffer));
  });
  return roots;
}

Roots vyre::getWrittenRoots(Operation *op) {
  Roots written;
  for (Value root : getRoots(op, &BufferUse::writes))
    written.insert_range(getAliases(root));
  return written;
}

Roots vyre::getReadRoots(Operation *op) {
  return getRoots(op, &BufferUse::reads);
}

bool vyre::writesOuterBuffer(Operation *op) {
  return llvm::any_of(getWrittenRoots(op),
                      [&](Value root) { return !isInside(root, op); });
}

SmallVector<Operation *> vyre::getAccessors(Value buffer) {
  llvm::SmallSetVector<Operation *, 8> accessors;
  SmallVector<Value> pending = getAliases(buffer);
  while (!pending.empty())
    for (Operation *user : pending.pop_back_val().getUsers()) {
      if (isView(user))
        pending.push_back(user->getResult(0));
      else if (!isa<DimOp>(user))
        accessors.insert(user);
    }
  return {accessors.begin(), accessors.end()};
}

std::optional<Position> Position::of(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return Position{load.getBuffer(), load.getIndices()};
  if (auto store = dyn_cast<StoreOp>(op))
    return Position{store.getBuffer(), store.getIndices()};
  return std::nullopt;
}

/// Whether two ops give the same result if their operands are the same.
static bool isSameOp(Operation *first, Operation *second) {
  if (!first || !second || first->getName() != second->getName() ||
      first->getNumRegions() != 0 || first->getNumResults() != 1 ||
      first->getNumOperands() != second->getNumOperands() ||
      first->getResult(0).getType() != second->getResult(0).getType() ||
      first->getAttrDictionary() != second->getAttrDictionary())
    return false;
  if (isa<LoadOp>(first))
    return isUnchangedUntil(first, second) || isUnchangedUntil(second, first);
  return isMemoryEffectFree(first);
}

bool Position::isSameAs(const Position &other) const {
  if (indices.size() != other.indices.size())
    return false;
  SmallVector<std::pair<Value, Value>> pending{{buffer, other.buffer}};
  for (auto [mine, theirs] : llvm::zip_equal(indices, other.indices))
    pending.emplace_back(mine, theirs);
  llvm::SmallDenseSet<std::pair<Value, Value>> seen;
  while (!pending.empty()) {
    auto [mine, theirs] = pending.pop_back_val();
    if (mine == theirs || !seen.insert({mine, theirs}).second)
      continue;
    Operation *first = mine.getDefiningOp();
    Operation *second = theirs.getDefiningOp();
    if (!isSameOp(first, second))
      return false;
    for (auto [a, b] : llvm::zip(first->getOperands(), second->getOperands()))
      pending.emplace_back(a, b);
  }
  return true;
}

bool Position::isApartFrom(const Position &other) const {
  // Only some views give different indices different elements.
  return buffer == other.buffer && !isView(buffer.getDefiningOp()) &&
         !isSharedParameter(buffer) &&
         llvm::any_of(llvm::zip_equal(indices, other.indices), [](auto pair) {
           std::optional<int64_t> mine = getConstantIndex(std::get<0>(pair));
           std::optional<int64_t> theirs = getConstantIndex(std::get<1>(pair));
           return mine && theirs && mine != theirs;
         });
}

bool vyre::isUnchangedUntil(Operation *first, Operation *second) {
  Operation *holder = first->getBlock()->findAncestorOpInBlock(*second);
  if (!holder || !first->isBeforeInBlock(holder))
    return false;
  Position position = *Position::of(first);
  Value root = getRootBuffer(position.buffer);
  for (Operation *op = second; op != first;) {
    if (!op->getPrevNode()) {
      op = op->getParentOp();
      if (!isa<IfOp>(op))
        return false;
      continue;
    }
    op = op->getPrevNode();
    if (op != first && getWrittenRoots(op).contains(root) &&
        !(isa<StoreOp>(op) && position.isApartFrom(*Position::of(op))))
      return false;
  }
  return true;
}
