#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

/// The hardware's subgroup may be wider than the op's.
static void lowerSubgroupOp(Operation *op, Value id, const Target &target) {
  SchedBuilder b(op);
  int64_t width = getSubgroupWidth(op);
  Value first = b.bitAnd(id, (target.device.subgroupSize - 1) & ~(width - 1));
  Value ones = b.constant(DataType::I64, llvm::maxUIntN(width));
  Value members = b.shl(ones, b.cast(first, DataType::I64));
  Value x = op->getOperand(0);

  if (getOpcode(op) == Opcode::SubgroupBallot) {
    Value votes = sched::BallotOp::create(b, b.getI64Type(), x, members);
    Value own = b.bitAnd(b.shr(votes, b.cast(first, DataType::I64)), ones);
    return replaceOp(op, b.cast(own, DataType::U64));
  }

  Value lane =
      b.add(b.cast(first, DataType::I32),
            b.cast(b.bitAnd(op->getOperand(1), width - 1), DataType::I32));
  replaceOp(op, b.shuffle(x, lane, members));
}

/// Moves workgroup memory to the start of the launch, and zeroes it there.
static void lowerWorkgroupAllocs(sched::LaunchOp launch, int64_t size) {
  Block &body = launch.getBody().front();
  auto allocs = llvm::to_vector(body.getOps<WorkgroupAllocOp>());
  if (allocs.empty())
    return;
  SchedBuilder b(launch);
  b.setInsertionPointToStart(&body);
  for (WorkgroupAllocOp alloc : allocs) {
    b.setLoc(alloc.getLoc());
    int64_t count = getStaticCount(alloc.getShape());
    Value shared = sched::LocalOp::create(b, alloc.getType(), count, true);
    alloc.replaceAllUsesWith(shared);
    b.createFor(b.index(0), b.index(count), b.index(size), [&](Value first) {
      Value offset = b.add(first, launch.getLocalId());
      b.createIf(b.lt(offset, count), [&] {
        b.store(b.constant(getDataType(shared), 0), shared, offset);
      });
    });
  }
  sched::BarrierOp::create(b, /*local=*/true);
  for (WorkgroupAllocOp alloc : allocs)
    alloc.erase();
}

void vyre::scheduleDispatch(DispatchOp dispatch, const Target &target) {
  SchedBuilder b(dispatch);
  int64_t size = dispatch.getInvocationCount();
  int64_t grain = hasLoop(dispatch.getBody()) ? 1 : cpuTaskIterations / size;
  sched::LaunchOp launch = b.createLaunch(
      b.getVolume(dispatch.getGrid()), b.index(grain), target.isGpu ? size : 1,
      [&](Value group, Value id) {
        Values shape =
            llvm::map_to_vector(dispatch.getWorkgroup(), [&](int64_t extent) {
              return b.index(extent);
            });
        b.inlineRegion(dispatch.getBody(),
                       concat(b.delinearize(group, dispatch.getGrid()),
                              b.delinearize(id, shape)));
      });
  dispatch.erase();
  lowerWorkgroupAllocs(launch, size);

  bool usesSubgroups = false;
  launch.walk([&](Operation *op) {
    const OpInfo *info = lookupOp(op);
    usesSubgroups |= isa<sched::MmaOp>(op);
    if (info && info->hasWidth) {
      usesSubgroups = true;
      lowerSubgroupOp(op, launch.getLocalId(), target);
    } else if (isa<BarrierOp>(op)) {
      SchedBuilder before(op);
      sched::BarrierOp::create(before, /*local=*/false);
      op->erase();
    }
  });
  if (usesSubgroups)
    launch.setSubgroupSize(target.device.subgroupSize);
  if (!target.isGpu)
    splitAtBarriers(launch, size);
}
