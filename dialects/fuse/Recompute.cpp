// Fusion by substitution. If one store fills a temporary, as a function of the
// position, then a load of it is that function of the load's indices. Unlike a
// merge, this needs no agreement between the loops, but it may repeat work.

#include "dialects/Sizes.h"
#include "dialects/fuse/Footprint.h"
#include "dialects/fuse/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

// Costs are in simple scalar ops; `exp` is about 30.
static constexpr unsigned loadCost = 2;
static constexpr unsigned divisionCost = 4;
static constexpr unsigned guardCost = 2;
/// What may be done any number of times, or in a serial loop: about what the
/// load that it replaces costs when it misses the cache.
static constexpr unsigned cheapCost = 4;
/// What may be done again for each element, to save its trip through memory.
static constexpr unsigned maxRepeatedCost = 64;
/// This bounds the time that one substitution takes.
static constexpr size_t maxRecipeOps = 1024;

static unsigned getCost(Operation *op) {
  if (isa<LoadOp>(op))
    return loadCost;
  if (llvm::is_contained({Opcode::Div, Opcode::Rem, Opcode::Sqrt},
                         getOpcode(op)))
    return divisionCost;
  return lookupOp(op)->isScalar() ? 1 : 0;
}

namespace {
/// How a form computes each element of a temporary.
struct Recipe {
  Operation *form;
  StoreOp store;
  Place place;
  /// The ops of the form's body that the stored value needs, in order.
  SmallVector<Operation *> ops = {};
  llvm::SetVector<Value> inputs = {};
  unsigned cost = 0;
};

/// One axis on which a load may miss what the store wrote.
struct Guard {
  unsigned axis;
  /// The form's extent, or null for the size of the temporary.
  Value extent;
};

class Recomputer {
public:
  explicit Recomputer(Block &block) : block(block) {}

  bool run();

private:
  void survey();
  bool isWrittenBetween(Value root, unsigned first, unsigned last) const;
  bool mayMoveTo(const Recipe &recipe, LoadOp load);
  bool substitute(Operation *form, StoreOp store);

  Block &block;
  /// The ops of the block, counted from 1.
  DenseMap<Operation *, unsigned> positions;
  DenseMap<Value, SmallVector<unsigned>> writers;
  DenseMap<Operation *, llvm::SmallDenseSet<Value>> buffers;
};
} // namespace

/// Gathers the loads of a buffer and its views. Fails if anything but `store`
/// writes it, or anything but a load reads it.
static bool findLoads(Value buffer, StoreOp store, SmallVector<LoadOp> &loads) {
  for (Operation *user : buffer.getUsers()) {
    if (auto load = dyn_cast<LoadOp>(user))
      loads.push_back(load);
    else if (isView(user) ? !findLoads(user->getResult(0), store, loads)
                          : user != store && !isa<DimOp>(user))
      return false;
  }
  return true;
}

/// Whether each index of the form names one axis, and the other axes are fixed.
static bool isOneToOne(const Recipe &recipe) {
  llvm::SmallDenseSet<Value> unused;
  unused.insert_range(getIndices(recipe.form->getRegion(0)));
  return llvm::all_of(recipe.place.indices,
                      [&](Value index) {
                        return unused.erase(index) ||
                               isDefinedOutside(index, recipe.form);
                      }) &&
         unused.empty();
}

static std::optional<Recipe> findRecipe(Operation *form, StoreOp store) {
  Recipe recipe{form, store, getPlace(store)};
  if (!recipe.place.isExact || !recipe.place.base.getDefiningOp<AllocOp>() ||
      !isOneToOne(recipe))
    return std::nullopt;

  DenseSet<Operation *> needed;
  Values pending{store.getValue()};
  size_t opCount = 0;
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || op->getBlock() != store->getBlock() || !needed.insert(op).second)
      continue;
    recipe.ops.push_back(op);
    WalkResult walked = op->walk([&](Operation *nested) {
      if (auto load = dyn_cast<LoadOp>(nested))
        recipe.inputs.insert(getRootBuffer(load.getBuffer()));
      else if (!isInert(nested) && !isa<IfOp>(nested))
        return WalkResult::interrupt();
      recipe.cost += getCost(nested);
      llvm::append_range(pending, nested->getOperands());
      return ++opCount > maxRecipeOps ? WalkResult::interrupt()
                                      : WalkResult::advance();
    });
    if (walked.wasInterrupted())
      return std::nullopt;
  }
  llvm::sort(recipe.ops, [](Operation *first, Operation *second) {
    return first->isBeforeInBlock(second);
  });
  return recipe;
}

/// Gives nothing if the load may read an element of another row than the form
/// filled.
static std::optional<SmallVector<Guard>> findGuards(const Recipe &recipe,
                                                    const Place &read) {
  Value buffer = recipe.place.base;
  if (!read.isExact || read.base != buffer)
    return std::nullopt;
  SmallVector<Guard> guards;
  for (auto [axis, written, index] :
       llvm::enumerate(recipe.place.indices, read.indices)) {
    bool isFixed = isDefinedOutside(written, recipe.form);
    if (isFixed && index != written)
      return std::nullopt;
    if (!isFixed && !isBelow(index, getExtentOf(written)))
      guards.push_back({static_cast<unsigned>(axis), getExtentOf(written)});
    if (!isWithinAxis(written, buffer, axis) &&
        !isWithinAxis(index, buffer, axis))
      guards.push_back({static_cast<unsigned>(axis), nullptr});
  }
  return guards;
}

/// Whether an earlier run of the form may have left values outside its box.
static bool mayRunAgain(const Recipe &recipe) {
  Region *home = recipe.place.base.getDefiningOp()->getParentRegion();
  for (Region *region = recipe.form->getParentRegion(); region != home;
       region = region->getParentRegion())
    if (isa<ForOp, WhileOp>(region->getParentOp()))
      return true;
  return false;
}

/// How many times a load reads each element, at a guess. Gives nothing if that
/// is unbounded, or if the load stands in a loop that one thread runs alone.
static std::optional<unsigned> countReads(LoadOp load, Operation *statement) {
  llvm::SmallDenseSet<Value> drivers;
  for (Value index : getPlace(load).indices)
    drivers.insert(stripOffset(index, statement));
  unsigned reads = 1;
  Operation *outermost = nullptr;
  for (Operation *op = load; op != statement; op = op->getParentOp()) {
    Operation *loop = op->getParentOp();
    if (!isLoop(loop))
      continue;
    Block::BlockArgListType indices = getIndices(*op->getParentRegion());
    if (indices.empty() || !llvm::all_of(indices, [&](Value index) {
          return drivers.contains(index);
        }))
      return std::nullopt;
    // A schedule may run these bodies twice.
    if (isa<ScanOp, ScatterOp>(loop) &&
        op->getParentRegion()->getRegionNumber() == 0)
      reads = 2;
    outermost = loop;
  }
  auto contract = dyn_cast_if_present<ContractOp>(outermost);
  if ((isa_and_nonnull<ForOp>(outermost) ||
       (contract && contract.getOrder() == Order::Sequential)) &&
      !statement->getParentOfType<MapOp>())
    return std::nullopt;
  return reads;
}

static void replaceLoad(const Recipe &recipe, LoadOp load,
                        ArrayRef<Guard> guards) {
  Values indices = getPlace(load).indices;
  IrBuilder builder(load);
  IRMapping mapping;
  mapping.map(recipe.place.indices, indices);
  for (Operation *op : recipe.ops)
    builder.clone(*op, mapping);
  auto bounds = llvm::map_to_vector(guards, [&](const Guard &guard) {
    return std::pair(indices[guard.axis],
                     guard.extent
                         ? guard.extent
                         : getSize(builder, recipe.place.base, guard.axis));
  });
  load.replaceAllUsesWith(buildGuarded(
      builder, mapping.lookupOrDefault(StoreOp(recipe.store).getValue()),
      bounds));
  load.erase();
}

void Recomputer::survey() {
  unsigned position = 0;
  for (Operation &op : block) {
    positions[&op] = ++position;
    if (isInert(&op))
      continue;
    Footprint footprint(&op);
    for (const auto &[root, use] : footprint.roots) {
      buffers[&op].insert(root);
      if (use.isWritten)
        writers[root].push_back(position);
    }
  }
}

bool Recomputer::isWrittenBetween(Value root, unsigned first,
                                  unsigned last) const {
  auto found = writers.find(root);
  if (found == writers.end())
    return false;
  const unsigned *next = llvm::lower_bound(found->second, first);
  return next != found->second.end() && *next <= last;
}

/// Whether the recipe's inputs still hold at the load what they held in the
/// form.
bool Recomputer::mayMoveTo(const Recipe &recipe, LoadOp load) {
  Operation *statement = block.findAncestorOpInBlock(*load);
  unsigned first = positions.lookup(recipe.form);
  unsigned last = positions.lookup(statement);
  if (last <= first || load->getParentOfType<DispatchOp>() ||
      llvm::any_of(recipe.inputs, [&](Value input) {
        return isWrittenBetween(input, first, last);
      }))
    return false;
  const llvm::SmallDenseSet<Value> &bound = buffers[statement];
  size_t added = llvm::count_if(
      recipe.inputs, [&](Value input) { return !bound.contains(input); });
  return added <= 1 || bound.size() - 1 + added <= maxBuffersPerForm;
}

bool Recomputer::substitute(Operation *form, StoreOp store) {
  SmallVector<LoadOp> loads;
  if (!findLoads(getRootBuffer(store.getBuffer()), store, loads) ||
      loads.empty())
    return false;
  std::optional<Recipe> recipe = findRecipe(form, store);
  if (!recipe)
    return false;
  if (positions.empty())
    survey();

  SmallVector<SmallVector<Guard>> guards;
  size_t cost = 0;
  for (LoadOp load : loads) {
    std::optional<SmallVector<Guard>> needed =
        findGuards(*recipe, getPlace(load));
    if (!needed || !mayMoveTo(*recipe, load) ||
        (mayRunAgain(*recipe) && llvm::any_of(*needed, [](const Guard &guard) {
           return guard.extent;
         })))
      return false;
    size_t each = recipe->cost + guardCost * needed->size();
    std::optional<unsigned> reads =
        countReads(load, block.findAncestorOpInBlock(*load));
    if (!reads && each > cheapCost)
      return false;
    cost += each * reads.value_or(1);
    guards.push_back(*std::move(needed));
  }
  size_t saved = store.getValue().hasOneUse() ? recipe->cost : 0;
  if (cost > saved + maxRepeatedCost)
    return false;

  for (auto [load, needed] : llvm::zip_equal(loads, guards)) {
    Operation *statement = block.findAncestorOpInBlock(*load);
    buffers[statement].erase(recipe->place.base);
    buffers[statement].insert_range(recipe->inputs);
    positions.erase(load);
    replaceLoad(*recipe, load, needed);
  }
  store.erase();
  return true;
}

bool Recomputer::run() {
  bool changed = false;
  DenseSet<Value> tried;
  for (Operation &form : block)
    if (isa<MapOp, ReduceOp>(form))
      for (StoreOp store : llvm::to_vector(form.getRegion(0).getOps<StoreOp>()))
        if (Value root = getRootBuffer(store.getBuffer());
            root.getDefiningOp<AllocOp>() && isDefinedOutside(root, &form) &&
            tried.insert(root).second)
          changed |= substitute(&form, store);
  return changed;
}

bool fuse::recomputeTemporaries(Block &block) {
  return Recomputer(block).run();
}
