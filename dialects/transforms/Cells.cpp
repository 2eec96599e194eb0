#include "dialects/transforms/Cells.h"

#include "dialects/analysis/Nests.h"

#include <set>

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

  /// Whether a load may take what the element holds at the block's start, given
  /// whether one may at its end. `onDead` gets each place where control flow
  /// would pass on a value that none may take.
  bool isLive(Block &block, bool live,
              function_ref<void(Operation *)> onDead = nullptr) {
    for (Operation *op = &block.back(); op; op = op->getPrevNode()) {
      auto found = holders.find(op);
      if (found == holders.end())
        continue;
      live = !found->second ||
             (isControlFlow(op) && isLiveBefore(op, live, onDead));
    }
    return live;
  }

private:
  bool isLiveBefore(Operation *op, bool after,
                    function_ref<void(Operation *)> onDead) {
    auto enter = [&](unsigned region, bool live, bool reports) {
      Block &block = op->getRegion(region).front();
      if (reports && !live)
        onDead(&block.back());
      return isLive(block, live, reports ? onDead : nullptr);
    };
    bool reports = static_cast<bool>(onDead);
    if (isa<IfOp>(op)) {
      bool inThen = enter(0, after, reports);
      return enter(1, after, reports) || inThen;
    }
    bool isWhile = isa<WhileOp>(op);
    bool atTest = enter(isWhile, false, false) || after;
    bool before = isWhile ? enter(0, atTest, reports) : atTest;
    if (reports) {
      enter(isWhile, before, true);
      if (!before)
        onDead(op);
    }
    return before;
  }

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

bool vyre::isVariable(AllocOp alloc) {
  constexpr size_t maxCellCount = 32;
  Cell accesses(alloc->getUsers());
  std::set<SmallVector<int64_t>> positions;
  for (Operation *op : accesses) {
    std::optional<Position> position = Position::of(op);
    if (!position)
      return false;
    SmallVector<int64_t> indices;
    for (auto [index, size] :
         llvm::zip_equal(position->indices, alloc.getSizes())) {
      indices.push_back(getConstantIndex(index).value_or(-1));
      if (indices.back() < 0 ||
          indices.back() >= getConstantIndex(size).value_or(0))
        return false;
    }
    positions.insert(std::move(indices));
  }
  return !positions.empty() && positions.size() <= maxCellCount &&
         canThread(accesses, alloc->getParentOp());
}

void vyre::promoteVariable(AllocOp alloc) {
  Value zero = IrBuilder(alloc).constant(getDataType(alloc.getType()), 0);
  Block &block = *alloc->getBlock();
  for (Cell &cell : groupByPosition(Cell(alloc->getUsers()))) {
    // A temporary that is declared outside a loop must not count as a use of
    // its last value there.
    Threader(cell, block, nullptr).isLive(block, false, [&](Operation *place) {
      IrBuilder builder(place);
      cell.push_back(StoreOp::create(builder, zero, alloc,
                                     Position::of(cell[0])->indices));
    });
    threadCell(cell, block, zero);
  }
  alloc.erase();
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
