#include "dialects/analysis/Folds.h"

#include "dialects/Literal.h"
#include "dialects/analysis/Nests.h"
#include "dialects/analysis/Ranges.h"

using namespace mlir;
using namespace vyre;

static Opcode getCombiner(Opcode opcode) {
  if (opcode == Opcode::Sub || opcode == Opcode::Fma)
    return Opcode::Add;
  return llvm::is_contained({Opcode::Add, Opcode::Mul, Opcode::Min, Opcode::Max,
                             Opcode::Minnum, Opcode::Maxnum, Opcode::And,
                             Opcode::Or, Opcode::Xor},
                            opcode)
             ? opcode
             : Opcode::None;
}

/// Whether an op may continue a chain that arrives at this operand.
static bool mayContinue(OpOperand &use) {
  Opcode opcode = getOpcode(use.getOwner());
  unsigned position = use.getOperandNumber();
  if (opcode == Opcode::Select)
    return position != 0;
  return getCombiner(opcode) != Opcode::None &&
         (opcode != Opcode::Sub || position == 0) &&
         (opcode != Opcode::Fma || position == 2);
}

/// The op that a form applies to one position of its elements, and nothing
/// else.
static Opcode getFormCombiner(Operation *form, unsigned position) {
  Region &combiner = form->getRegion(1);
  if (combiner.empty())
    return Opcode::Add;
  Operation *op = getYielded(combiner)[position].getDefiningOp();
  Value left = combiner.getArgument(position);
  Value right = combiner.getArgument(form->getNumResults() + position);
  return op && getCombiner(getOpcode(op)) == getOpcode(op) &&
                 llvm::equal(op->getOperands(), std::array{left, right}) &&
                 left.hasOneUse()
             ? getOpcode(op)
             : Opcode::None;
}

/// The values that a chain may reach from `start` before `end`.
static llvm::SmallSetVector<Value, 8> findCandidates(Value start,
                                                     OpOperand &end) {
  llvm::SmallSetVector<Value, 8> found;
  found.insert(start);
  for (size_t next = 0; next < found.size(); ++next)
    for (OpOperand &use : Value(found[next]).getUses()) {
      Operation *op = use.getOwner();
      unsigned position = use.getOperandNumber();
      // The initial values are the last operands of a loop or a form.
      unsigned slot = position + op->getNumResults() - op->getNumOperands();
      if (mayContinue(use)) {
        found.insert(op->getResult(0));
      } else if (isa<YieldOp>(op) && op != end.getOwner() &&
                 isa<IfOp, ForOp>(op->getParentOp())) {
        found.insert(op->getParentOp()->getResult(position));
      } else if (isa<ForOp, ReduceOp, ContractOp>(op) &&
                 slot < op->getNumResults()) {
        found.insert(op->getResult(slot));
        if (auto loop = dyn_cast<ForOp>(op))
          found.insert(loop.getCarried()[slot]);
      }
    }
  return found;
}

/// Adds the operands through which a chain reaches `link`, and its other
/// inputs.
static bool stepBack(Value link, function_ref<bool(Value)> isCandidate,
                     Fold &fold, SmallVectorImpl<OpOperand *> &uses) {
  auto result = dyn_cast<OpResult>(link);
  Operation *op =
      result ? result.getOwner() : link.getParentRegion()->getParentOp();
  unsigned slot = result ? result.getResultNumber()
                         : cast<BlockArgument>(link).getArgNumber() - 1;
  auto yielded = [&](unsigned region) {
    return &op->getRegion(region).front().back().getOpOperand(slot);
  };
  auto init = [&] {
    return &op->getOpOperands().take_back(op->getNumResults())[slot];
  };

  Opcode combiner = getCombiner(getOpcode(op));
  fold.isGuarded |= combiner == Opcode::None;
  if (isa<IfOp>(op) || getOpcode(op) == Opcode::Select) {
    fold.inputs.push_back(op->getOperand(0));
    uses.push_back(isa<IfOp>(op) ? yielded(0) : &op->getOpOperand(1));
    uses.push_back(isa<IfOp>(op) ? yielded(1) : &op->getOpOperand(2));
    return true;
  }
  if (isa<ForOp>(op)) {
    llvm::append_range(fold.inputs,
                       op->getOperands().drop_back(op->getNumResults()));
    uses.append({init(), yielded(0)});
    return true;
  }
  if (isa<ReduceOp, ContractOp>(op)) {
    combiner = getFormCombiner(op, slot);
    llvm::append_range(fold.inputs, getExtents(op));
    llvm::append_range(fold.inputs, getYielded(op->getRegion(0)));
    uses.push_back(init());
  } else {
    size_t before = uses.size();
    for (OpOperand &use : op->getOpOperands()) {
      if (mayContinue(use) && isCandidate(use.get()))
        uses.push_back(&use);
      else
        fold.inputs.push_back(use.get());
    }
    if (uses.size() != before + 1)
      return false;
  }
  Opcode earlier = std::exchange(fold.combiner, combiner);
  return combiner != Opcode::None &&
         (earlier == Opcode::None || earlier == combiner);
}

std::optional<Fold> Fold::match(Value start, OpOperand &end) {
  llvm::SmallSetVector<Value, 8> candidates = findCandidates(start, end);
  auto isCandidate = [&](Value value) { return candidates.contains(value); };
  Fold fold;
  fold.links.insert(start);
  SmallVector<OpOperand *> uses{&end};
  for (size_t next = 0; next < uses.size(); ++next) {
    Value link = uses[next]->get();
    if (!isCandidate(link) ||
        (fold.links.insert(link) && !stepBack(link, isCandidate, fold, uses)))
      return std::nullopt;
  }
  llvm::SmallPtrSet<OpOperand *, 8> chained(llvm::from_range, uses);
  for (Value link : fold.links)
    for (OpOperand &use : link.getUses())
      if (!chained.contains(&use))
        fold.escapes.push_back(&use);
  return fold;
}

std::optional<Fold> Fold::match(ForOp loop, unsigned position) {
  return match(loop.getCarried()[position],
               loop.getBody().front().back().getOpOperand(position));
}

/// The load that a store's value is a chain from.
static std::optional<Update> matchUpdate(StoreOp store,
                                         ArrayRef<LoadOp> loads) {
  for (LoadOp load : llvm::reverse(loads)) {
    if (!Position::of(load)->isSameAs(*Position::of(store)) ||
        !isUnchangedUntil(load, store))
      continue;
    std::optional<Fold> fold = Fold::match(load, store.getValueMutable());
    if (fold && fold->escapes.empty() && fold->combiner != Opcode::None)
      return Update{load, store, *std::move(fold)};
  }
  return std::nullopt;
}

SmallVector<Update> vyre::getUpdates(Operation *nest, Value root) {
  llvm::SmallPtrSet<Operation *, 8> accessors(llvm::from_range,
                                              getAccessors(root));
  // The loads that no store has yet been matched with.
  SmallVector<LoadOp> loads;
  SmallVector<Update> updates;
  bool fails = hasOp(nest, [&](Operation *op) {
    if (!accessors.contains(op))
      return false;
    if (auto load = dyn_cast<LoadOp>(op)) {
      loads.push_back(load);
      return false;
    }
    auto store = dyn_cast<StoreOp>(op);
    std::optional<Update> update =
        store ? matchUpdate(store, loads) : std::nullopt;
    if (!update ||
        (!updates.empty() && update->fold.combiner != updates[0].fold.combiner))
      return true;
    llvm::erase(loads, update->load);
    updates.push_back(*std::move(update));
    return false;
  });
  if (fails || !loads.empty())
    updates.clear();
  return updates;
}

bool vyre::isOrderFree(Opcode combiner, DataType type) {
  const OpInfo *info = lookupOp(combiner);
  return info && info->hasLaw(AlgebraicLaw::Associative, type) &&
         info->hasLaw(AlgebraicLaw::Commutative, type);
}

uint64_t vyre::getIdentity(Opcode combiner, DataType type) {
  bool isLeast = combiner == Opcode::Max;
  if (isFloat(type)) {
    if (combiner == Opcode::Minnum || combiner == Opcode::Maxnum)
      return getCanonicalNan(type);
    return *parseLiteral(combiner == Opcode::Add   ? "-0.0"
                         : combiner == Opcode::Mul ? "1.0"
                         : isLeast                 ? "-inf"
                                                   : "inf",
                         type);
  }
  if (combiner == Opcode::Min || combiner == Opcode::Max) {
    if (!isSigned(type))
      return isLeast ? 0 : UINT64_MAX;
    return isLeast ? Range::of(type).low : Range::of(type).high;
  }
  if (combiner == Opcode::And)
    return type == DataType::Bool ? 1 : UINT64_MAX;
  return combiner == Opcode::Mul ? 1 : 0;
}
