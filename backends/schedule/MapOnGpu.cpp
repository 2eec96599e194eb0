// A `map` whose iterations a GPU's invocations run each by itself.

#include "backends/schedule/Product.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

/// Neighbouring invocations take neighbouring indices. With a small body each
/// takes several, to keep enough loads in flight: a workgroup apart if the box
/// is a line, and otherwise on neighbouring rows.
static sched::LaunchOp launchPlainly(MapOp map, int64_t size, bool isCrossed) {
  SchedBuilder b(map);
  Region &body = map.getBody();
  int64_t copies = 1;
  if (!isRare(map) && isSmall(body, 320))
    copies = isSmall(body, 80) ? 4 : 2;
  ValueRange outer = map.getExtents().drop_back();
  Value length = clampSize(b, map.getExtents().back());
  auto runCopies = [&](Value first, Value end, int64_t step,
                       function_ref<Values(Value)> getIndices) {
    auto runOne = [&](Value at) { b.inlineRegion(body, getIndices(at)); };
    if (copies == 1)
      return b.createIf(b.lt(first, end), [&] { runOne(first); });
    b.createIf(
        b.lt(b.add(first, step * (copies - 1)), end),
        [&] {
          SmallVector<Values> indices;
          for (int64_t copy = 0; copy < copies; ++copy)
            indices.push_back(getIndices(b.add(first, step * copy)));
          inlineJammed(b, body, indices);
          return Values();
        },
        [&] {
          b.createFor(first, end, b.index(step), runOne);
          return Values();
        });
  };
  if (outer.empty()) {
    return b.createLaunch(b.ceilDiv(length, size * copies), b.index(1), size,
                          [&](Value group, Value id) {
                            runCopies(b.add(b.mul(group, size * copies), id),
                                      length, size,
                                      [](Value at) { return Values{at}; });
                          });
  }

  // Short rows share a workgroup. Its width is a power of two, so that finding
  // an invocation's place takes no division.
  int64_t widest = isCrossed ? std::min<int64_t>(size, 16) : size;
  Value width = b.index(widest);
  for (int64_t less = widest / 2; less != 0; less /= 2)
    width = b.select(b.lt(length, less + 1), b.index(less), width);
  Value rows = b.getVolume(outer);
  Value height = b.div(b.index(size * copies), width);
  Values grid{b.ceilDiv(rows, height), b.ceilDiv(length, width)};
  return b.createLaunch(
      b.getVolume(grid), b.index(1), size, [&](Value group, Value id) {
        Values tile = b.delinearize(group, grid);
        Value column =
            b.add(b.mul(tile[1], width), b.bitAnd(id, b.sub(width, 1)));
        Value row =
            b.add(b.mul(tile[0], height),
                  b.mul(b.shr(id, b.apply(Opcode::Ctz, width)), copies));
        b.createIf(b.lt(column, length), [&] {
          runCopies(row, rows, 1, [&](Value at) {
            return concat(b.delinearize(at, outer), column);
          });
        });
      });
}

/// Whether each step of the loop loads something that all lanes share, as when
/// every body meets every other.
static bool sharesLoads(const LoopInMap &sums) {
  ForOp loop = sums.loop;
  Strides lanes(sums.map.getBody().getArguments().back());
  SmallVector<FlatAccess, 4> accesses = FlatAccess::collect(loop);
  return !lanes.varies(loop.getLower()) && !lanes.varies(loop.getUpper()) &&
         isSmall(loop.getBody(), 80) &&
         getTupleBytes(loop.getResultTypes()) <= 32 && !accesses.empty() &&
         llvm::none_of(accesses, [&](const FlatAccess &access) {
           return lanes.varies(access.offset);
         });
}

/// If there are indices to spare, an invocation takes several through one loop.
static void jamLoopsOnGpu(const LoopInMap &sums) {
  constexpr int64_t size = 64, copies = 4;
  MapOp map = sums.map;
  ForOp loop = sums.loop;
  SchedBuilder b(map);
  Value length = map.getExtents().back();
  Values grid = concat(map.getExtents().drop_back(),
                       b.ceilDiv(clampSize(b, length), size * copies));
  auto run = [&](Value group, Value id) {
    Values outer = b.delinearize(group, grid);
    Value first = b.add(b.mul(outer.pop_back_val(), size * copies), id);
    Values inputs(getInputs(loop).getArrayRef()), inits;
    SmallVector<IRMapping> mappings;
    for (int64_t copy = 0; copy < copies; ++copy) {
      Value index = b.min(b.add(first, copy * size), b.sub(length, 1));
      IRMapping &mapping =
          mappings.emplace_back(sums.bind(concat(outer, index)));
      mapping.map(inputs, sums.emit(b, inputs, mapping));
      llvm::append_range(inits, lookUp(mapping, loop.getInits()));
    }
    size_t count = loop.getNumResults();
    Values bounds = lookUp(mappings[0], {loop.getLower(), loop.getUpper()});
    Values results = b.createFor(
        bounds[0], bounds[1], {}, inits, [&](Value counter, ValueRange now) {
          Values next;
          for (IRMapping &mapping : mappings) {
            mapping.map(Value(loop.getCounter()), counter);
            mapping.map(loop.getCarried(), now.slice(next.size(), count));
            llvm::append_range(
                next, sums.emit(b, getYielded(loop.getBody()), mapping));
          }
          return next;
        });
    for (int64_t copy = 0; copy < copies; ++copy) {
      Value index = b.add(first, copy * size);
      b.createIf(b.lt(index, length), [&] {
        sums.emitEpilogue(b, concat(outer, index),
                          ValueRange(results).slice(copy * count, count));
      });
    }
  };
  Value suits = b.bitAnd(b.gt(length, 4 * size * copies - 1),
                         b.gt(b.getVolume(map.getExtents()), (1 << 18) - 1));
  addVariant(map, suits, [&] {
    b.setInsertionPoint(map);
    b.createLaunch(b.getVolume(grid), b.index(1), size, run);
  });
}

/// The private arrays that are written at places that come from memory. No
/// register can hold one, and a GPU's cache is slow to read back a write.
static SmallVector<sched::LocalOp> findTables(Operation *root) {
  Values loaded;
  root->walk([&](sched::LoadOp load) { loaded.push_back(load); });
  llvm::DenseSet<Value> data = getVarying(loaded);
  llvm::SetVector<sched::LocalOp> tables;
  root->walk([&](sched::StoreOp store) {
    auto local = store.getBuffer().getDefiningOp<sched::LocalOp>();
    if (local && data.contains(store.getOffset()) &&
        llvm::all_of(local->getUsers(),
                     llvm::IsaPred<sched::LoadOp, sched::StoreOp>))
      tables.insert(local);
  });
  return tables.takeVector();
}

/// Gives each invocation a column of a shared array.
static void shareTable(sched::LocalOp table, sched::LaunchOp launch) {
  table.setShared(true);
  table.setCount(table.getCount() * launch.getSize());
  for (Operation *user : table->getUsers()) {
    SchedBuilder b(user);
    OpOperand &offset = user->getOpOperand(isa<sched::LoadOp>(user) ? 1 : 2);
    offset.set(
        b.add(b.mul(offset.get(), launch.getSize()), launch.getLocalId()));
  }
}

void vyre::launchMapOnGpu(MapOp map, const std::optional<LoopInMap> &sums,
                          bool isCrossed, const Target &target) {
  if (sums && sharesLoads(*sums))
    jamLoopsOnGpu(*sums);

  constexpr uint64_t leastSize = 32;
  uint64_t bytes = 0;
  for (sched::LocalOp table : findTables(map))
    bytes += table.getCount() * getByteSize(getDataType(table)) + 1;
  bool hasLoops = hasLoop(map.getBody());
  bool sharesTables = hasLoops && bytes != 0 &&
                      bytes * leastSize <= target.device.maxWorkgroupBytes;
  uint64_t size = hasLoops ? 64 : 256;
  size = std::min<uint64_t>(sharesTables ? leastSize : size,
                            target.device.maxWorkgroupSize);
  sched::LaunchOp launch =
      launchPlainly(map, static_cast<int64_t>(size), isCrossed);
  if (sharesTables)
    for (sched::LocalOp table : findTables(launch))
      shareTable(table, launch);
}
