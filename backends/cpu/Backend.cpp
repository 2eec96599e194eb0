#include "backends/BackendKind.h"
#include "backends/cpu/Cpu.h"
#include "backends/lowering/ToLlvm.h"

#include <thread>

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

namespace {
class CpuLowering : public LlvmLowering {
  std::pair<Value, Value> enter(Builder &b, LLVM::LLVMFuncOp function,
                                sched::KernelOp) override {
    return {function.getArgument(0), LLVM::ZeroOp::create(b, b.getI64Type())};
  }

  bool lowerOwnOp(Builder &b, Operation *op,
                  SmallVectorImpl<Value> &) override {
    auto prefetch = dyn_cast<sched::PrefetchOp>(op);
    if (!prefetch)
      return false;
    Value pointer = op->getOperand(0);
    Value address = LLVM::GEPOp::create(
        b, pointer.getType(), b.getIntegerType(8 * prefetch.getElementBytes()),
        pointer, ValueRange(prefetch.getOffset()));
    LLVM::Prefetch::create(b, address, /*rw=*/0, /*hint=*/3, /*cache=*/1);
    return true;
  }
};

class CpuKind : public BackendKind {
public:
  CpuKind(cpu::Processor processor, unsigned threads)
      : processor(std::move(processor)), threads(threads) {}

private:
  std::string getName() const override { return "cpu"; }

  Result<std::shared_ptr<Device>>
  openDevice(const DeviceOptions &options) const override {
    if (options.ordinal != 0)
      return vyre::Error{ErrorCode::NoDevice,
                         "backend 'cpu' has only device 0"};
    return openCpuDevice(options.threads);
  }

  Target getNominalTarget() const override {
    Target target{.name = getName(),
                  .lanes = processor.getLanes(),
                  .vectorRegisters = processor.getVectorRegisters(),
                  .threads = threads,
                  .maxPrivateBytes = 1 << 20,
                  .floats = FloatTraits::ieee(),
                  .extremes = Extremes::Choices};
    target.device = {.name = "the host",
                     .driver = {},
                     .maxWorkgroupSize = maxInvocationCount,
                     .maxWorkgroupBytes = 1 << 20,
                     .maxKernelBuffers = UINT32_MAX,
                     .hasAtomics64 = true,
                     .hasWorkgroupAtomics64 = true};
    return target;
  }

  std::string identify(const DeviceInfo &device) const override {
    return BackendKind::identify(device) + "; " + processor.name + " " +
           llvm::join(processor.features, " ");
  }

  std::vector<NamedPass>
  getLoweringPasses(const Target &target) const override {
    return {{"vectorize", "Run iterations in vector lanes",
             [lanes = target.lanes](ModuleOp module) {
               return cpu::vectorize(module, lanes);
             },
             addLlvmDialects},
            {"to-llvm", "Turn kernels into LLVM functions",
             [](ModuleOp module) { return CpuLowering().run(module); },
             addLlvmDialects}};
  }

  Status emit(ModuleOp module, const Target &,
              plan::Plan &plan) const override {
    return cpu::compileKernels(module, processor, plan);
  }

  cpu::Processor processor;
  unsigned threads;
};
} // namespace

std::shared_ptr<const BackendKind> cpu::createKind(Processor processor) {
  // The machine that compiles says nothing of the one that will run.
  constexpr unsigned typicalThreads = 16;
  return std::make_shared<CpuKind>(std::move(processor), typicalThreads);
}

const BackendKind &vyre::getCpuKind() {
  static const CpuKind kind(cpu::Processor::getHost(),
                            std::max(std::thread::hardware_concurrency(), 1U));
  return kind;
}
