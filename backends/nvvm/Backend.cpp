#include "backends/BackendKind.h"
#include "backends/lowering/LlvmIr.h"
#include "backends/nvvm/Nvvm.h"
#include "ir/core/Try.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace vyre;

/// The driver compiles PTX for any later GPU, and nothing that vyre emits is
/// newer than sm_80.
static Result<std::unique_ptr<llvm::TargetMachine>>
createMachine(const DeviceInfo &device) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  if (device.computeCapability < 70)
    return Error{
        ErrorCode::UnsupportedByBackend,
        "backend 'nvvm' needs compute capability 7.0 or later, which " +
            device.name + " lacks"};

  llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string message;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return Error{ErrorCode::Internal, message};
  // Each instruction then names its rounding, which forbids ptxas to fuse it.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, device.computeCapability < 80 ? "sm_70" : "sm_80", "+ptx70",
      options, std::nullopt));
}

namespace {
class NvvmKind : public BackendKind {
  std::string getName() const override { return "nvvm"; }

  Result<std::shared_ptr<Device>>
  openDevice(const DeviceOptions &options) const override {
    if (options.cuda)
      return adoptCudaDevice(options.cuda->context, options.cuda->stream);
    return openCudaDevice(options.ordinal);
  }

  Target getNominalTarget() const override {
    Target target{.name = getName(),
                  .isGpu = true,
                  .startsGroupsInOrder = true,
                  .mergesAccesses = true,
                  .maxPrivateBytes = 64 << 10,
                  .floats = FloatTraits::ieee(),
                  .extremes = Extremes::Native};
    target.device = {.name = "sm_80",
                     .driver = {},
                     .subgroupSize = 32,
                     .maxWorkgroupSize = 1024,
                     .maxWorkgroupBytes = 48 << 10,
                     .maxKernelBuffers = 256,
                     .hasAtomics64 = true,
                     .hasWorkgroupAtomics64 = true,
                     .hasAtomicAddF32 = true,
                     .hasAtomicAddF64 = true,
                     .hasTensorF16 = true,
                     .hasTensorBF16 = true,
                     .computeCapability = 80};
    return target;
  }

  std::vector<NamedPass> getLoweringPasses(const Target &) const override {
    return {{"to-nvvm", "Turn kernels into NVVM functions", nvvm::lowerToNvvm,
             nvvm::addDialects}};
  }

  Status emit(mlir::ModuleOp module, const Target &target,
              plan::Plan &plan) const override {
    VYRE_LET(machine, createMachine(target.device));
    llvm::LLVMContext context;
    VYRE_LET(code, translateKernels(module, *machine, context));
    VYRE_TRY(optimizeKernels(*code, *machine, "default<O2>"));

    llvm::SmallString<0> ptx;
    {
      llvm::raw_svector_ostream stream(ptx);
      llvm::legacy::PassManager passes;
      if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                       llvm::CodeGenFileType::AssemblyFile))
        return Error{ErrorCode::Internal, "this build of LLVM cannot emit PTX"};
      passes.run(*code);
    }
    plan.ptx = ptx.str();
    for (plan::Kernel &kernel : plan.kernels)
      kernel.code = plan::PtxKernel();
    return {};
  }
};
} // namespace

const BackendKind &vyre::getNvvmKind() {
  static const NvvmKind kind;
  return kind;
}
