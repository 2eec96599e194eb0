// Many iterations that update few elements, as in a histogram, would queue for
// them. If laws free the order and nobody reads a result, each team updates a
// copy of its own instead, and adds that in once.

#include "backends/schedule/Bounds.h"
#include "backends/schedule/Indexing.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

namespace {
struct Bins {
  Value buffer;
  Opcode atomic;
  uint64_t neutral;
  Value count = nullptr;
};
} // namespace

/// Empty unless all of the map's atomics allow it.
static SmallVector<Bins> findBins(MapOp map, const Target &target) {
  SmallVector<Bins> found;
  SmallVector<FlatAccess, 4> accesses = FlatAccess::collect(map);
  for (const FlatAccess &access : accesses) {
    auto atomic = dyn_cast<sched::AtomicOp>(access.op);
    Value buffer = access.buffer;
    if (!atomic ||
        llvm::any_of(found, [&](Bins &each) { return each.buffer == buffer; }))
      continue;
    DataType type = getDataType(buffer);
    auto parameter = dyn_cast<BlockArgument>(buffer);
    std::optional<uint64_t> neutral =
        getNeutralBits(getAtomicUpdate(atomic.getKind()), type);
    auto isAlike = [&](const FlatAccess &other) {
      auto twin = dyn_cast<sched::AtomicOp>(other.op);
      return other.buffer != buffer ||
             (twin && twin.getKind() == atomic.getKind() && twin->use_empty());
    };
    if (!neutral || isFloat(type) || getRank(buffer) == 0 ||
        (parameter ? isStrided(parameter)
                   : !isa<AllocOp>(buffer.getDefiningOp()) ||
                         map->isAncestor(buffer.getDefiningOp())) ||
        (getBitWidth(type) == 64 && !target.device.hasWorkgroupAtomics64) ||
        !llvm::all_of(accesses, isAlike))
      return {};
    found.push_back({buffer, atomic.getKind(), *neutral});
  }
  return found;
}

static void launchPrivate(MapOp map, ArrayRef<Bins> bins, Value most,
                          int64_t capacity, const Target &target) {
  SchedBuilder b(map);
  Value total = b.getVolume(map.getExtents());
  // Each bin has a copy for each of several neighbouring invocations, which so
  // use different banks.
  Value spread = b.index(1);
  for (int64_t more = 2; target.isGpu && more <= 32; more *= 2)
    spread = b.select(b.gt(most, capacity / more), spread, b.index(more));
  // Long enough to repay clearing and adding the copies.
  constexpr int64_t unit = 4096;
  Value chunk =
      b.max(b.div(total, target.isGpu ? 2048 : 16 * target.threads),
            b.max(b.mul(most, target.isGpu ? 64 : 16), cpuTaskIterations));
  chunk = b.mul(b.ceilDiv(chunk, unit), unit);

  Team::launch(
      b, target, b.ceilDiv(total, chunk), b.index(1),
      [&](Team &team, Value group) {
        auto getNeutral = [&](const Bins &each) {
          return b.constant(getDataType(each.buffer), each.neutral);
        };
        IRMapping copies;
        for (const Bins &each : bins) {
          Value copy =
              b.createLocal(getNeutral(each).getType(), capacity, true)[0];
          copies.map(each.buffer, copy);
          team.forEach(b.mul(each.count, spread),
                       Elements::effect([&](Value at) {
                         b.store(getNeutral(each), copy, at);
                       }));
        }
        team.synchronize();

        Value seat = b.bitAnd(team.getMember(), b.sub(spread, 1));
        Region body;
        IRMapping mapping = copies;
        map.getBody().cloneInto(&body, mapping);
        body.walk([&](sched::AtomicOp atomic) {
          SchedBuilder inside(atomic);
          atomic.getOffsetMutable().set(
              inside.add(inside.mul(atomic.getOffset(), spread), seat));
        });
        Value first = b.mul(group, chunk);
        Elements updates = Elements::of(b, body, map.getExtents());
        // The copies leave room for few workgroups, and keys are narrow.
        updates.copies = unit / Team::workgroupSize;
        team.forEach(b.min(b.sub(total, first), chunk), updates.from(b, first));
        team.synchronize();

        for (const Bins &each : bins)
          team.forEach(
              each.count, Elements::effect([&](Value bin) {
                auto join = [&](Value turn, ValueRange sum) {
                  Value place = b.add(b.mul(bin, spread),
                                      b.apply(Opcode::Xor, {turn, seat}));
                  return Values{b.apply(
                      getAtomicUpdate(each.atomic),
                      {sum[0], b.load(copies.lookup(each.buffer), place)})};
                };
                Value own = b.createFor(b.index(0), spread, {},
                                        getNeutral(each), join)[0];
                b.createIf(b.ne(own, getNeutral(each)), [&] {
                  b.update(each.atomic, each.buffer, bin, own);
                });
              }));
      });
}

/// A CPU's atomic costs more than a short body does.
static void launchOnOneThread(MapOp map) {
  SchedBuilder b(map);
  Value one = b.index(1);
  b.createLaunch(one, one, 1, [&](Value, Value) {
     b.createLoopNest(map.getExtents(), {},
                      [&](ValueRange indices, ValueRange) {
                        return b.inlineRegion(map.getBody(), indices);
                      });
   }).walk(expandAtomic);
  map.erase();
}

bool vyre::privatizeAtomics(MapOp map, const Target &target) {
  SmallVector<Bins> bins;
  if (!hasLoop(map.getBody()))
    bins = findBins(map, target);
  if (bins.empty())
    return false;

  SchedBuilder b(map);
  int64_t bytes = 0;
  Value most = b.index(0);
  for (Bins &each : bins) {
    bytes += getByteSize(getDataType(each.buffer));
    each.count = b.getVolume(getSizes(b, each.buffer));
    most = b.max(most, each.count);
  }
  int64_t room = std::min<int64_t>(
      llvm::bit_floor(target.device.maxWorkgroupBytes * 3 / 4), 512 << 10);
  if (Team::fits(target, room + 32 * std::ssize(bins)))
    addVariant(map,
               b.bitAnd(b.lt(most, room / bytes + 1),
                        b.lt(b.mul(most, 4), b.getVolume(map.getExtents()))),
               [&] { launchPrivate(map, bins, most, room / bytes, target); });
  if (target.isGpu || !isSmall(map.getBody(), 64))
    return false;
  launchOnOneThread(map);
  return true;
}

void vyre::expandAtomic(sched::AtomicOp atomic) {
  SchedBuilder b(atomic);
  Value old = b.load(atomic.getBuffer(), atomic.getOffset());
  Value next = atomic.getValues().back();
  if (Opcode update = getAtomicUpdate(atomic.getKind()); update != Opcode::None)
    next = b.apply(update, {old, next});
  else if (atomic.getKind() == Opcode::AtomicCompareExchange)
    next = b.select(b.eq(old, atomic.getValues()[0]), next, old);
  b.store(next, atomic.getBuffer(), atomic.getOffset());
  replaceOp(atomic, old);
}
