#include "dialects/transforms/Cells.h"

#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

SmallVector<Cell> vyre::groupByPosition(ArrayRef<Operation *> ops) {
  SmallVector<Cell> cells;
  for (Operation *op : ops) {
    Cell *cell = llvm::find_if(cells, [&](const Cell &each) {
      return Position::of(each[0])->isSameAs(*Position::of(op));
    });
    (cell == cells.end() ? cells.emplace_back() : *cell).push_back(op);
  }
  return cells;
}

bool vyre::canThread(const Cell &cell, Operation *outer) {
  for (Operation *store : llvm::make_filter_range(cell, llvm::IsaPred<StoreOp>))
    for (Operation *op = store->getParentOp(); op != outer;
         op = op->getParentOp())
      if (!isControlFlow(op))
        return false;
  return true;
}

namespace {
class Threader {
public:
  /// With a `marker`, the accesses stay, and each store counts as storing that.
  Threader(const Cell &cell, Block &top, Value marker) : marker(marker) {
    for (Operation *access : cell)
      for (Operation *op = access; op != top.getParentOp();
           op = op->getParentOp())
        holders[op] |= isa<StoreOp>(access);
  }

  Value thread(Block &block, Value current) {
    for (Operation &op : llvm::make_early_inc_range(block))
      if (auto found = holders.find(&op); found != holders.end()) {
        bool stores = found->second;
        holders.erase(found);
        current = visit(&op, stores, current);
      }
    return current;
  }

private:
  Value visit(Operation *op, bool stores, Value current) {
    if (op->getNumRegions() == 0) {
      if (marker)
        return stores ? marker : current;
      if (stores)
        current = op->getOperand(0);
      else
        op->getResult(0).replaceAllUsesWith(current);
      op->erase();
      return current;
    }
    if (!stores) {
      for (Region &region : op->getRegions())
        if (!region.empty())
          thread(region.front(), current);
      return current;
    }

    if (!isa<IfOp>(op)) {
      op = addCarried(op, current);
      for (Region &region : op->getRegions()) {
        Value last = thread(region.front(), region.getArguments().back());
        region.front().back().getOpOperands().back().set(last);
      }
      return op->getResults().back();
    }
    for (Region &region : op->getRegions()) {
      Value last = thread(region.front(), current);
      Operation &end = region.front().back();
      end.insertOperands(end.getNumOperands(), last);
    }
    return rebuild(op, op->getOperands(),
                   getYielded(op->getRegion(0)).getTypes(),
                   llvm::to_vector(llvm::seq(op->getNumResults())))
        ->getResults()
        .back();
  }

  Value marker;
  /// The accesses and the ops around them, and whether each has a store.
  DenseMap<Operation *, bool> holders;
};
} // namespace

Value vyre::threadCell(const Cell &cell, Block &block, Value initial) {
  return Threader(cell, block, nullptr).thread(block, initial);
}

static bool isInEveryTrip(const Cell &cell, ForOp loop) {
  return llvm::any_of(cell, [&](Operation *op) {
    return isa<StoreOp>(op) && op->getParentOp() == loop;
  });
}

bool vyre::canCarry(const Cell &cell, ForOp loop) {
  return canThread(cell, loop) &&
         (!getOutermostForm(loop) || isInEveryTrip(cell, loop) ||
          llvm::all_of(cell, llvm::IsaPred<StoreOp>));
}

void vyre::carryCell(const Cell &cell, ForOp loop) {
  IrBuilder builder(loop);
  builder.setLoc(cell.back()->getLoc());
  Value counter = loop.getCounter();
  Block &body = loop.getBody().front();
  IRMapping mapping;
  Position position = *Position::of(cell[0]);
  Values place = llvm::map_to_vector(
      concat(position.buffer, position.indices),
      [&](Value value) { return recompute(builder, value, loop, mapping); });
  Value buffer = place[0];
  ValueRange indices = ValueRange(place).drop_front();
  DataType type = getDataType(buffer);

  auto carry = [&](Value init, Value marker) {
    Operation *longer = addCarried(getLoop(counter), init);
    Value last =
        Threader(cell, body, marker).thread(body, body.getArguments().back());
    body.back().getOpOperands().back().set(last);
    builder.setInsertionPoint(longer);
    return longer->getNumResults() - 1;
  };
  auto hasTrips = [&] {
    ForOp now = getLoop(counter);
    Value runs = builder.apply(Opcode::Lt, {now.getLower(), now.getUpper()});
    return now.getStep()
               ? builder.apply(
                     Opcode::And,
                     {runs, builder.apply(Opcode::Gt, now.getStep(), 0)})
               : runs;
  };

  // Storing a `bool` back would turn any true byte into 1.
  bool isRead = llvm::any_of(cell, llvm::IsaPred<LoadOp>);
  bool isInForm = getOutermostForm(loop);
  bool mayStoreBack = isRead && !isInForm && type != DataType::Bool;
  Value isWritten;
  std::optional<unsigned> flag;
  if (!mayStoreBack && isInEveryTrip(cell, loop))
    isWritten = hasTrips();
  else if (!mayStoreBack)
    flag = carry(builder.boolean(false), builder.boolean(true));

  auto load = [&] { return Values{createLoad(builder, buffer, indices)}; };
  auto zero = [&] { return Values{builder.constant(type, 0)}; };
  Values init = !isRead    ? zero()
                : isInForm ? builder.createIf(isWritten, load, zero)
                           : load();
  unsigned slot = carry(init[0], nullptr);

  loop = getLoop(counter);
  builder.setInsertionPointAfter(loop);
  auto store = [&] {
    StoreOp::create(builder, loop.getResult(slot), buffer, indices);
  };
  if (mayStoreBack)
    store();
  else
    builder.createIf(flag ? loop.getResult(*flag) : isWritten, store);
}
