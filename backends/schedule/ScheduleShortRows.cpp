// A row that fits a team's registers is read and written once, however many
// passes the program makes over it. Each lane has a few slots, and the inner
// forms are unrolled over them into straight-line code. A load then reuses what
// an earlier form loaded or stored in that slot, a store that a later one
// replaces is dropped, and `simplify` shares whatever two forms both compute.
//
// 16 lanes hold a block of a `halving` tree, and take its elements in turn: one
// at a time, or four where a wide access can fetch them. A GPU's team has 16
// such runs, and gives a row as many as it needs; or a quarter of one.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t wide = 4;

namespace {
/// The accesses that name the same element at the same index of their forms.
struct Column {
  Value buffer, extent;
  LinearForm offset;
  int64_t stride;
  Operation *lastStore = nullptr;
};

/// How a row is laid over the lanes.
struct Layout {
  /// The lanes of a run, the slots of each, and those that one access serves.
  int64_t lanes, slots, width;
  /// A row's runs; null if there is one.
  Value runs = nullptr;
};

class ShortRows {
public:
  ShortRows(MapOp map, const Target &target)
      : map(map), target(target), b(map) {}

  bool match();
  void launch(const Layout &layout);
  /// The host's test that wide accesses will do, or null.
  Value canGoWide();

  Values extents;
  /// Whether every reduction has a neutral element.
  bool canPad = true;

private:
  bool matchForm(Operation *form);
  bool areWritesPrivate();

  void emitRow(Team &team, Value id, Value group);
  SmallVector<Values> emitSlots(Operation *form, Value room);
  /// Emits an op for the slots from `start` on, which are as many as one access
  /// serves.
  void emitOp(Operation *op, int64_t start, MutableArrayRef<IRMapping> copies,
              Value isThere);
  int64_t getAhead(int64_t slot) const {
    return slot / width * width * lanes + slot % width;
  }
  Values emitReduce(Team &team, ReduceOp reduce);
  Values reducePadded(Team &team, const Tree &tree, ArrayRef<Values> leaves,
                      Value room, const Values &neutral);
  Values reduceRagged(Team &team, const Tree &tree, ArrayRef<Values> leaves,
                      Value room, Value count);
  /// Gives each lane the tuple of the row's run of its own number.
  Values gatherRuns(Team &team, const Tree &tree, ValueRange total);

  MapOp map;
  const Target &target;
  SchedBuilder b;
  SmallVector<Column> columns;
  llvm::DenseMap<Operation *, size_t> columnOf;

  int64_t lanes = 0, slots = 0, width = 1;
  /// A row's runs, 256 over that rounded up, and the rows of a GPU's team.
  Value runs, inverseRuns, rowsInGroup;
  IRMapping row;
  /// By column and slot.
  llvm::DenseMap<std::pair<size_t, int64_t>, Value> held;
  /// The lane, its run's place in the team and in the row, and its first index.
  Value lane, run, block, first, isActive;
};
} // namespace

static bool isStraight(Operation *op) {
  return !hasOp(op, [](Operation *nested) {
    return isa<AllocOp, sched::LocalOp, sched::AtomicOp>(nested) ||
           isLoopOrForm(nested);
  });
}

bool ShortRows::matchForm(Operation *form) {
  auto reduce = dyn_cast<ReduceOp>(form);
  if (isa<ScanOp>(form) || getExtents(form).size() != 1 ||
      (reduce &&
       (reduce.getOrder() != Order::Halving || !isPlain(reduce.getCombiner()))))
    return false;
  canPad &= !reduce || !createNeutral(b, reduce.getCombiner()).empty();
  Region &body = form->getRegion(0);
  extents.push_back(getExtents(form)[0]);
  for (Operation &op : body.front()) {
    if (!isStraight(&op))
      return false;
    std::optional<FlatAccess> access = FlatAccess::match(&op);
    if (!access)
      continue;
    Column column{access->buffer, extents.back(),
                  LinearForm::of(access->offset), 0};
    column.stride = column.offset.take(body.getArgument(0));
    if (column.stride == 0 ||
        llvm::any_of(column.offset.terms, [&](auto &term) {
          return term.first.getParentRegion() == &body;
        }))
      continue;
    auto *same = llvm::find_if(columns, [&](const Column &other) {
      return other.buffer == column.buffer && other.extent == column.extent &&
             other.stride == column.stride && other.offset == column.offset;
    });
    if (same == columns.end())
      same = &columns.emplace_back(column);
    columnOf[&op] = same - columns.begin();
    if (access->writes())
      same->lastStore = &op;
  }
  return true;
}

/// Whether no slot can see another's write.
bool ShortRows::areWritesPrivate() {
  SmallVector<FlatAccess, 4> accesses = FlatAccess::collect(map);
  auto isInForm = [&](Operation *op) {
    return isParallelForm(map.getBody().front().findAncestorOpInBlock(*op));
  };
  for (const FlatAccess &write : accesses)
    for (const FlatAccess &other : accesses)
      if (write.writes() && other.buffer == write.buffer &&
          other.op != write.op && (isInForm(write.op) || isInForm(other.op)) &&
          (!columnOf.contains(write.op) || !columnOf.contains(other.op) ||
           columnOf[write.op] != columnOf[other.op]))
        return false;
  return true;
}

static bool hasStore(Operation *op) {
  return hasOp(op, llvm::IsaPred<sched::StoreOp>);
}

bool ShortRows::match() {
  if (countOps(map.getBody()) > 200)
    return false;
  for (Operation &op : map.getBody().front())
    if (isParallelForm(&op)
            ? !matchForm(&op)
            : !isStraight(&op) || (hasStore(&op) && !op.use_empty()))
      return false;
  return areWritesPrivate();
}

static int64_t getWideBytes(Value buffer) {
  return std::min<int64_t>(wide * getByteSize(getDataType(buffer)), 16);
}

Value ShortRows::canGoWide() {
  HostRanges ranges(map);
  b.setInsertionPoint(map);
  Values sizes = extents;
  Value test = b.boolean(true);
  for (const Column &column : columns) {
    if (column.stride != 1)
      continue;
    if (column.offset.constant % wide != 0)
      return nullptr;
    for (auto [term, coefficient] : column.offset.terms)
      if (coefficient % wide != 0)
        sizes.push_back(term);
    // The Plan's own buffers are aligned.
    if (isa<BlockArgument>(column.buffer)) {
      Value address =
          sched::AddressOp::create(b, b.getIndexType(), column.buffer);
      test = b.bitAnd(
          test, b.eq(b.bitAnd(address, getWideBytes(column.buffer) - 1), 0));
    }
  }
  for (Value size : sizes) {
    Value isMultiple = ranges.isMultiple(size, wide);
    if (!isMultiple)
      return nullptr;
    test = b.bitAnd(test, isMultiple);
  }
  return test;
}

void ShortRows::emitOp(Operation *op, int64_t start,
                       MutableArrayRef<IRMapping> copies, Value isThere) {
  copies = copies.slice(start, width);
  auto found = columnOf.find(op);
  const Column *column =
      found == columnOf.end() ? nullptr : &columns[found->second];
  auto getHeld = [&](size_t copy) -> Value & {
    return held[{found->second, start + static_cast<int64_t>(copy)}];
  };
  auto store = dyn_cast<sched::StoreOp>(op);
  auto emitAll = [&] {
    Values results;
    for (IRMapping &copy : copies) {
      Operation *made = b.clone(*op, copy);
      if (column && column->stride == 1 && width > 1 && &copy == copies.begin())
        made->setAttr("alignment",
                      b.getI32IntegerAttr(getWideBytes(column->buffer)));
      llvm::append_range(results, made->getResults());
    }
    return results;
  };
  if (FlatAccess::collect(op).empty()) {
    emitAll();
    return;
  }

  Values results;
  if (!column || (store ? op == column->lastStore : !getHeld(0))) {
    for (int64_t copy = 0; copy < width; ++copy)
      llvm::append_range(results, b.getZeros(op->getResultTypes()));
    results = b.createIfOr(isThere, emitAll, results);
  }
  size_t count = op->getNumResults();
  for (auto [position, copy] : llvm::enumerate(copies)) {
    if (!column) {
      copy.map(op->getResults(),
               ValueRange(results).slice(position * count, count));
    } else if (store) {
      getHeld(position) = copy.lookupOrDefault(store.getValue());
    } else {
      if (!results.empty())
        getHeld(position) = results[position];
      copy.map(op->getResult(0), getHeld(position));
    }
  }
}

/// Returns what each slot yields. The loads come first, unless all rows share
/// them, and the rest a slot at a time, which needs fewer registers.
SmallVector<Values> ShortRows::emitSlots(Operation *form, Value room) {
  Block &body = form->getRegion(0).front();
  Block::iterator rest = body.begin();
  llvm::DenseSet<Value> ofRow = getVarying(map.getBody().getArguments());
  for (sched::LoadOp op : body.getOps<sched::LoadOp>())
    if (auto found = columnOf.find(op);
        ofRow.contains(op.getOffset()) &&
        (found == columnOf.end() || !held.lookup({found->second, 0})))
      rest = std::next(op->getIterator());

  SmallVector<IRMapping> copies(slots, row);
  auto emit = [&](Operation &op, int64_t slot) {
    emitOp(&op, slot, copies, b.gt(room, getAhead(slot)));
  };
  for (int64_t slot = 0; slot < slots; ++slot)
    copies[slot].map(body.getArgument(0), b.add(first, getAhead(slot)));
  for (Operation &op : llvm::make_range(body.begin(), rest))
    for (int64_t slot = 0; slot < slots; slot += width)
      emit(op, slot);
  for (int64_t slot = 0; slot < slots; slot += width)
    for (Operation &op : llvm::make_range(rest, std::prev(body.end())))
      emit(op, slot);
  return llvm::map_to_vector<1>(copies, [&](IRMapping &copy) {
    return lookUp(copy, body.back().getOperands());
  });
}

Values ShortRows::gatherRuns(Team &team, const Tree &tree, ValueRange total) {
  Values totals =
      b.createLocal(tree.getTypes(), 2 * Team::workgroupSize / lanes, true);
  b.createIf(b.eq(lane, 0), [&] { b.storeTuple(total, totals, run); });
  team.synchronize();
  return b.loadTuple(totals, b.add(b.sub(run, block), lane));
}

Values ShortRows::reducePadded(Team &team, const Tree &tree,
                               ArrayRef<Values> leaves, Value room,
                               const Values &neutral) {
  // If the order is free, neighbours meet before they are padded.
  int64_t joined = isOrderFree(tree.combiner) ? width : 1;
  SmallVector<Values> own;
  for (int64_t place = 0; place < width; place += joined)
    own.push_back(tree.reduce(slots / width, [&](int64_t turn) {
      Values leaf = tree.reduce(joined, [&](int64_t next) {
        return leaves[turn * width + place + next];
      });
      return b.select(b.gt(room, getAhead(turn * width)), leaf, neutral);
    }));
  Values total = team.reduceToAll(tree, own, lane, lanes);
  if (!runs)
    return total;
  Values ofRuns = gatherRuns(team, tree, total);
  return team.reduceToAll(tree, {b.select(b.lt(lane, runs), ofRuns, neutral)},
                          lane, lanes);
}

Values ShortRows::reduceRagged(Team &team, const Tree &tree,
                               ArrayRef<Values> leaves, Value room,
                               Value count) {
  // Neighbours within a lane are the last to meet.
  Values total = tree.reduce(width, [&](int64_t place) {
    Values own = tree.reduce(
        slots / width,
        [&](int64_t turn) { return leaves[turn * width + place]; }, room,
        lanes * width);
    return team.reduceLanes(
        tree, own, lane, b.add(room, b.mul(b.cast(lane, DataType::I32), width)),
        width);
  });
  if (runs)
    total = team.reduceLanes(tree, gatherRuns(team, tree, total), lane, count,
                             halvingBlockSize);
  return team.getFirst(total);
}

Values ShortRows::emitReduce(Team &team, ReduceOp reduce) {
  // The combiner may use the row's values.
  Operation *copy = b.clone(*reduce, row);
  Tree tree{b, copy->getRegion(1), /*isHalving=*/true};
  Values inits(cast<ReduceOp>(copy).getInits());
  Value count =
      b.cast(b.select(isActive, b.max(copy->getOperand(0), 0), b.index(0)),
             DataType::I32);
  Value room = b.sub(count, b.cast(first, DataType::I32));
  SmallVector<Values> leaves = emitSlots(reduce, room);
  Values neutral = createNeutral(b, tree.combiner);
  Values total = neutral.empty()
                     ? reduceRagged(team, tree, leaves, room, count)
                     : reducePadded(team, tree, leaves, room, neutral);
  Values results = tree.combineIf(b.gt(count, 0), inits, total);
  copy->erase();
  return results;
}

void ShortRows::emitRow(Team &team, Value id, Value group) {
  Value position = group;
  lane = id;
  run = block = b.index(0);
  isActive = b.boolean(true);
  if (target.isGpu) {
    lane = b.bitAnd(id, lanes - 1);
    run = b.quotient(id, lanes);
    Value place = run;
    if (runs) {
      // This divides exactly, since neither number is above 16.
      place = b.bitAnd(b.shr(b.mul(run, inverseRuns), 8), 15);
      block = b.bitAnd(b.sub(run, b.mul(place, runs)), 15);
    }
    // Idle runs repeat a real row, with nothing in their slots.
    Value last = b.sub(b.getVolume(map.getExtents()), 1);
    position = b.add(b.mul(group, rowsInGroup), place);
    isActive =
        b.bitAnd(b.lt(place, rowsInGroup), b.lt(position, b.add(last, 1)));
    position = b.min(position, last);
  }
  first = b.add(b.mul(block, halvingBlockSize), b.mul(lane, width));
  row.map(map.getBody().getArguments(),
          b.delinearize(position, map.getExtents()));

  for (Operation &op : map.getBody().front().without_terminator()) {
    b.setLoc(op.getLoc());
    if (auto reduce = dyn_cast<ReduceOp>(op)) {
      row.map(op.getResults(), emitReduce(team, reduce));
    } else if (isa<MapOp>(op)) {
      Value count =
          b.select(isActive, b.max(row.lookupOrDefault(op.getOperand(0)), 0),
                   b.index(0));
      emitSlots(&op, b.sub(b.cast(count, DataType::I32),
                           b.cast(first, DataType::I32)));
    } else if (hasStore(&op)) {
      bool isOrdered = needsOrdering(&op, map);
      if (isOrdered)
        team.synchronize(/*buffers=*/true);
      b.createIf(b.bitAnd(isActive, b.eq(first, 0)), [&] { b.clone(op, row); });
      if (isOrdered)
        team.synchronize(/*buffers=*/true);
    } else {
      b.clone(op, row);
    }
  }
}

void ShortRows::launch(const Layout &layout) {
  lanes = layout.lanes;
  slots = layout.slots;
  width = layout.width;
  runs = layout.runs;
  held.clear();
  row.clear();
  b.setInsertionPoint(map);
  b.setLoc(map.getLoc());
  rowsInGroup = b.index(target.isGpu ? Team::workgroupSize / lanes : 1);
  if (runs) {
    rowsInGroup = b.div(rowsInGroup, runs);
    inverseRuns = b.ceilDiv(b.index(256), runs);
  }
  Value groups = b.ceilDiv(b.getVolume(map.getExtents()), rowsInGroup);
  Value grain = getGrain(b, HostRanges(map).estimateWork(map.getBody()));
  Team::launch(b, target, groups, grain, [&](Team &team, Value group) {
    team.inLanes([&](Value id) { emitRow(team, id, group); });
  }).setResident(slots > 4 ? 5 : 8);
}

void vyre::keepShortRowsOnChip(MapOp map, const Target &target) {
  ShortRows rows(map, target);
  if (!rows.match())
    return;
  SchedBuilder b(map);
  HostRanges ranges(map);
  Value longest = b.index(1);
  for (Value extent : rows.extents) {
    std::optional<HostRanges::Range> range = ranges.get(extent);
    if (!range)
      return;
    longest = b.max(longest,
                    b.select(range->isValid, range->high, b.index(INT64_MAX)));
  }

  constexpr int64_t lanes = Team::laneCount, slots = halvingBlockSize / lanes;
  Value isTiny = b.lt(longest, halvingBlockSize / 4 + 1);
  Value isWide = target.mergesAccesses ? rows.canGoWide() : Value();
  Value runs = b.ceilDiv(longest, halvingBlockSize);
  Value suits = b.lt(runs, Team::workgroupSize / lanes + 1);
  auto add = [&](Value condition, const Layout &layout) {
    addVariant(map, condition, [&] { rows.launch(layout); });
    b.setInsertionPoint(map);
  };
  if (isWide && rows.canPad)
    add(b.bitAnd(isTiny, isWide), {lanes / 4, slots, wide});
  add(isTiny, {lanes, slots / 4, 1});
  if (target.isGpu)
    add(isWide ? b.bitAnd(suits, isWide) : suits,
        {lanes, slots, isWide ? wide : 1, runs});
}
