// Each kernel becomes a PTX module of its own, so that LLVM compiles them side
// by side, and the driver compiles only those that run.

#include "backends/lowering/LlvmIr.h"
#include "backends/nvvm/Nvvm.h"
#include "backends/runtime/Device.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Target/TargetMachine.h"

using namespace vyre;

/// Every driver takes 4 KiB of a kernel's parameters, and some no more.
static constexpr size_t maxParameters = 4096 / sizeof(uint64_t);

/// The driver compiles PTX for any later GPU, so the oldest target is named
/// that has the kernel's instructions. Only sm_90a has `wgmma`.
static Result<std::unique_ptr<llvm::TargetMachine>>
createMachine(const DeviceInfo &device, bool usesWarpgroups) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string message;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return Error{ErrorCode::Internal, message};
  // Each instruction then names its rounding, which forbids ptxas to fuse it.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const char *portable = device.computeCapability < 80 ? "sm_70" : "sm_80";
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, usesWarpgroups ? "sm_90a" : portable,
      usesWarpgroups ? "+ptx80" : "+ptx70", options, std::nullopt));
}

namespace {
/// One kernel in LLVM. It shares nothing with another, or with MLIR.
class Job {
public:
  /// Moves the first function of `kernels`, and the globals before it, here.
  Status take(mlir::ModuleOp kernels, const DeviceInfo &device);
  /// Any thread may call it, once.
  Status finish(plan::PtxKernel &result);

private:
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> code;
  uint32_t arenaBytes = 0;
};
} // namespace

/// The statements of PTX are for a whole warp to run together, which MLIR
/// cannot say of them. Otherwise LLVM might copy one into both arms of a
/// branch.
static void markConvergent(llvm::Module &code) {
  for (llvm::Function &function : code)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
          call && call->isInlineAsm() &&
          llvm::cast<llvm::InlineAsm>(call->getCalledOperand())
              ->hasSideEffects())
        call->setConvergent();
}

Status Job::take(mlir::ModuleOp kernels, const DeviceInfo &device) {
  mlir::OwningOpRef own = mlir::ModuleOp::create(kernels.getLoc());
  mlir::Block &body = *own->getBody();
  do
    kernels.getBody()->front().moveBefore(&body, body.end());
  while (!mlir::isa<mlir::FunctionOpInterface>(body.back()));
  size_t count =
      mlir::cast<mlir::FunctionOpInterface>(body.back()).getNumArguments();
  if (count > maxParameters)
    return Error{
        ErrorCode::UnsupportedByBackend,
        "the kernel for this op needs " + std::to_string(count) +
            " buffers and scalars, but the limit of backend 'nvvm' is " +
            std::to_string(maxParameters)};

  if (auto bytes =
          body.back().getAttrOfType<mlir::IntegerAttr>(nvvm::arenaAttrName))
    arenaBytes = bytes.getInt();
  VYRE_LET(created,
           createMachine(device, body.back().hasAttr(nvvm::warpgroupAttrName)));
  machine = std::move(created);
  VYRE_LET(translated, translateKernels(*own, *machine, context));
  code = std::move(translated);
  return {};
}

Status Job::finish(plan::PtxKernel &result) {
  // LLVM folds some constants with the host's arithmetic.
  DefaultFloatMode floatMode;
  markConvergent(*code);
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
  result = {nvvm::widenShortOps(ptx), arenaBytes};
  return {};
}

Status nvvm::emitPtx(mlir::ModuleOp module, const DeviceInfo &device,
                     plan::Plan &plan) {
  std::vector<Status> outcomes(plan.kernels.size());
  // It starts threads as they are needed, and joins them on any return.
  llvm::DefaultThreadPool pool;
  for (auto [kernel, outcome] : llvm::zip_equal(plan.kernels, outcomes)) {
    auto job = std::make_shared<Job>();
    if (Status taken = job->take(getLoweredKernels(module), device); !taken)
      return locate(taken.error(), kernel.location);
    pool.async([job = std::move(job), &outcome = outcome,
                &code = kernel.code.emplace<plan::PtxKernel>()]() mutable {
      outcome = std::exchange(job, nullptr)->finish(code);
    });
  }
  pool.wait();
  for (const Status &outcome : outcomes)
    VYRE_TRY(outcome);
  return {};
}
