#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

static void replace(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// if c { store x, p } else { store y, p }  ->  store (if c { x } else { y }),
/// p
static IfOp mergeStores(IfOp branch) {
  while (true) {
    auto getLast = [](Region &region) {
      return dyn_cast_or_null<StoreOp>(region.front().back().getPrevNode());
    };
    StoreOp first = getLast(branch.getThenRegion());
    StoreOp second = getLast(branch.getElseRegion());
    if (!first || !second ||
        !Position::of(first)->isSameAs(*Position::of(second)) ||
        !llvm::all_of(first->getOperands().drop_front(),
                      [&](Value value) { return isInvariant(value, branch); }))
      return branch;
    for (StoreOp store : {first, second}) {
      Operation *end = store->getNextNode();
      end->insertOperands(end->getNumOperands(), store.getValue());
    }
    second.erase();
    branch =
        cast<IfOp>(rebuild(branch, branch.getCondition(),
                           getYielded(branch.getThenRegion()).getTypes(),
                           llvm::to_vector(llvm::seq(branch.getNumResults()))));
    first->moveAfter(branch);
    first.getValueMutable().assign(branch.getResults().back());
    IrBuilder builder(first);
    IRMapping mapping;
    for (OpOperand &use : first->getOpOperands())
      use.set(recompute(builder, use.get(), branch, mapping));
  }
}

/// Computes the results of a branch before it, if they are cheap. A load
/// outside its buffer is harmless, but one that is not meant to happen could
/// race, or seem to carry a dependence.
static void speculate(IfOp branch, const Roots &written) {
  auto getArm = [&](unsigned arm) {
    return getYielded(branch->getRegion(arm));
  };
  Values both = concat(getArm(0), getArm(1));
  llvm::SetVector<Operation *> slice = getSlice(both, branch);
  size_t cost = 0;
  for (Operation *op : slice) {
    auto load = dyn_cast<LoadOp>(op);
    if (load ? written.contains(getRootBuffer(load.getBuffer()))
             : !isPlainOp(op))
      return;
    cost += getCost(op);
  }
  if (cost > maxRepeatedCost)
    return;
  IrBuilder builder(branch);
  for (Region &region : branch->getRegions())
    for (Operation &op : llvm::make_early_inc_range(region.front()))
      if (slice.contains(&op))
        op.moveBefore(branch);
  for (auto [result, x, y] :
       llvm::zip_equal(branch.getResults(), getArm(0), getArm(1)))
    result.replaceAllUsesWith(
        x == y ? x
               : builder.apply(Opcode::Select, {branch.getCondition(), x, y}));
  prune(branch);
}

/// Whether a condition compares a carried value, and chooses the next one.
static bool isChoice(Value condition) {
  auto loop = dyn_cast<ForOp>(condition.getParentRegion()->getParentOp());
  return loop && llvm::any_of(condition.getUsers(), [&](Operation *user) {
           return getOpcode(user) == Opcode::Select &&
                  llvm::any_of(user->getOperands().drop_front(), [&](Value
                                                                         arm) {
                    return getDataType(arm) != DataType::Bool &&
                           llvm::is_contained(loop.getCarried(), arm) &&
                           llvm::any_of(arm.getUsers(), [](Operation *other) {
                             return other->getNumResults() == 1 &&
                                    other->getResultTypes()[0].isInteger(1);
                           });
                  });
         });
}

/// `found or c` is `select(c, true, found)`, and so part of what `c` chooses.
static void joinChoices(ForOp loop) {
  for (auto [carried, next] :
       llvm::zip_equal(loop.getCarried(), getYielded(loop.getBody()))) {
    Operation *op = next.getDefiningOp();
    if (getOpcode(op) != Opcode::Or ||
        !llvm::is_contained(op->getOperands(), carried))
      continue;
    Value condition = op->getOperand(op->getOperand(0) == carried);
    IrBuilder builder(op);
    if (getDataType(next) == DataType::Bool && isChoice(condition))
      replace(op, builder.apply(Opcode::Select,
                                {condition, builder.boolean(true), carried}));
  }
}

namespace {
class SelectRewriter {
public:
  void visit(Operation *select) {
    if (Value better = rewrite(select)) {
      replace(select, better);
      if (getOpcode(better.getDefiningOp()) == Opcode::Select)
        visit(better.getDefiningOp());
    }
  }

private:
  /// Selects that share a condition must still share one afterwards.
  Value share(IrBuilder &builder, Opcode opcode, Value x, Value y = nullptr) {
    Value &known = conditions[{builder.getInsertionBlock(), opcode, x, y}];
    if (!known || !isAvailable(known, &*builder.getInsertionPoint()))
      known = builder.apply(opcode, y ? Values{x, y} : Values{x});
    return known;
  }

  Value rewrite(Operation *select) {
    IrBuilder builder(select);
    Value condition = select->getOperand(0);
    Value x = select->getOperand(1);
    Value y = select->getOperand(2);
    DataType type = getDataType(x);
    if (type == DataType::Bool && !isChoice(condition))
      for (unsigned side : {1, 2})
        if (auto bits = getConstantBits(select->getOperand(side))) {
          if ((side == 1) != (*bits == 1))
            condition = share(builder, Opcode::Not, condition);
          return builder.apply(*bits ? Opcode::Or : Opcode::And,
                               {select->getOperand(3 - side), condition});
        }

    // select(p, select(q, x, y), y) -> select(p and q, x, y), and its mirrors.
    for (unsigned side : {1, 2}) {
      Operation *inner = select->getOperand(side).getDefiningOp();
      Value kept = select->getOperand(3 - side);
      if (getOpcode(inner) != Opcode::Select || !inner->hasOneUse() ||
          !isa<BlockArgument>(kept) ||
          !llvm::is_contained(inner->getOperands().drop_front(), kept))
        continue;
      bool takesFirst = inner->getOperand(2) == kept;
      Value outer =
          side == 1 ? condition : share(builder, Opcode::Not, condition);
      Value test = takesFirst
                       ? inner->getOperand(0)
                       : share(builder, Opcode::Not, inner->getOperand(0));
      return builder.apply(Opcode::Select,
                           {share(builder, Opcode::And, outer, test),
                            inner->getOperand(takesFirst ? 1 : 2), kept});
    }

    // select(x < y, x, y) -> min(x, y), where nothing else needs the
    // comparison.
    Operation *test = condition.getDefiningOp();
    Opcode opcode = getOpcode(test);
    bool isLess = opcode == Opcode::Lt || opcode == Opcode::Le;
    if ((isLess || opcode == Opcode::Gt || opcode == Opcode::Ge) &&
        isInteger(type) && condition.hasOneUse() && x != y &&
        llvm::is_contained(test->getOperands(), x) &&
        llvm::is_contained(test->getOperands(), y))
      return builder.apply(isLess == (test->getOperand(0) == x) ? Opcode::Min
                                                                : Opcode::Max,
                           {x, y});

    // select(p, f(a, b), f(a, c)) -> f(a, select(p, b, c))
    Operation *first = x.getDefiningOp();
    Operation *second = y.getDefiningOp();
    if (!isPlainOp(first) || !isPlainOp(second) || first == second ||
        first->getName() != second->getName() || first->getNumOperands() != 2 ||
        !first->hasOneUse() || !second->hasOneUse() ||
        !llvm::equal(first->getOperandTypes(), second->getOperandTypes()))
      return nullptr;
    for (unsigned same : {0, 1})
      if (first->getOperand(same) == second->getOperand(same)) {
        Values operands = first->getOperands();
        operands[1 - same] =
            builder.apply(Opcode::Select, {condition, operands[1 - same],
                                           second->getOperand(1 - same)});
        Value hoisted = builder.apply(getOpcode(first), operands);
        visit(operands[1 - same].getDefiningOp());
        return hoisted;
      }
    return nullptr;
  }

  DenseMap<std::tuple<Block *, Opcode, Value, Value>, Value> conditions;
};
} // namespace

/// The `index` that a narrower integer was cast from without loss, or null.
static Value getExactSource(Value narrow) {
  Operation *op = narrow.getDefiningOp();
  if (getOpcode(op) != Opcode::Cast || getTypeOf(op) != DataType::Index ||
      !isSigned(getDataType(narrow)) ||
      !Range::of(getDataType(narrow)).contains(Ranges().get(op->getOperand(0))))
    return nullptr;
  return op->getOperand(0);
}

/// In `if (x[i] > x[best]) best = i`, carries `x[best]` beside `best`.
static void carryLoadedKey(ForOp loop, const Roots &written) {
  Block &body = loop.getBody().front();
  for (LoadOp load : llvm::to_vector(body.getOps<LoadOp>())) {
    if (written.contains(getRootBuffer(load.getBuffer())))
      continue;
    for (unsigned position : llvm::seq(loop.getNumResults())) {
      Value best = loop.getCarried()[position];
      Operation *choice = getYielded(loop.getBody())[position].getDefiningOp();
      if (getOpcode(choice) != Opcode::Select ||
          !isInvariant(load.getBuffer(), loop) ||
          !llvm::is_contained(choice->getOperands().drop_front(), best) ||
          llvm::all_of(load.getIndices(),
                       [&](Value index) { return isInvariant(index, loop); }) ||
          !llvm::all_of(load.getIndices(), [&](Value index) {
            return isInvariant(index, loop, best);
          }))
        continue;
      auto loadAt = [&](IrBuilder &builder, Value index) {
        IRMapping mapping;
        mapping.map(best, index);
        if (Value wide = getExactSource(index))
          for (Operation *user : best.getUsers())
            if (getOpcode(user) == Opcode::Cast &&
                user->getResult(0).getType() == wide.getType())
              mapping.map(user->getResult(0), wide);
        return recompute(builder, load, loop, mapping);
      };
      IrBuilder builder(loop);
      loop = cast<ForOp>(
          addCarried(loop, loadAt(builder, loop.getInits()[position])));
      Value key = body.getArguments().back();
      builder.setInsertionPointAfter(choice);
      Values operands = choice->getOperands();
      for (Value &operand : llvm::drop_begin(operands))
        operand = operand == best ? key : loadAt(builder, operand);
      body.back().getOpOperands().back().set(
          builder.apply(Opcode::Select, operands));
      replace(load, key);
      break;
    }
  }
}

void lift::convertGuards(Operation *loop) {
  Operation *top = loop;
  while (!isa<FuncOp>(top->getParentOp()))
    top = top->getParentOp();
  std::optional<Roots> written;
  auto getWritten = [&]() -> const Roots & {
    return written ? *written : written.emplace(getWrittenRoots(top));
  };
  // Inner loops and forms have had their turn.
  std::function<void(Block &)> visit = [&](Block &block) {
    for (IfOp branch : llvm::to_vector(block.getOps<IfOp>())) {
      if (hasTag(branch, Tag::Versioned))
        continue;
      for (Region &region : branch->getRegions())
        visit(region.front());
      speculate(mergeStores(branch), getWritten());
    }
  };
  Block &body = loop->getRegion(0).front();
  visit(body);

  SelectRewriter rewriter;
  for (Operation &op : llvm::make_early_inc_range(body))
    if (getOpcode(&op) == Opcode::Select && !op.use_empty())
      rewriter.visit(&op);
  if (isa<ForOp>(loop) && loop->getNumResults() != 0) {
    joinChoices(cast<ForOp>(loop));
    carryLoadedKey(cast<ForOp>(loop), getWritten());
  }
}
