// A CPU's own prefetcher stops at each page, and follows only loads as they are
// made. So a single pass fetches some way ahead of itself. And several passes
// over a row would wait for memory in the first, and leave it idle in the
// others, so the later ones fetch the next row.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Schedule.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

/// In elements, so that a line arrives before it is needed.
static constexpr int64_t leastDistance = 512;

/// The accesses that each iteration of `pass` makes to memory from outside
/// `outer`, and that move along it with the last index.
static SmallVector<FlatAccess, 4> findStreams(Operation *pass,
                                              Operation *outer) {
  Region &body = pass->getRegion(0);
  Strides strides(body.getArguments().back());
  return llvm::filter_to_vector<4>(
      FlatAccess::collect(pass), [&](const FlatAccess &access) {
        return access.op->getParentRegion() == &body &&
               !isInside(access.buffer, outer) &&
               strides.get(access.offset) == 1;
      });
}

void vyre::prefetchAhead(sched::LaunchOp launch) {
  constexpr int64_t bytesAhead = 2048;
  launch.walk([&](sched::LanesOp lanes) {
    if (lanes.getWidth() == 1)
      return;
    SmallVector<std::pair<Value, LinearForm>> fetched;
    for (const FlatAccess &stream : findStreams(lanes, launch)) {
      auto load = dyn_cast<sched::LoadOp>(stream.op);
      if (!load)
        continue;
      // One fetch serves a line, and so a stencil's neighbours.
      int64_t bytes = getByteSize(getDataType(load.getType()));
      LinearForm line = LinearForm::of(load.getOffset());
      line.constant /= 64 / bytes;
      if (llvm::is_contained(
              fetched, std::pair<Value, LinearForm>(load.getBuffer(), line)))
        continue;
      fetched.emplace_back(load.getBuffer(), line);
      SchedBuilder b(load);
      sched::PrefetchOp::create(b, load.getBuffer(),
                                b.add(load.getOffset(), bytesAhead / bytes),
                                bytes);
    }
  });
}

void vyre::prefetchNextRow(MapOp map) {
  SmallVector<Operation *> forms;
  for (Operation &op : map.getBody().front())
    if (isa<MapOp, ReduceOp>(op) && getExtents(&op).size() == 1 &&
        !hasLoop(op.getRegion(0)) && !isInside(getExtents(&op)[0], map) &&
        (forms.empty() || getExtents(&op)[0] == getExtents(forms[0])[0]))
      forms.push_back(&op);
  if (forms.size() < 2)
    return;

  SchedBuilder b(map);
  Value row = map.getBody().getArguments().back();
  Value ahead =
      b.ceilDiv(b.index(leastDistance), b.max(getExtents(forms[0])[0], 1));
  llvm::DenseSet<Value> ofRow = getVarying(row), seen;
  // The longest passes have the most time to hide a fetch in.
  SmallVector<Operation *> hosts(llvm::drop_begin(forms));
  llvm::sort(hosts, [](Operation *x, Operation *y) {
    return std::pair(countOps(x->getRegion(0)), y->isBeforeInBlock(x)) >
           std::pair(countOps(y->getRegion(0)), x->isBeforeInBlock(y));
  });
  size_t turn = 0;
  for (Operation *form : forms)
    for (const FlatAccess &access : findStreams(form, map)) {
      // A line that is only written need not be fetched.
      bool isRead = llvm::any_of(access.buffer.getUsers(), [&](Operation *op) {
        return isa<sched::LoadOp>(op) && map->isAncestor(op);
      });
      if (!isRead || !ofRow.contains(access.offset) ||
          !isIndexArithmetic(access.offset, map.getBody()) ||
          !seen.insert(access.buffer).second)
        continue;
      Region &host = hosts[turn++ % hosts.size()]->getRegion(0);
      b.setInsertionPointToStart(&host.front());
      IRMapping next;
      next.map(map.getBody().getArguments(), map.getBody().getArguments());
      next.map(row, b.add(row, ahead));
      next.map(form->getRegion(0).getArgument(0), host.getArgument(0));
      sched::PrefetchOp::create(
          b, access.buffer,
          recompute(b, access.offset, map, std::move(next))[0],
          getByteSize(getDataType(access.buffer)));
    }
}
