// The numbered steps are those of spec/permissions.md. Which sums they admit,
// and in what order, decides a program's bytes, so none of that may ever
// change. How a sum's terms reach its form is no part of the contract.

#include "dialects/transforms/Reassociate.h"

#include "dialects/Permissions.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/Nests.h"
#include "dialects/analysis/Sharing.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/transforms/Cells.h"
#include "dialects/transforms/Extract.h"
#include "dialects/transforms/Tags.h"
#include "dialects/verifier/Context.h"

using namespace mlir;
using namespace vyre;

namespace {
/// What the calls of a function make true of it.
struct Callers {
  bool isInCombiner = false;
  bool isInForm = false;
  /// The parameters that may share elements with another, or with themselves.
  /// The analyses learn them from `setSharedParameters`.
  Roots shared;
  /// The parameters that may be views, and so may drop a store.
  Roots views;
};

/// The carried sums of one loop.
struct Sums {
  Value counter;
  Order order;
  SmallVector<unsigned> totals;
  SmallVector<unsigned> prefixes;
};

class Reassociator {
public:
  Reassociator(FuncOp function, const Callers &callers, bool fuses)
      : function(function), callers(callers), fuses(fuses) {}
  void run();

private:
  bool isEligible(Operation *loop) const;
  bool isInForm(Operation *op) const {
    return callers.isInForm || getOutermostForm(op);
  }
  SmallVector<Update> getSumUpdates(ForOp loop, Value root) const;
  void carrySums(Value counter);
  void planCarried(ForOp loop);
  void planUpdate(const Update &update, ValueRange accumulating);
  void rewrite(const Sums &sums);

  FuncOp function;
  const Callers &callers;
  bool fuses;
  SumShapes shapes;
  /// For a carried value, the counters of outer loops that carry the same sum.
  DenseMap<Value, Values> partOf;
  SmallVector<Sums> carried;
  std::vector<std::pair<Accumulation, Update>> inMemory;
};
} // namespace

static bool isInCombiner(Operation *op) {
  for (; !isa<FuncOp>(op); op = op->getParentOp())
    if (isCombiner(op->getParentRegion()))
      return true;
  return false;
}

static bool isFloatSum(Opcode combiner, DataType type) {
  return combiner == Opcode::Add && isFloat(type);
}

/// Whether an op, or a function that it reaches, bars every loop around it.
static bool isBarred(Operation *op) {
  return isOrCalls(op, [](Operation *each) {
    return !isa<CallOp, AllocOp>(each) && isPinned(each);
  });
}

bool Reassociator::isEligible(Operation *loop) const {
  for (Operation *op = loop; op != function; op = op->getParentOp())
    if (hasTag(op, Tag::Settled))
      return false;
  return !isInCombiner(loop) && !hasOp(loop, isBarred);
}

SmallVector<Update> Reassociator::getSumUpdates(ForOp loop, Value root) const {
  if (isInside(root, loop) || callers.shared.contains(root) ||
      root.getDefiningOp<CallOp>() || !isFloat(getDataType(root)))
    return {};
  SmallVector<Update> updates = getUpdates(loop, root);
  if (!updates.empty() && updates[0].fold.combiner != Opcode::Add)
    updates.clear();
  return updates;
}

/// The accesses to a float of rank 0 that the loop stores once a trip, and may
/// read at any time, as it does a running sum; or nothing.
static Cell getVariable(ForOp loop, Value root) {
  if (getRank(root) != 0 || !isFloat(getDataType(root)) ||
      isInside(root, loop) || root.getDefiningOp<CallOp>())
    return {};
  Cell cell = llvm::filter_to_vector(
      getAccessors(root), [&](Operation *op) { return loop->isAncestor(op); });
  bool isPlain = llvm::all_of(cell, [&](Operation *op) {
    return llvm::is_contained(op->getOperands(), root) &&
           (isa<LoadOp>(op) || (isa<StoreOp>(op) && op->getParentOp() == loop));
  });
  return isPlain && llvm::count_if(cell, llvm::IsaPred<StoreOp>) == 1 ? cell
                                                                      : Cell();
}

/// (1) Sums at invariant positions become carried.
void Reassociator::carrySums(Value counter) {
  for (Value root : getWrittenRoots(getLoop(counter))) {
    ForOp loop = getLoop(counter);
    SmallVector<Operation *> accesses;
    for (Update &update : getSumUpdates(loop, root))
      accesses.append({update.load, update.store});
    if (accesses.empty() && !isInForm(loop) && !callers.shared.contains(root) &&
        !callers.views.contains(root))
      accesses = getVariable(loop, root);
    SmallVector<Cell> cells = groupByPosition(accesses);
    auto isAlone = [&](const Cell &cell) {
      Position position = *Position::of(cell[0]);
      return llvm::all_of(
                 concat(position.buffer, position.indices),
                 [&](Value value) { return isInvariant(value, loop); }) &&
             canCarry(cell, loop) &&
             llvm::all_of(cells, [&](const Cell &other) {
               return &other == &cell ||
                      position.isApartFrom(*Position::of(other[0]));
             });
    };
    // A store that the loop might not make could race with a caller's.
    if (!callers.isInForm && llvm::all_of(cells, isAlone))
      for (const Cell &cell : cells)
        carryCell(cell, getLoop(counter));
  }
}

/// (2)
void Reassociator::planCarried(ForOp loop) {
  Value counter = loop.getCounter();
  Sums sums{counter, Order::Sequential, {}, {}};
  Values terms;
  Values outputs = getEnclosingCounters(loop);
  for (auto [position, value] : llvm::enumerate(loop.getCarried())) {
    std::optional<Fold> fold = Fold::match(loop, position);
    if (!fold || !isFloatSum(fold->combiner, getDataType(value)))
      continue;
    if (fold->escapes.empty()) {
      sums.totals.push_back(position);
      for (Value link : fold->links)
        partOf[link].push_back(counter);
      llvm::erase_if(outputs, [&](Value output) {
        return llvm::is_contained(partOf[value], output);
      });
    } else if (!isInForm(loop) &&
               canComputeFirst(loop, position, InPlace::AtCounter) &&
               llvm::any_of(fold->inputs,
                            [&](Value input) {
                              return shapes.follows(input, counter);
                            }) &&
               llvm::none_of(
                   getSlice(getYielded(loop.getBody())[position], loop),
                   [&](Operation *op) {
                     return hasLoop(op) || isa<CallOp>(op) ||
                            llvm::any_of(getReadRoots(op), [&](Value root) {
                              return callers.shared.contains(root);
                            });
                   })) {
      sums.prefixes.push_back(position);
    } else {
      continue;
    }
    llvm::append_range(terms, fold->inputs);
  }
  if (terms.empty() ||
      (isInForm(loop) &&
       (!canComputeFirst(loop, sums.totals, InPlace::Nowhere) ||
        (!callers.shared.empty() && writesOuterBuffer(loop)))))
    return;
  sums.order = getOrder(shapes.classify(counter, terms, outputs));
  if (sums.order != Order::Halving)
    sums.prefixes.clear();
  if (sums.order != Order::Sequential)
    carried.push_back(std::move(sums));
}

/// (3) `accumulating` are the counters, the innermost first, of the loops that
/// touch the update's buffer only by updates.
void Reassociator::planUpdate(const Update &update, ValueRange accumulating) {
  StoreOp store = update.store;
  Values position = concat(store.getBuffer(), store.getIndices());
  Values terms = update.fold.inputs;
  Accumulation plan{store, {}, {}, false, Order::Blocked, fuses};
  auto anyFollows = [&](ValueRange values, Value counter) {
    return llvm::any_of(values, [&](Value value) {
      return shapes.follows(value, counter, true);
    });
  };
  auto isElementLoop = [&](Value counter) {
    return llvm::any_of(position, [&](Value index) {
      return shapes.follows(index, counter) &&
             llvm::all_of(getSlice(index, getLoop(counter)),
                          [&](Operation *op) {
                            return !anyFollows(op->getResults(), counter) ||
                                   (isPlainOp(op) &&
                                    !isFloat(getDataType(op->getResult(0))));
                          });
    });
  };

  Operation *inner = store;
  size_t depth = 0;
  for (auto [level, counter] : llvm::enumerate(accumulating)) {
    for (; inner != getLoop(counter); inner = inner->getParentOp())
      if (isa<IfOp>(inner))
        terms.push_back(inner->getOperand(0));
    if (isElementLoop(counter))
      continue;
    if (!anyFollows(concat(position, terms), counter))
      break;
    plan.sources.insert(plan.sources.begin(), counter);
    depth = level + 1;
  }
  if (depth == 0)
    return;
  plan.counters =
      llvm::to_vector(llvm::reverse(accumulating.take_front(depth)));
  ForOp nest = getLoop(plan.counters[0]);
  if (getEnclosingCounters(store, nest).size() != depth)
    return;

  Values outputs = getEnclosingCounters(store);
  llvm::erase_if(outputs, [&](Value counter) {
    return llvm::is_contained(plan.sources, counter);
  });
  if (!canExtract(plan)) {
    bool isFixed = llvm::all_of(position, [&](Value value) {
      return isInvariant(value, nest, outputs);
    });
    plan.scatters = true;
    // Each column of k-means' sums is a scatter of its own. So a block holds
    // many sources of each element, and columns can run side by side.
    bool isScaled = llvm::any_of(getSlice(position, nest), [](Operation *op) {
      return getOpcode(op) == Opcode::Mul;
    });
    plan.sources = llvm::filter_to_vector(plan.counters, [&](Value counter) {
      return !isElementLoop(counter) ||
             (!isScaled && !llvm::is_contained(position, counter));
    });
    if (isFixed || !canExtract(plan) ||
        llvm::any_of(getEnclosingCounters(nest), [&](Value counter) {
          return isa<ForOp>(counter.getParentRegion()->getParentOp()) &&
                 isElementLoop(counter);
        }))
      return;
  } else if (llvm::any_of(plan.sources, [&](Value counter) {
               return shapes.classify(counter, terms, outputs) ==
                      SumShape::AcrossOutputs;
             })) {
    return;
  }
  inMemory.emplace_back(std::move(plan), update);
}

void Reassociator::rewrite(const Sums &sums) {
  ForOp loop = getLoop(sums.counter);
  normalizeCounter(loop);
  if (!sums.prefixes.empty())
    extractScan(loop, sums.prefixes);
  if (sums.totals.empty())
    return;

  IrBuilder builder(loop);
  Values inits;
  for (unsigned position : sums.totals)
    inits.push_back(loop.getInits()[position]);
  bool isFused = false;
  auto toElement = [&](ValueRange terms) {
    SmallVector<Values> factors;
    if (fuses && sums.order == Order::Blocked)
      for (Value term : terms)
        factors.push_back(getFactors(builder, term));
    isFused = !llvm::all_of(factors, std::mem_fn(&Values::empty));
    if (!isFused)
      return Values(terms);
    Values element;
    for (auto [term, pair] : llvm::zip_equal(terms, factors)) {
      DataType type = getDataType(term);
      if (pair.empty())
        pair = {term, builder.constant(type, getIdentity(Opcode::Mul, type))};
      llvm::append_range(element, pair);
    }
    return element;
  };

  builder.setInsertionPointAfter(loop);
  ValueRange extents = loop->getOperands().slice(1, 1);
  TypeRange types = ValueRange(inits).getTypes();
  Operation *form =
      sums.order == Order::Halving
          ? ReduceOp::create(builder, types, sums.order, extents, inits)
          : ContractOp::create(builder, types, sums.order, extents, inits)
                .getOperation();

  setTag(form, Tag::Made);

  // Terms are computed apart unless the loop has other work that they share.
  // Then they wait in buffers, which lifting removes if it can lift the loop.
  bool writes = writesOuterBuffer(loop);
  bool hasOtherWork = writes || sums.totals.size() != loop.getNumResults();
  if (isInForm(loop) || (canComputeFirst(loop, sums.totals, InPlace::Nowhere) &&
                         (!writes || callers.shared.empty()) &&
                         (!hasOtherWork || sums.order == Order::Blocked))) {
    fillWithTerms(builder, form->getRegion(0), loop, sums.totals, toElement);
  } else {
    Values terms;
    for (unsigned position : sums.totals)
      startFromIdentity(loop.getCarried()[position],
                        *Fold::match(loop, position));
    for (unsigned position : sums.totals)
      terms.push_back(getYielded(loop.getBody())[position]);
    IrBuilder before(loop);
    Values buffers;
    builder.setInsertionPoint(&loop.getBody().front().back());
    for (Value value : toElement(terms)) {
      buffers.push_back(createAlloc(before, value.getType(), extents));
      StoreOp::create(builder, value, buffers.back(), sums.counter);
    }
    builder.fillRegion(form->getRegion(0), builder.getIndexType(),
                       [&](ValueRange trip) {
                         return llvm::map_to_vector(buffers, [&](Value buffer) {
                           return createLoad(builder, buffer, trip);
                         });
                       });
  }
  if (!isFused)
    fillCombiner(builder, form->getRegion(1), types,
                 SmallVector<Opcode>(inits.size(), Opcode::Add));

  builder.setInsertionPoint(loop);
  for (auto [position, total] : llvm::zip(sums.totals, form->getResults())) {
    loop.getResult(position).replaceAllUsesWith(total);
    // An outer loop's sum must no longer seem to be used here.
    loop.getInitsMutable()[position].set(
        builder.constant(getDataType(total), 0));
  }
}

/// (1) Variables become values.
static void promoteVariables(FuncOp function) {
  SmallVector<AllocOp> allocs;
  function.walk([&](AllocOp alloc) { allocs.push_back(alloc); });
  for (AllocOp alloc : allocs) {
    if (!isVariable(alloc))
      continue;
    // This permission must not show `contract` a product that it could not see.
    for (Operation *user : alloc->getUsers())
      if (auto store = dyn_cast<StoreOp>(user);
          store && getOpcode(store.getValue().getDefiningOp()) == Opcode::Mul &&
          isFloat(getDataType(store.getValue())))
        store.getValueMutable().set(
            IrBuilder(store).apply(Opcode::Canonicalize, store.getValue()));
    promoteVariable(alloc);
  }
}

void Reassociator::run() {
  setSharedParameters(function, callers.shared);
  promoteVariables(function);
  function.walk([&](WhileOp loop) {
    if (isEligible(loop))
      countTrips(loop);
  });
  Values counters =
      llvm::filter_to_vector(getLoopCounters(function), [&](Value counter) {
        return isEligible(getLoop(counter));
      });
  auto isSum = [&](Opcode combiner, Value buffer) {
    return isFloatSum(combiner, getDataType(buffer)) &&
           !callers.views.contains(buffer);
  };
  for (Value counter : counters) {
    closeInductions(getLoop(counter));
    while (!isInForm(getLoop(counter)) && callers.shared.empty() &&
           carryPreviousElement(getLoop(counter), isSum)) {
    }
    carrySums(counter);
  }

  llvm::MapVector<Operation *, std::pair<Update, Values>> updates;
  for (Value counter : counters)
    if (ForOp loop = getLoop(counter); !isInForm(loop))
      for (Value root : getWrittenRoots(loop))
        for (Update &update : getSumUpdates(loop, root))
          updates.try_emplace(update.store, update, Values())
              .first->second.second.push_back(counter);
  function.walk([&](StoreOp store) {
    if (auto *found = updates.find(store); found != updates.end())
      planUpdate(found->second.first, found->second.second);
  });
  // A nest's updates of one buffer are reordered together or not at all.
  auto getKey = [](const Accumulation &plan) {
    return std::pair(plan.counters[0],
                     getRootBuffer(plan.store->getOperand(1)));
  };
  DenseMap<std::pair<Value, Value>, size_t> planCounts;
  for (const auto &entry : inMemory)
    ++planCounts[getKey(entry.first)];
  llvm::erase_if(inMemory, [&](const auto &entry) {
    auto [counter, root] = getKey(entry.first);
    return planCounts[{counter, root}] !=
           getUpdates(getLoop(counter), root).size();
  });
  for (Value counter : llvm::reverse(counters))
    planCarried(getLoop(counter));

  for (const Sums &sums : llvm::reverse(carried))
    rewrite(sums);
  // Each form goes right after its loop, so the last must be made first.
  for (auto &[plan, update] : llvm::reverse(inMemory))
    extractAccumulation(plan, update);
  for (auto &[plan, update] : inMemory)
    splitIntoBlocks(getLoop(plan.counters[0]));
  prune(function);
  setSharedParameters(function, {});
}

/// The functions of a module, each before all that it calls.
static SmallVector<FuncOp> sortByCalls(ModuleOp module,
                                       SymbolTableCollection &symbols) {
  DenseMap<FuncOp, size_t> callCounts;
  module.walk([&](CallOp call) { ++callCounts[getCallee(call, symbols)]; });
  SmallVector<FuncOp> sorted;
  for (FuncOp function : module.getOps<FuncOp>())
    if (!callCounts.contains(function))
      sorted.push_back(function);
  for (size_t next = 0; next < sorted.size(); ++next)
    FuncOp(sorted[next]).walk([&](CallOp call) {
      if (FuncOp callee = getCallee(call, symbols); --callCounts[callee] == 0)
        sorted.push_back(callee);
    });
  return sorted;
}

/// Adds to `inner` what one call makes true of the callee's parameters.
static void addArguments(CallOp call, FuncOp callee, const Callers &outer,
                         Callers &inner) {
  Values roots = llvm::map_to_vector(call.getInputs(), getRootBuffer);
  for (auto [number, input, root, parameter] :
       llvm::enumerate(call.getInputs(), roots, callee.getParameterValues())) {
    if (!isa<BufferType>(root.getType()))
      continue;
    if (outer.shared.contains(root) || root.getDefiningOp<CallOp>() ||
        llvm::count(roots, root) > 1 ||
        (mayRepeatElements(input) &&
         callee.getParameter(number).getAccess() != BufferAccess::Read))
      inner.shared.insert(parameter);
    if (input != root || outer.views.contains(root))
      inner.views.insert(parameter);
  }
}

void vyre::reassociate(ModuleOp module) {
  SymbolTableCollection symbols;
  SmallVector<FuncOp> functions = sortByCalls(module, symbols);
  std::map<FuncOp, Callers> callers;
  for (FuncOp function : functions)
    function.walk([&](CallOp call) {
      FuncOp callee = getCallee(call, symbols);
      const Callers &outer = callers[function];
      Callers &inner = callers[callee];
      inner.isInCombiner |= outer.isInCombiner || isInCombiner(call);
      inner.isInForm |= outer.isInForm || getOutermostForm(call);
      addArguments(call, callee, outer, inner);
    });

  // Callees go first, since what they allocate decides where a call may move.
  for (FuncOp function : llvm::reverse(functions))
    if (!callers[function].isInCombiner &&
        hasOp(function, llvm::IsaPred<ForOp, WhileOp>))
      Reassociator(function, callers[function],
                   isAllowed(module, Permission::Contract))
          .run();
}
