#include "dialects/analysis/SumOrder.h"

#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

static Operation *getOwner(Value argument) {
  return argument.getParentRegion()->getParentOp();
}

DenseSet<Value> vyre::getFollowers(Value source, bool throughMemory) {
  Operation *nest = getOwner(source);
  llvm::SetVector<Value> found;
  DenseSet<Value> written;
  found.insert(source);
  auto noteWrites = [&](Operation *op) {
    for (Value root : getWrittenRoots(op))
      if (written.insert(root).second)
        for (Operation *reader : getAccessors(root))
          if (nest->isProperAncestor(reader))
            found.insert_range(reader->getResults());
  };
  for (size_t next = 0; next < found.size(); ++next)
    for (OpOperand &use : Value(found[next]).getUses()) {
      Operation *op = use.getOwner();
      bool isEnd = op->hasTrait<OpTrait::IsTerminator>();
      Operation *holder = isEnd ? op->getParentOp() : op;
      if (throughMemory && (!isEnd || !isControlFlow(holder)) && holder != nest)
        noteWrites(holder);
      // A loop's carried values are told apart; its counter follows nothing.
      unsigned slot = use.getOperandNumber() + holder->getNumResults() -
                      op->getNumOperands();
      if (auto loop = dyn_cast<ForOp>(holder);
          loop && slot < loop.getNumResults()) {
        if (holder != nest || source != loop.getCounter())
          found.insert(loop.getCarried()[slot]);
        if (holder != nest)
          found.insert(loop.getResult(slot));
      } else if (holder != nest && isEnd && isa<IfOp>(holder)) {
        found.insert(holder->getResult(slot));
      } else if (holder != nest) {
        found.insert_range(holder->getResults());
        if (isa<WhileOp>(holder))
          for (Region &region : holder->getRegions())
            found.insert_range(region.getArguments());
      }
    }
  return {found.begin(), found.end()};
}

llvm::SetVector<Operation *> vyre::getSlice(ValueRange values,
                                            Operation *nest) {
  llvm::SetVector<Operation *> slice;
  for (Values pending(values); !pending.empty();) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || !nest->isProperAncestor(op) || slice.contains(op))
      continue;
    op->walk([&](Operation *nested) { slice.insert(nested); });
    llvm::append_range(pending, getInputs(op));
  }
  return slice;
}

Order vyre::getOrder(SumShape shape) {
  if (shape == SumShape::Contiguous)
    return Order::Halving;
  return shape == SumShape::AcrossOutputs ? Order::Sequential : Order::Blocked;
}

bool SumShapes::follows(Value value, Value counter, bool throughMemory) {
  auto [entry, isNew] = followers[throughMemory].try_emplace(counter);
  if (isNew)
    entry->second = getFollowers(counter, throughMemory);
  return entry->second.contains(value);
}

/// Whether `value` is a counter of step 1, under sums, differences and casts.
bool SumShapes::stepsWith(Value value, Value counter) {
  auto [entry, isNew] = steppers.try_emplace(counter);
  llvm::SetVector<Value> &found = entry->second;
  auto loop = dyn_cast<ForOp>(getOwner(counter));
  if (isNew &&
      (!loop || !loop.getStep() || getConstantIndex(loop.getStep()) == 1)) {
    found.insert(counter);
    for (size_t next = 0; next < found.size(); ++next)
      for (Operation *user : Value(found[next]).getUsers()) {
        Opcode opcode = getOpcode(user);
        bool steps = llvm::is_contained({Opcode::Add, Opcode::Sub, Opcode::Cast,
                                         Opcode::Bitcast},
                                        opcode) ||
                     (opcode == Opcode::Mul &&
                      getConstantBits(user->getOperand(1)) == 1);
        if (steps && isInteger(getDataType(user->getResult(0))))
          found.insert(user->getResult(0));
      }
  }
  return found.contains(value);
}

/// Whether each follows an output that the other does not.
bool SumShapes::crosses(Value first, Value second, ValueRange outputs,
                        bool throughMemory) {
  auto hasOwn = [&](Value one, Value other) {
    return llvm::any_of(outputs, [&](Value output) {
      return follows(one, output, throughMemory) &&
             !follows(other, output, throughMemory);
    });
  };
  return hasOwn(first, second) && hasOwn(second, first);
}

bool SumShapes::followsAny(Value value, ValueRange counters) {
  return llvm::any_of(counters,
                      [&](Value counter) { return follows(value, counter); });
}

bool SumShapes::isGram(Operation *product, ValueRange outputs) {
  if (getOpcode(product) != Opcode::Mul || !isFloat(getTypeOf(product)) ||
      !crosses(product->getOperand(0), product->getOperand(1), outputs, false))
    return false;
  auto getRoots = [&](unsigned factor) {
    Roots roots;
    for (Operation *op : getSlice(product->getOperand(factor),
                                  product->getParentOfType<FuncOp>()))
      if (op->getNumRegions() == 0 && op->getNumResults() != 0 &&
          followsAny(op->getResult(0), outputs))
        roots.insert_range(getReadRoots(op));
    return roots;
  };
  Roots first = getRoots(0);
  return llvm::any_of(getRoots(1),
                      [&](Value root) { return first.contains(root); });
}

SumShape SumShapes::classify(Value counter, ValueRange terms,
                             ValueRange outputs) {
  Operation *loop = getOwner(counter);
  auto followsOutput = [&](Value value) { return followsAny(value, outputs); };
  llvm::SetVector<Operation *> slice = getSlice(terms, loop);
  if (llvm::any_of(slice, [&](Operation *op) { return isGram(op, outputs); }))
    return SumShape::Gram;

  // A call that is given a buffer counts as a load with no known index.
  Values loads;
  bool isWindow = false;
  for (Operation *op : slice)
    for (Value result : op->getResults()) {
      if (op->getNumRegions() == 0 && follows(result, counter, true) &&
          !getReadRoots(op).empty())
        loads.push_back(result);
      isWindow |= stepsWith(result, counter) &&
                  llvm::any_of(outputs, [&](Value output) {
                    return stepsWith(result, output);
                  });
    }
  auto anyCross = [&](bool throughMemory) {
    return llvm::any_of(loads, [&](Value first) {
      return llvm::any_of(loads, [&](Value second) {
        return crosses(first, second, outputs, throughMemory);
      });
    });
  };
  ValueRange bounds =
      isa<ForOp>(loop) ? loop->getOperands().take_front(2) : getExtents(loop);
  bool isSparse = llvm::any_of(
      getSlice(bounds, loop->getParentOfType<FuncOp>()), [&](Operation *op) {
        return isa<LoadOp>(op) && followsOutput(op->getResult(0));
      });
  if (isWindow || isSparse || anyCross(false))
    return SumShape::AcrossOutputs;

  auto isContiguous = [&](Value value) {
    auto load = value.getDefiningOp<LoadOp>();
    return !load || load.getIndices().empty() || !follows(value, counter) ||
           llvm::any_of(getEnclosingCounters(load, loop), [&](Value inner) {
             return !llvm::is_contained(outputs, inner) &&
                    stepsWith(load.getIndices().back(), inner);
           });
  };
  if (llvm::none_of(terms, followsOutput) || llvm::all_of(loads, isContiguous))
    return SumShape::Contiguous;
  return anyCross(true) ? SumShape::AcrossOutputs : SumShape::Strided;
}
