#include "dialects/transforms/Loops.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

Values vyre::getLoopCounters(Operation *root) {
  Values counters;
  root->walk([&](ForOp loop) { counters.push_back(loop.getCounter()); });
  return counters;
}

Operation *vyre::rebuild(Operation *op, ValueRange operands, TypeRange types,
                         ArrayRef<unsigned> kept) {
  IrBuilder builder(op);
  Operation *fresh = nullptr;
  if (auto loop = dyn_cast<ForOp>(op))
    fresh = ForOp::create(builder, types, loop.getLower(), loop.getUpper(),
                          loop.getStep(), operands.take_back(types.size()));
  else if (isa<IfOp>(op))
    fresh = IfOp::create(builder, types, operands[0]);
  else
    fresh = WhileOp::create(builder, types, operands);
  for (auto [region, old] : llvm::zip(fresh->getRegions(), op->getRegions()))
    region.takeBody(old);
  for (auto [result, position] : llvm::zip(fresh->getResults(), kept))
    op->getResult(position).replaceAllUsesWith(result);
  op->dropAllUses();
  op->erase();
  return fresh;
}

Operation *vyre::addCarried(Operation *loop, Value init) {
  for (Region &region : loop->getRegions()) {
    Operation &end = region.front().back();
    end.insertOperands(end.getNumOperands(),
                       region.addArgument(init.getType(), init.getLoc()));
  }
  return rebuild(loop, concat(loop->getOperands(), init),
                 ValueRange(concat(loop->getResults(), init)).getTypes(),
                 llvm::to_vector(llvm::seq(loop->getNumResults())));
}

namespace {
/// Marks what is observed, and sweeps the rest.
class Pruner {
public:
  explicit Pruner(Operation *root) : root(root) {}

  Operation *run() {
    root->walk([&](Operation *op) {
      if (isObserved(op))
        pendingOps.push_back(op);
    });
    for (Value result : root->getResults())
      if (!result.use_empty())
        pendingValues.push_back(result);
    while (!pendingOps.empty() || !pendingValues.empty()) {
      if (pendingValues.empty())
        mark(pendingOps.pop_back_val());
      else
        mark(pendingValues.pop_back_val());
    }
    return sweep(root);
  }

private:
  bool isObserved(Operation *op) {
    if (auto store = dyn_cast<StoreOp>(op)) {
      auto alloc = getRootBuffer(store.getBuffer()).getDefiningOp<AllocOp>();
      return !alloc || !root->isAncestor(alloc);
    }
    if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        isa<LoadOp, AllocOp, YieldOp>(op))
      return false;
    return isa<ReturnOp>(op) || !isMemoryEffectFree(op);
  }

  void mark(Operation *op) {
    if (!ops.insert(op).second)
      return;
    if (op != root)
      pendingOps.push_back(op->getParentOp());
    if (isa<ForOp, IfOp>(op)) {
      llvm::append_range(pendingValues,
                         op->getOperands().drop_back(
                             isa<ForOp>(op) ? op->getNumResults() : 0));
      return;
    }
    if (auto loop = dyn_cast<WhileOp>(op)) {
      pendingValues.push_back(getYielded(loop.getBefore())[0]);
      return;
    }
    if (isa<WhileOp>(op->getParentOp()) && !op->getNextNode())
      return;
    llvm::append_range(pendingValues, op->getOperands());
    for (Region &region : op->getRegions())
      if (!region.empty())
        pendingOps.push_back(&region.front().back());
    if (isa<StoreOp, DimOp>(op) || isView(op))
      return;
    for (Value operand : op->getOperands())
      if (Value buffer = getRootBuffer(operand);
          buffer.getDefiningOp<AllocOp>() && isInside(buffer, root) &&
          read.insert(buffer).second)
        llvm::append_range(pendingOps,
                           llvm::make_filter_range(getAccessors(buffer),
                                                   llvm::IsaPred<StoreOp>));
  }

  void mark(Value value) {
    if ((!isInside(value, root) && value.getDefiningOp() != root) ||
        !values.insert(value).second)
      return;
    auto result = dyn_cast<OpResult>(value);
    Operation *op =
        result ? result.getOwner() : value.getParentRegion()->getParentOp();
    pendingOps.push_back(op);
    if (auto loop = dyn_cast<WhileOp>(op))
      return markSources(loop, value);
    auto loop = dyn_cast<ForOp>(op);
    if (loop && !result && value != loop.getCounter())
      pendingValues.push_back(
          op->getResult(cast<BlockArgument>(value).getArgNumber() - 1));
    if (!result || !isa<ForOp, IfOp>(op))
      return;
    for (Region &region : op->getRegions())
      pendingValues.push_back(getYielded(region)[result.getResultNumber()]);
    if (loop)
      pendingValues.push_back(loop.getInits()[result.getResultNumber()]);
  }

  /// A result and an argument of the `do` region are one value of `condition`.
  void markSources(WhileOp loop, Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    unsigned slot = argument ? argument.getArgNumber()
                             : cast<OpResult>(value).getResultNumber();
    if (value.getParentRegion() == &loop.getBefore())
      pendingValues.append(
          {loop.getInits()[slot], getYielded(loop.getAfter())[slot]});
    else
      pendingValues.append(
          {loop.getResult(slot), getYielded(loop.getBefore())[slot + 1]});
  }

  Operation *sweep(Operation *op) {
    if (!ops.contains(op)) {
      op->dropAllDefinedValueUses();
      op->erase();
      return nullptr;
    }
    if (isa<ForOp, IfOp>(op))
      op = eraseResults(op);
    else if (auto loop = dyn_cast<WhileOp>(op))
      op = eraseCarried(loop);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Operation *nested = block.back().getPrevNode(); nested;)
          sweep(std::exchange(nested, nested->getPrevNode()));
    return op;
  }

  Operation *eraseResults(Operation *op) {
    auto loop = dyn_cast<ForOp>(op);
    SmallVector<unsigned> kept;
    SmallVector<Type> types;
    Values operands = loop ? Values() : Values(op->getOperands());
    for (OpResult result : op->getResults())
      if (values.contains(result)) {
        kept.push_back(result.getResultNumber());
        types.push_back(result.getType());
        if (loop)
          operands.push_back(loop.getInits()[kept.back()]);
      }
    if (kept.size() == op->getNumResults())
      return op;
    for (unsigned position : llvm::reverse(llvm::seq(op->getNumResults()))) {
      if (values.contains(op->getResult(position)))
        continue;
      for (Region &region : op->getRegions())
        region.front().back().eraseOperand(position);
      if (loop) {
        loop.getCarried()[position].dropAllUses();
        loop.getBody().eraseArgument(position + 1);
      }
    }
    return rebuild(op, operands, types, kept);
  }

  Operation *eraseCarried(WhileOp loop) {
    Block &before = loop.getBefore().front();
    Block &after = loop.getAfter().front();
    auto eraseArgument = [](Block &block, unsigned slot) {
      block.getArgument(slot).dropAllUses();
      block.eraseArgument(slot);
    };
    Values inits = loop.getInits();
    for (unsigned slot : llvm::reverse(llvm::seq(before.getNumArguments())))
      if (!values.contains(before.getArgument(slot))) {
        inits.erase(inits.begin() + slot);
        after.back().eraseOperand(slot);
        eraseArgument(before, slot);
      }
    auto kept = llvm::to_vector(llvm::seq(loop.getNumResults()));
    for (unsigned slot : llvm::reverse(llvm::seq(loop.getNumResults())))
      if (!values.contains(loop.getResult(slot))) {
        kept.erase(kept.begin() + slot);
        before.back().eraseOperand(slot + 1);
        eraseArgument(after, slot);
      }
    if (inits.size() == loop.getInits().size() &&
        kept.size() == loop.getNumResults())
      return loop;
    return rebuild(loop, inits, after.getArgumentTypes(), kept);
  }

  Operation *root;
  DenseSet<Operation *> ops;
  DenseSet<Value> values;
  DenseSet<Value> read;
  SmallVector<Operation *> pendingOps;
  Values pendingValues;
};
} // namespace

Operation *vyre::prune(Operation *root) { return Pruner(root).run(); }

Value vyre::recompute(IrBuilder &builder, Value value, Operation *nest,
                      IRMapping &mapping) {
  auto isMissing = [&](Value each) {
    return isInside(each, nest) && !mapping.contains(each);
  };
  for (Values pending{value}; !pending.empty();) {
    if (!isMissing(pending.back())) {
      pending.pop_back();
      continue;
    }
    Operation *op = pending.back().getDefiningOp();
    size_t size = pending.size();
    llvm::SmallSetVector<Value, 8> inputs = getInputs(op);
    llvm::copy_if(llvm::reverse(inputs), std::back_inserter(pending),
                  isMissing);
    if (pending.size() == size)
      builder.clone(*op, mapping);
  }
  return mapping.lookupOrDefault(value);
}

Value vyre::createAlloc(IrBuilder &builder, Type element, ValueRange sizes) {
  return AllocOp::create(builder, BufferType::get(element, sizes.size()),
                         sizes);
}

Value vyre::createLoad(IrBuilder &builder, Value buffer, ValueRange indices) {
  return LoadOp::create(builder, builder.getType(getDataType(buffer)), buffer,
                        indices);
}

void vyre::fillCombiner(IrBuilder &builder, Region &region, TypeRange types,
                        ArrayRef<Opcode> combiners) {
  SmallVector<Type> both(types);
  llvm::append_range(both, types);
  builder.fillRegion(region, both, [&](ValueRange pair) {
    Values results;
    for (auto [position, combiner] : llvm::enumerate(combiners))
      results.push_back(builder.apply(
          combiner, {pair[position], pair[types.size() + position]}));
    return results;
  });
}

void vyre::startFromIdentity(Value start, const Fold &fold) {
  DataType type = getDataType(start);
  for (OpOperand &use : llvm::make_early_inc_range(start.getUses())) {
    Operation *op = use.getOwner();
    Opcode opcode = getOpcode(op);
    IrBuilder builder(op);
    if (llvm::is_contained(fold.escapes, &use))
      continue;
    if (!isPlainOp(op) || opcode == Opcode::Select) {
      use.set(builder.constant(type, getIdentity(fold.combiner, type)));
      continue;
    }
    Value term = opcode == Opcode::Fma
                     ? builder.apply(Opcode::Mul, op->getOperands().drop_back())
                     : op->getOperand(1 - use.getOperandNumber());
    op->getResult(0).replaceAllUsesWith(
        opcode == Opcode::Sub ? builder.apply(Opcode::Neg, term) : term);
    op->erase();
  }
}
