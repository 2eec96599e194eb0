// Passes values from access to access without memory.
//
// A load outside its buffer gives 0 whatever was stored. So a stored value is
// forwarded only to an element known to be in bounds, or to a load that bears
// on nothing but that same element.

#include "dialects/Sizes.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"
#include "dialects/transforms/Cells.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

static constexpr size_t maxCellCount = 32;
/// How far back an equal access is looked for.
static constexpr size_t maxOpenAccesses = 32;

/// Whether all that `load` can change is what is stored at its own position.
static bool isClosed(LoadOp load) {
  auto isOwnStore = [&](Operation *op) {
    return isa<StoreOp>(op) && Position::of(op)->isSameAs(*Position::of(load));
  };
  llvm::SetVector<Value> reached;
  reached.insert(load);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : Value(reached[next]).getUses()) {
      Operation *op = use.getOwner();
      Operation *holder = isa<YieldOp>(op) ? op->getParentOp() : op;
      unsigned slot = use.getOperandNumber() + holder->getNumResults() -
                      op->getNumOperands();
      if (isOwnStore(op) && use.getOperandNumber() == 0)
        continue;
      if (isa<ForOp>(holder) && slot < holder->getNumResults()) {
        // The next trip may have another position.
        if (llvm::any_of(load->getOperands(),
                         [&](Value value) { return isInside(value, holder); }))
          return false;
        reached.insert(holder->getResult(slot));
        reached.insert(cast<ForOp>(holder).getCarried()[slot]);
      } else if (isa<IfOp>(holder) && op != holder) {
        reached.insert(holder->getResult(slot));
      } else if (isa<IfOp>(op)) {
        if (hasOp(op, [&](Operation *nested) {
              return !isOwnStore(nested) && !isPlainOp(nested) &&
                     !isa<IfOp, YieldOp, LoadOp>(nested);
            }))
          return false;
        reached.insert_range(op->getResults());
      } else if ((isPlainOp(op) && !isView(op)) ||
                 (isa<ReduceOp, ContractOp>(op) &&
                  slot < op->getNumResults())) {
        reached.insert_range(op->getResults());
      } else {
        return false;
      }
    }
  return true;
}

/// The bounds that an access must meet. Fails for a view other than a `pick`.
static bool assumeInBounds(Operation *access, Dependences &facts) {
  Position position = *Position::of(access);
  Value buffer = position.buffer;
  Values indices = position.indices;
  for (; auto pick = buffer.getDefiningOp<PickOp>(); buffer = pick.getSource())
    indices = concat(pick.getIndices(), indices);
  if (isView(buffer.getDefiningOp()))
    return false;
  IrBuilder builder(access);
  builder.setInsertionPointAfterValue(buffer);
  return llvm::all_of(llvm::enumerate(indices), [&](auto entry) {
    return facts.assume(
        IsWithin{entry.value(), getSize(builder, buffer, entry.index())});
  });
}

static bool isInBounds(Operation *access) {
  Dependences facts(access);
  return assumeInBounds(access, facts) && facts.assumptions.empty();
}

void lift::forwardLocals(FuncOp function) {
  SmallVector<AllocOp> allocs;
  function.walk([&](AllocOp alloc) {
    if (!isOffLimits(alloc))
      allocs.push_back(alloc);
  });
  for (AllocOp alloc : allocs)
    if (isVariable(alloc))
      promoteVariable(alloc);
}

/// `open` holds earlier accesses whose element no op since may have written.
static void forwardBlock(Block &block, SmallVector<Operation *> open) {
  // The stores of this block that nothing since may have read.
  llvm::SmallPtrSet<Operation *, 4> unread;
  auto getRoot = [](Operation *op) {
    return getRootBuffer(Position::of(op)->buffer);
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isPlainOp(&op))
      continue;
    std::optional<Position> position = Position::of(&op);
    Operation *same = nullptr;
    for (Operation *earlier : open)
      if (position && position->isSameAs(*Position::of(earlier)))
        same = earlier;
    if (auto load = dyn_cast<LoadOp>(op);
        load && same &&
        (isa<LoadOp>(same) || isClosed(load) || isInBounds(load))) {
      load.replaceAllUsesWith(isa<LoadOp>(same) ? same->getResult(0)
                                                : same->getOperand(0));
      load.erase();
      continue;
    }
    if (isa<IfOp>(op))
      for (Region &region : op.getRegions())
        forwardBlock(region.front(), open);

    Roots read = getReadRoots(&op);
    Roots written = getWrittenRoots(&op);
    unread.remove_if(
        [&](Operation *store) { return read.contains(getRoot(store)); });
    llvm::erase_if(open, [&](Operation *earlier) {
      return written.contains(getRoot(earlier)) &&
             !(position && position->isApartFrom(*Position::of(earlier)));
    });
    if (isa<StoreOp>(op)) {
      if (same && unread.erase(same))
        same->erase();
      unread.insert(&op);
    }
    if (position)
      open.push_back(&op);
    if (open.size() > maxOpenAccesses)
      open.erase(open.begin());
  }
}

void lift::forwardAccesses(Operation *root) {
  if (!isa<FuncOp>(root))
    return forwardBlock(root->getRegion(0).front(), {});
  root->walk([](Operation *op) {
    if (isa<FuncOp, ForOp, MapOp>(op) && !isOffLimits(op))
      forwardBlock(op->getRegion(0).front(), {});
  });
}

bool lift::carryCells(Value counter, Versions &versions) {
  ForOp loop = getLoop(counter);
  Dependences facts(loop);
  SmallVector<Access> accesses = facts.getAccesses(loop);
  Roots written = getWrittenRoots(loop);
  DenseMap<Operation *, const Access *> byOp;
  SmallVector<Operation *> invariant;
  for (const Access &access : accesses)
    if (std::optional<Position> position = Position::of(access.op);
        position && written.contains(access.root) &&
        llvm::none_of(concat(position->buffer, position->indices),
                      [&](Value value) { return isInside(value, loop); })) {
      invariant.push_back(access.op);
      byOp[access.op] = &access;
    }
  if (invariant.size() > maxCellCount * maxCellCount)
    return false;

  SmallVector<Cell> cells = groupByPosition(invariant);
  llvm::erase_if(cells, [&](const Cell &cell) {
    Operation *const *store = llvm::find_if(cell, llvm::IsaPred<StoreOp>);
    if (store == cell.end() || !canCarry(cell, loop))
      return true;
    // The new accesses stand outside the loop, and so under none of its guards.
    Access element = *byOp[*store];
    element.site = &loop.getBody().front().back();
    size_t assumed = facts.assumptions.size();
    bool isAlone = llvm::none_of(accesses, [&](const Access &other) {
      return !llvm::is_contained(cell, other.op) &&
             facts.mayConflict(element, other, counter, Trips::Any);
    });
    if (isAlone && (llvm::all_of(cell,
                                 [](Operation *op) {
                                   auto load = dyn_cast<LoadOp>(op);
                                   return !load || isClosed(load);
                                 }) ||
                    assumeInBounds(*store, facts)))
      return false;
    facts.assumptions.truncate(assumed);
    return true;
  });
  versions.require(facts);
  for (const Cell &cell : cells)
    carryCell(cell, getLoop(counter));
  return !cells.empty();
}

bool lift::recomputePrevious(Value counter, Versions &) {
  ForOp loop = getLoop(counter);
  Roots written = getWrittenRoots(loop);
  bool changed = false;
  for (auto [carried, init, next] : llvm::zip_equal(
           loop.getCarried(), loop.getInits(), getYielded(loop.getBody()))) {
    auto isCarried = [&](Value value) {
      return llvm::is_contained(loop.getCarried(), value);
    };
    auto canRepeat = [&](Operation *op) {
      return llvm::none_of(op->getOperands(), isCarried) &&
             (isa<LoadOp>(op)
                  ? !written.contains(getRootBuffer(op->getOperand(0)))
                  : isPlainOp(op));
    };
    if (carried.use_empty() || isCarried(next) ||
        !llvm::all_of(getSlice(next, loop), canRepeat))
      continue;
    IrBuilder builder(&loop.getBody().front().front());
    IRMapping mapping;
    mapping.map(
        counter,
        builder.apply(Opcode::Max, builder.apply(Opcode::Sub, counter, 1), 0));
    Value previous = recompute(builder, next, loop, mapping);
    carried.replaceAllUsesWith(
        builder.apply(Opcode::Select,
                      {builder.apply(Opcode::Eq, counter, 0), init, previous}));
    changed = true;
  }
  return changed;
}
