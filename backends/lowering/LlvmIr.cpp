#include "backends/lowering/LlvmIr.h"

#include "dialects/Diagnostics.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace vyre;

mlir::ModuleOp vyre::getLoweredKernels(mlir::ModuleOp module) {
  return *module.getOps<mlir::ModuleOp>().begin();
}

Result<std::unique_ptr<llvm::Module>>
vyre::translateKernels(mlir::ModuleOp kernels, llvm::TargetMachine &machine,
                       llvm::LLVMContext &context) {
  mlir::registerBuiltinDialectTranslation(*kernels.getContext());
  mlir::registerLLVMDialectTranslation(*kernels.getContext());
  DiagnosticCollector diagnostics(kernels.getContext());
  std::unique_ptr<llvm::Module> translated =
      mlir::translateModuleToLLVMIR(kernels, context, "vyre");
  if (!translated)
    return diagnostics.takeError(ErrorCode::Internal);
  translated->setTargetTriple(machine.getTargetTriple());
  translated->setDataLayout(machine.createDataLayout());
  return translated;
}

Status vyre::optimizeKernels(llvm::Module &module, llvm::TargetMachine &machine,
                             llvm::StringRef pipeline) {
  // The schedule has already chosen what runs in vector lanes.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::PassBuilder builder(&machine, tuning);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    return Error{ErrorCode::Internal, toString(std::move(error))};
  passes.run(module, modules);
  return {};
}
