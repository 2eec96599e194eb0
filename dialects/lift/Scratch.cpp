// Scratch buffers: each trip gets its own, and those then leave the forms.

#include "dialects/Sizes.h"
#include "dialects/analysis/IntegerSystem.h"
#include "dialects/lift/Steps.h"

#include <vyre/Buffer.h>

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

/// A larger buffer is not kept in each iteration's private memory.
static constexpr int64_t maxPrivateElements = 64;
/// A `map` whose iterations would need more elements in all runs in pieces.
static constexpr int64_t expansionBudget = int64_t{1} << 24;
static constexpr size_t maxScratchAccesses = 64;

namespace {
/// Finds, for a read, an earlier write that is certain to have set its element.
class Coverage {
public:
  Coverage(Dependences &facts, Value root) : facts(facts) {
    for (Operation *op : getAccessors(root)) {
      escapes |= isa<ReturnOp>(op);
      for (Access &access : facts.getAccesses(op))
        if (access.root == root && access.op == op)
          accesses.push_back(std::move(access));
    }
  }

  /// The op that holds such a write, no further out than `limit`'s regions.
  Operation *findCover(const Access &read, Operation *limit) {
    for (Operation *op = read.op; op != limit; op = op->getParentOp())
      for (const Access &write : accesses) {
        Operation *holder = op->getBlock()->findAncestorOpInBlock(*write.op);
        if (isa<StoreOp>(write.op) && holder && holder->isBeforeInBlock(op) &&
            covers(write, holder, read))
          return holder;
      }
    return nullptr;
  }

  SmallVector<Access> accesses;
  bool escapes = false;

private:
  bool covers(const Access &write, Operation *holder, const Access &read);
  bool isSameBox(Polynomial written, const Polynomial &wanted, Values &counters,
                 Operation *holder, const Access &read);
  bool isBelow(const Polynomial &index, Value extent, const Access &read,
               unsigned axis, bool startsAtZero);

  Dependences &facts;
};
} // namespace

/// Whether `0 <= index < extent`, wherever the read is in bounds.
bool Coverage::isBelow(const Polynomial &index, Value extent,
                       const Access &read, unsigned axis, bool startsAtZero) {
  IrBuilder builder(read.op);
  builder.setInsertionPointAfterValue(read.root);
  Polynomial limit = facts.algebra.expandExtent(extent);
  if (startsAtZero &&
      facts.algebra.expandExtent(getSize(builder, read.root, axis)) == limit &&
      facts.algebra.expand(extent) == limit)
    return true;
  for (Value counter : getEnclosingCounters(read.site))
    if (getExtent(counter) == extent && facts.algebra.expand(counter) == index)
      return true;
  if (!facts.scope->isProperAncestor(read.site))
    return false;
  IntegerSystem system(facts, read.site, nullptr);
  return facts.assumeSmall(extent) && system.provesNonNegative(index) &&
         system.provesNonNegative(limit - 1 - index);
}

/// Whether the read's index is the write's, with other counters of the same
/// extents in place of its own. If so, those leave `counters`.
bool Coverage::isSameBox(Polynomial written, const Polynomial &wanted,
                         Values &counters, Operation *holder,
                         const Access &read) {
  Values left;
  Values theirs = getEnclosingCounters(read.site);
  for (Value counter : counters) {
    auto [stride, rest] = written.divide(facts.algebra.expand(counter));
    Value extent = getExtent(counter);
    Value *twin = llvm::find_if(theirs, [&](Value other) {
      return extent && getExtent(other) == extent &&
             wanted.divide(facts.algebra.expand(other)).first == stride;
    });
    if (stride == 0 || twin == theirs.end() || isInside(extent, holder))
      left.push_back(counter);
    else
      written = rest + stride * facts.algebra.expand(*twin);
  }
  if (written != wanted)
    return false;
  counters = left;
  return true;
}

bool Coverage::covers(const Access &write, Operation *holder,
                      const Access &read) {
  if (cast<StoreOp>(write.op).getBuffer() != write.root)
    return false;
  for (Operation *op = write.op; op != holder;) {
    op = op->getParentOp();
    if (!isa<ForOp, MapOp, ReduceOp>(op))
      return false;
  }
  Values counters = getEnclosingCounters(write.op, holder);
  auto isLocal = [&](Atom atom) {
    return isInside(facts.algebra.getValue(atom), holder);
  };
  size_t assumed = facts.assumptions.size();
  auto coversAxis = [&](unsigned axis) {
    const std::optional<Subscript> &written = write.subscripts[axis];
    const std::optional<Subscript> &wanted = read.subscripts[axis];
    if (!wanted || written->bits != 64 || wanted->bits != 64)
      return false;
    if (!written->value.mentions(isLocal))
      return written == wanted;
    if (isSameBox(written->value, wanted->value, counters, holder, read))
      return true;
    for (Value counter : counters) {
      Polynomial offset = written->value - facts.algebra.expand(counter);
      Value extent = getExtent(counter);
      if (offset.mentions(isLocal) || !extent || isInside(extent, holder))
        continue;
      llvm::erase(counters, counter);
      return isBelow(wanted->value - offset, extent, read, axis, offset == 0);
    }
    return false;
  };
  if (llvm::all_of(llvm::seq(getRank(write.root)), coversAxis) &&
      counters.empty())
    return true;
  facts.assumptions.truncate(assumed);
  return false;
}

/// Whether the last trip writes every element that any trip does.
static bool isLastTripFullest(Operation *store, ForOp loop) {
  Values inner = getEnclosingCounters(store, loop);
  inner.pop_back();
  auto isFixed = [&](Value value) { return isInvariant(value, loop, inner); };
  for (Operation *op = store->getParentOp(); op != loop; op = op->getParentOp())
    if (!isa<ForOp, MapOp, ReduceOp, IfOp>(op) ||
        (isa<IfOp>(op) && !isFixed(op->getOperand(0))))
      return false;
  Algebra algebra;
  return llvm::all_of(store->getOperands().drop_front(), isFixed) &&
         llvm::all_of(inner, [&](Value counter) {
           Value extent = getExtent(counter);
           return extent && (isFixed(extent) || extent == loop.getCounter() ||
                             algebra.expand(extent) ==
                                 algebra.expand(loop.getCounter()) + 1);
         });
}

/// Whether nothing outside the loop can see what it leaves in a buffer.
static bool isDeadAfter(Coverage &coverage, Value root, ForOp loop) {
  auto alloc = root.getDefiningOp<AllocOp>();
  if (!alloc || coverage.escapes)
    return false;
  return llvm::all_of(coverage.accesses, [&](const Access &read) {
    if (!read.reads || loop->isAncestor(read.op))
      return true;
    // The copy of the loop for a failed test never runs with it.
    for (Operation *op = read.op; op != alloc->getParentOp();
         op = op->getParentOp())
      if (op->getParentOp()->isAncestor(loop) && isa<IfOp>(op->getParentOp()) &&
          !op->getParentRegion()->findAncestorOpInRegion(*loop) &&
          op->getParentOp()->getBlock() == alloc->getBlock())
        return true;
    Operation *cover = coverage.findCover(read, alloc->getParentOp());
    if (!cover)
      return false;
    Operation *around = cover->getBlock()->findAncestorOpInBlock(*loop);
    return !around || around->isBeforeInBlock(cover) ||
           cover->getBlock()->findAncestorOpInBlock(*read.op)->isBeforeInBlock(
               around);
  });
}

static void storeInLastTripOnly(Operation *store, ForOp loop) {
  IrBuilder builder(loop);
  Value last = builder.apply(Opcode::Sub, loop.getUpper(), 1);
  builder.setInsertionPoint(store);
  builder.createIf(builder.apply(Opcode::Eq, {loop.getCounter(), last}),
                   [&] { setTag(builder.clone(*store), Tag::Private); });
}

namespace {
/// A buffer of which each trip can have a copy.
struct Scratch {
  Value root;
  Values sizes;
  SmallVector<Operation *> accesses;
  /// Whether the last trip need not write the buffer itself as well.
  bool isDead;
};
} // namespace

static std::optional<Scratch> findScratch(Value root, ForOp loop,
                                          Dependences &facts) {
  if (getAccessors(root).size() > maxScratchAccesses)
    return std::nullopt;
  Coverage coverage(facts, root);
  SmallVector<Access> inside =
      llvm::filter_to_vector(coverage.accesses, [&](const Access &access) {
        return loop->isAncestor(access.op);
      });
  bool isRead = llvm::any_of(inside, std::mem_fn(&Access::reads));
  if (!llvm::all_of(inside, [&](const Access &access) {
        return Position::of(access.op) &&
               (access.reads ? coverage.findCover(access, loop) != nullptr
                             : isRead || hasTag(access.op, Tag::Private));
      }))
    return std::nullopt;

  IrBuilder builder(loop);
  builder.setInsertionPointAfterValue(root);
  Scratch scratch{root, getSizes(builder, root),
                  llvm::map_to_vector(inside, std::mem_fn(&Access::op)),
                  isDeadAfter(coverage, root, loop)};
  if (!canExpand(scratch.sizes, loop, loop) ||
      (!scratch.isDead && !llvm::all_of(inside, [&](const Access &access) {
        return access.reads || isLastTripFullest(access.op, loop);
      })))
    return std::nullopt;
  return scratch;
}

static void giveEachTripACopy(const Scratch &scratch, ForOp loop) {
  IrBuilder builder(&loop.getBody().front().front());
  Value copy = createAlloc(builder, builder.getType(getDataType(scratch.root)),
                           scratch.sizes);
  for (Operation *access : scratch.accesses) {
    bool writes = isa<StoreOp>(access);
    if (writes && !scratch.isDead)
      storeInLastTripOnly(access, loop);
    // The views between the access and the buffer are made again.
    SmallVector<Operation *> views;
    for (Value view = Position::of(access)->buffer; view != scratch.root;
         view = views.back()->getOperand(0))
      views.push_back(view.getDefiningOp());
    builder.setInsertionPoint(access);
    Value buffer = copy;
    for (Operation *view : llvm::reverse(views)) {
      Operation *again = builder.clone(*view);
      again->setOperand(0, buffer);
      buffer = again->getResult(0);
    }
    access->setOperand(writes ? 1 : 0, buffer);
  }
}

/// Whether a buffer is only accessed at fixed positions, and so may be carried.
static bool isOnlyCells(Value root, ArrayRef<Access> accesses, ForOp loop) {
  return llvm::all_of(getAccessesTo(root, accesses), [&](const Access &access) {
    std::optional<Position> position = Position::of(access.op);
    return position && llvm::none_of(position->indices, [&](Value index) {
             return isInside(index, loop);
           });
  });
}

bool lift::privatize(Value counter, Versions &versions) {
  ForOp loop = getLoop(counter);
  // Copies are a waste in a loop that stays serial for some other reason.
  llvm::SmallDenseSet<unsigned> folded;
  for (const Reduction &reduction : findReductions(loop))
    folded.insert_range(reduction.positions);
  for (unsigned position : llvm::seq(loop.getNumResults()))
    if (!folded.contains(position) && !Fold::match(loop, position))
      return false;

  Dependences facts(loop);
  SmallVector<Access> accesses = facts.getAccesses(loop);
  SmallVector<Scratch> found;
  for (Value root : getWrittenRoots(loop)) {
    size_t assumed = facts.assumptions.size();
    bool conflicts =
        facts.findConflict(getAccessesTo(root, accesses), counter).has_value();
    facts.assumptions.truncate(assumed);
    if (!conflicts)
      continue;
    if (std::optional<Scratch> scratch = findScratch(root, loop, facts))
      found.push_back(*std::move(scratch));
    else if (getUpdates(loop, root).empty() &&
             !isOnlyCells(root, accesses, loop))
      return false;
    else
      facts.assumptions.truncate(assumed);
  }
  versions.require(facts);
  for (const Scratch &scratch : found)
    giveEachTripACopy(scratch, loop);
  return !found.empty();
}

void lift::keepEachTripsScratch(ForOp loop) {
  if (!llvm::all_of(getWrittenRoots(loop), [&](Value root) {
        return isInside(root, loop) || !getUpdates(loop, root).empty();
      }))
    return;
  for (AllocOp alloc : llvm::to_vector(loop.getBody().getOps<AllocOp>())) {
    Values sizes = concat(loop.getUpper(), alloc.getSizes());
    auto isInOuterProduct = [&](Operation *op) {
      Operation *holder = loop.getBody().front().findAncestorOpInBlock(*op);
      return isa<MapOp>(holder) && isa<MapOp>(op->getParentOp()) &&
             getEnclosingCounters(op, loop).size() > sizes.size();
    };
    if (llvm::any_of(sizes, [&](Value size) { return isInside(size, loop); }) ||
        llvm::none_of(getAccessors(alloc), isInOuterProduct) ||
        !canExpandBefore(sizes, loop))
      continue;
    IrBuilder builder(loop);
    Value all = createAlloc(builder, alloc.getType().getElementType(), sizes);
    builder.setInsertionPoint(alloc);
    alloc.replaceAllUsesWith(PickOp::create(builder, alloc.getType(), all,
                                            ValueRange(loop.getCounter()))
                                 .getResult());
    alloc.erase();
  }
}

bool lift::needsExpanding(AllocOp alloc) {
  int64_t count = 1;
  for (Value size : alloc.getSizes()) {
    std::optional<int64_t> constant = getConstantIndex(size);
    if (!constant || *constant > maxPrivateElements)
      return true;
    count = std::min(count * std::max<int64_t>(*constant, 0),
                     maxPrivateElements + 1);
  }
  return count > maxPrivateElements;
}

bool lift::canExpand(ValueRange sizes, Operation *place, ForOp loop) {
  Operation *form = getOutermostForm(loop);
  Operation *outer = form ? form : loop;
  Values needed = concat(sizes, loop.getUpper());
  for (Operation *op = place; op != outer->getParentOp();
       op = op->getParentOp()) {
    // Only these two run each iteration once, and may write an outer buffer.
    if (isParallelForm(op) && !isa<MapOp, ReduceOp>(op))
      return false;
    if (isParallelForm(op))
      llvm::append_range(needed, getExtents(op));
  }
  return needed.size() <= maxRank && llvm::all_of(needed, [&](Value value) {
           return hasUpperBound(value, outer);
         });
}

bool lift::canExpandBefore(ValueRange sizes, ForOp loop) {
  return !getOutermostForm(loop) || canExpand(sizes, loop, loop);
}

/// Whether an `alloc` that runs again must find zeros again.
static bool needsZeros(AllocOp alloc) {
  SmallVector<Operation *> accessors = getAccessors(alloc);
  if (llvm::all_of(accessors, llvm::IsaPred<LoadOp>))
    return false;
  if (accessors.size() > maxScratchAccesses)
    return true;
  Dependences facts(alloc->getParentOp());
  Coverage coverage(facts, alloc);
  return llvm::any_of(coverage.accesses,
                      [&](const Access &access) {
                        return access.reads &&
                               !coverage.findCover(access, facts.scope);
                      }) ||
         !facts.assumptions.empty();
}

/// Runs a `map` in pieces of its first axis, each of about the budget, given
/// the elements that one index of that axis needs.
static void cutIntoPieces(MapOp map, Value perIndex) {
  IrBuilder builder(map);
  Value total = map.getExtents()[0];
  Value length = builder.apply(
      Opcode::Max,
      builder.apply(Opcode::Div, {builder.index(expansionBudget), perIndex}),
      1);
  builder.createFor(builder.index(0), total, length, [&](Value first) {
    setTag(getLoop(first), Tag::Pieces);
    map.getExtentsMutable()[0].set(builder.apply(
        Opcode::Min, {builder.apply(Opcode::Sub, {total, first}), length}));
    map->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
  });
}

static void expandWithin(Operation *form, ArrayRef<AllocOp> allocs) {
  IrBuilder builder(form);
  auto bound = [&](Value size) {
    return clampSize(builder, buildUpperBound(builder, size, form));
  };
  SmallVector<std::tuple<Values, Values, bool>> plans;
  Value perIndex = builder.index(1);
  for (AllocOp alloc : allocs) {
    Values indices;
    bool repeats = false;
    for (Operation *op = alloc; op != form; op = op->getParentOp()) {
      repeats |= isa<ForOp, WhileOp>(op->getParentOp());
      if (isParallelForm(op->getParentOp()))
        indices = concat(getCounters(*op->getParentRegion()), indices);
    }
    Values sizes = llvm::map_to_vector(
        concat(llvm::map_to_vector(indices, getExtent), alloc.getSizes()),
        bound);
    Value count = builder.index(1);
    for (Value size : llvm::drop_begin(sizes))
      count = builder.apply(Opcode::Mul, {count, size});
    perIndex = builder.apply(Opcode::Add, {perIndex, count});
    plans.emplace_back(indices, sizes, repeats && needsZeros(alloc));
  }

  Value index = form->getRegion(0).getArgument(0);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(index.getUses()));
  if (auto map = dyn_cast<MapOp>(form)) {
    cutIntoPieces(map, perIndex);
    builder.setInsertionPointToStart(&map.getBody().front());
    Value whole = builder.apply(
        Opcode::Add, {index, cast<ForOp>(map->getParentOp()).getCounter()});
    for (OpOperand *use : uses)
      use->set(whole);
  }

  for (auto [place, plan] : llvm::enumerate(plans)) {
    auto &[indices, sizes, isZeroed] = plan;
    AllocOp alloc = allocs[place];
    sizes[0] = getExtent(index);
    builder.setInsertionPoint(form);
    Value all = createAlloc(builder, alloc.getType().getElementType(), sizes);
    builder.setInsertionPoint(alloc);
    Value own = PickOp::create(builder, alloc.getType(), all, indices);
    if (llvm::any_of(alloc.getSizes(),
                     [&](Value size) { return isInside(size, form); }))
      own = SliceOp::create(builder, alloc.getType(), own,
                            Values(alloc.getSizes().size(), builder.index(0)),
                            alloc.getSizes(), ValueRange());
    if (isZeroed)
      builder.createMap(alloc.getSizes(), [&](ValueRange position) {
        StoreOp::create(builder, builder.constant(getDataType(own), 0), own,
                        position);
      });
    alloc.replaceAllUsesWith(own);
    alloc.erase();
  }
}

void lift::expandAllocs(FuncOp function) {
  llvm::MapVector<Operation *, SmallVector<AllocOp>> byForm;
  function.walk([&](AllocOp alloc) {
    Operation *form = getOutermostForm(alloc);
    if (form && needsExpanding(alloc) &&
        (hasTag(alloc, Tag::Private) ||
         !llvm::all_of(alloc.getSizes(), [](Value size) {
           return getConstantIndex(size).has_value();
         })))
      byForm[form].push_back(alloc);
  });
  for (auto &[form, allocs] : byForm)
    expandWithin(form, allocs);
}
