// A GPU's invocation stops at the first use of a load, so a short loop pays the
// whole latency of memory on every trip. Here it takes many trips at once:
// first all that they load, and then what depends on the trip before, in order.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Passes.h"
#include "backends/schedule/Schedule.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

/// The loads in flight, each of which needs a register.
static constexpr int64_t loadsInBatch = 32;

/// The ops of the body that need nothing from an earlier trip.
static llvm::SetVector<Operation *> findEarlyOps(ForOp loop) {
  llvm::DenseSet<Value> written;
  for (const FlatAccess &access : FlatAccess::collect(loop))
    if (access.writes())
      written.insert(access.buffer);
  llvm::SetVector<Operation *> early;
  auto isEarly = [&](Value value) {
    return !isInside(value, loop) || value == loop.getCounter() ||
           early.contains(value.getDefiningOp());
  };
  for (Operation &op : loop.getBody().front().without_terminator()) {
    auto load = dyn_cast<sched::LoadOp>(op);
    if ((load ? !written.contains(load.getBuffer()) && !load.getPolling()
              : isPlainOp(&op)) &&
        llvm::all_of(op.getOperands(), isEarly))
      early.insert(&op);
  }
  // Whatever no load needs can wait, and so hold no register.
  for (Operation *op : llvm::to_vector(llvm::reverse(early)))
    if (!isa<sched::LoadOp>(op) &&
        llvm::none_of(op->getUsers(),
                      [&](Operation *user) { return early.contains(user); }))
      early.remove(op);
  return early;
}

static void batchLoadsOf(ForOp loop) {
  Region &body = loop.getBody();
  if (loop.getStep() || !isSmall(body, 24) ||
      !llvm::all_of(body.front().without_terminator(), [](Operation &op) {
        return isPlainOp(&op) || isa<sched::LoadOp, sched::StoreOp>(op);
      }))
    return;
  llvm::SetVector<Operation *> early = findEarlyOps(loop);
  int64_t loads = llvm::count_if(early, llvm::IsaPred<sched::LoadOp>);
  if (loads == 0 || loop.getNumResults() == 0)
    return;
  auto trips = static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(loadsInBatch / loads, 2)));
  // The device's own compiler unrolls these.
  if (getConstantIndex(loop.getUpper()).value_or(INT64_MAX) <= trips)
    return;

  SchedBuilder b(loop);
  Value count =
      b.max(b.apply(Opcode::SubSat, {loop.getUpper(), loop.getLower()}), 0);
  Value batches = b.quotient(count, trips);
  Values results =
      b.createFor(b.index(0), batches, {}, loop.getInits(),
                  [&](Value batch, ValueRange carried) {
                    Value first = b.add(loop.getLower(), b.mul(batch, trips));
                    SmallVector<IRMapping> copies(trips);
                    for (auto [trip, copy] : llvm::enumerate(copies)) {
                      copy.map(Value(loop.getCounter()),
                               b.add(first, static_cast<int64_t>(trip)));
                      for (Operation *op : early)
                        b.clone(*op, copy);
                    }
                    Values now(carried);
                    for (IRMapping &copy : copies) {
                      copy.map(loop.getCarried(), now);
                      for (Operation &op : body.front().without_terminator())
                        if (!early.contains(&op))
                          b.clone(op, copy);
                      now = lookUp(copy, getYielded(body));
                    }
                    return now;
                  });
  loop.getLowerMutable().assign(b.add(loop.getLower(), b.mul(batches, trips)));
  loop.getInitsMutable().assign(results);
}

LogicalResult vyre::batchLoads(ModuleOp module, const Target &target) {
  if (target.isGpu)
    for (sched::KernelOp kernel : module.getOps<sched::KernelOp>())
      kernel.walk(batchLoadsOf);
  return success();
}
