
#include "backends/schedule/Host.h"
#include "backends/schedule/Passes.h"
#include "backends/schedule/PrivateMemory.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Diagnostics.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace vyre;

/// The values from outside that a launch still uses once it has its own copies
/// of constants, and loads for itself what other kernels left on the device.
static Values findInputs(sched::LaunchOp launch) {
  Region &body = launch.getBody();
  SchedBuilder b(&body.front().front());
  llvm::SetVector<Value> captured;
  getUsedValuesDefinedAbove(body, captured);
  IRMapping copies;
  for (Value value : captured) {
    if (auto constant = value.getDefiningOp<ConstOp>())
      b.clone(*constant, copies);
    else if (auto read = value.getDefiningOp<sched::ReadOp>())
      copies.map(
          value,
          b.fromWord(b.load(read.getBuffer(),
                            b.index(static_cast<int64_t>(read.getElement()))),
                     getDataType(value)));
  }
  captured.clear();
  body.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(copies.lookupOrDefault(operand.get()));
  });
  getUsedValuesDefinedAbove(body, captured);

  Values buffers, scalars;
  for (Value input : captured)
    (isa<BufferType>(input.getType()) ? buffers : scalars).push_back(input);
  return concat(buffers, scalars);
}

static sched::KernelOp outline(sched::LaunchOp launch, StringRef name) {
  Values inputs = findInputs(launch);
  SchedBuilder b(launch);
  sched::RunOp::create(b, name, launch.getGroups(), launch.getGrain(),
                       launch.getSize(), launch.getSubgroupSize(), inputs);

  b.setInsertionPoint(launch->getParentOfType<FuncOp>());
  auto kernel = sched::KernelOp::create(b, name, launch.getSize(),
                                        launch.getResidentAttr());
  Region &body = kernel.getBody();
  body.takeBody(launch.getBody());
  b.setInsertionPointToStart(&body.front());
  IRMapping parameters;
  for (Value input : inputs) {
    bool isBuffer = isa<BufferType>(input.getType());
    Value parameter = body.addArgument(
        isBuffer ? input.getType() : b.getType(DataType::U64), input.getLoc());
    parameters.map(input, isBuffer ? parameter
                                   : b.fromWord(parameter, getDataType(input)));
  }
  body.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(parameters.lookupOrDefault(operand.get()));
  });
  launch.erase();
  return kernel;
}

/// Memory that one thread owns needs no atomic, and private memory has none.
static void expandLocalAtomics(sched::LaunchOp launch, const Target &target) {
  launch.walk([&](sched::AtomicOp atomic) {
    auto local = atomic.getBuffer().getDefiningOp<sched::LocalOp>();
    if (!local || (local.getShared() && target.isGpu))
      return;
    if (auto lanes = atomic->getParentOfType<sched::LanesOp>();
        lanes && !lanes->isAncestor(local))
      lanes.setSerial(true);
    expandAtomic(atomic);
  });
}

static uint64_t countLocalBytes(sched::KernelOp kernel, bool shared) {
  uint64_t bytes = 0;
  kernel.walk([&](sched::LocalOp local) {
    if (local.getShared() == shared)
      bytes += llvm::alignTo(
          local.getCount() * getByteSize(getDataType(local.getType())), 32);
  });
  return bytes;
}

static LogicalResult fitToDevice(sched::KernelOp kernel, const Target &target) {
  uint64_t shared = countLocalBytes(kernel, /*shared=*/true);
  uint64_t own = countLocalBytes(kernel, /*shared=*/false);
  if (target.isGpu && own > target.maxPrivateBytes) {
    overlayPrivateArrays(kernel);
    own = countLocalBytes(kernel, /*shared=*/false);
  }
  auto buffers = static_cast<uint64_t>(llvm::count_if(
      kernel.getBody().getArgumentTypes(), llvm::IsaPred<BufferType>));

  struct Need {
    uint64_t amount, limit;
    StringRef unit;
  };
  const DeviceInfo &device = target.device;
  for (const Need &need :
       {Need{kernel.getSize(), device.maxWorkgroupSize,
             "invocations in a workgroup"},
        Need{shared, device.maxWorkgroupBytes, "bytes of workgroup memory"},
        Need{own, target.maxPrivateBytes, "bytes of private memory"},
        Need{buffers, device.maxKernelBuffers, "buffers"}})
    if (need.amount > need.limit)
      return emitCodedError(kernel.getLoc(), ErrorCode::UnsupportedByBackend)
             << "the kernel for this op needs " << need.amount << " "
             << need.unit << ", but the limit of backend '" << target.name
             << "' on " << device.name << " is " << need.limit;
  return success();
}

LogicalResult vyre::outlineKernels(ModuleOp module, const Target &target) {
  unsigned count = 0;
  for (FuncOp function : module.getOps<FuncOp>()) {
    gatherSerialCode(function, target.device.maxKernelBuffers);
    WalkResult walked =
        function.walk([&](sched::LaunchOp launch) -> WalkResult {
          expandLocalAtomics(launch, target);
          // The user's names stay out of the emitted code.
          return fitToDevice(
              outline(launch, "kernel" + std::to_string(count++)), target);
        });
    if (walked.wasInterrupted())
      return failure();
  }
  return success();
}
