#include "backends/cpu/Cpu.h"
#include "backends/cpu/MachineCode.h"
#include "backends/lowering/LlvmIr.h"
#include "ir/core/Try.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace vyre;

/// The schedule has made the large decisions, and what is left takes a quarter
/// of the time of -O2.
static constexpr StringLiteral pipeline =
    "always-inline,function(sroa,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-idiom,loop-deletion),simplifycfg,adce)";

/// Hides a kernel behind a `NativeKernel` of its name, which loops over a range
/// of workgroups.
static void addEntryPoint(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  IRBuilder<> b(context);
  Type *word = b.getInt64Ty();
  Function *entry = Function::Create(
      FunctionType::get(b.getVoidTy(), {b.getPtrTy(), word, word}, false),
      GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  kernel.setName(entry->getName() + ".group");
  kernel.setLinkage(GlobalValue::InternalLinkage);
  kernel.addFnAttr(Attribute::AlwaysInline);
  for (Function *function : {entry, &kernel}) {
    function->setDoesNotThrow();
    function->addFnAttr("probe-stack", "inline-asm");
    function->addFnAttr("prefer-vector-width", "512");
  }

  BasicBlock *start = BasicBlock::Create(context, "", entry);
  BasicBlock *loop = BasicBlock::Create(context, "", entry);
  BasicBlock *end = BasicBlock::Create(context, "", entry);
  b.SetInsertPoint(start);
  // This keeps the prologue at the very start. Any later, and on x86 its loop
  // of stack probes may overwrite a register that is in use.
  b.CreateStore(b.getInt64(0), b.CreateAlloca(word), /*isVolatile=*/true);
  SmallVector<Value *> arguments(1);
  for (Argument &parameter : drop_begin(kernel.args()))
    arguments.push_back(b.CreateLoad(
        parameter.getType(), b.CreateConstGEP1_64(word, entry->getArg(0),
                                                  parameter.getArgNo() - 1)));
  b.CreateCondBr(b.CreateICmpSLT(entry->getArg(1), entry->getArg(2)), loop,
                 end);

  b.SetInsertPoint(loop);
  PHINode *group = b.CreatePHI(word, 2);
  arguments[0] = group;
  // Told that ids are not negative, LLVM divides them by shifts.
  b.CreateAssumption(b.CreateICmpSGE(group, b.getInt64(0)));
  b.CreateCall(&kernel, arguments);
  Value *next = b.CreateAdd(group, b.getInt64(1));
  group->addIncoming(entry->getArg(1), start);
  group->addIncoming(next, loop);
  b.CreateCondBr(b.CreateICmpSLT(next, entry->getArg(2)), loop, end);
  b.SetInsertPoint(end);
  // Only a full fence orders the stores that go round the caches.
  if (any_of(instructions(kernel), [](const Instruction &each) {
        return each.hasMetadata(LLVMContext::MD_nontemporal);
      }))
    b.CreateFence(AtomicOrdering::SequentiallyConsistent);
  b.CreateRetVoid();
}

/// LLVM's instruction scheduler takes time in the square of a block's length.
static void splitLongBlocks(Function &function) {
  constexpr unsigned longest = 8192;
  for (BasicBlock &block : function) {
    auto cut = block.getFirstNonPHIOrDbgOrAlloca();
    for (unsigned i = 0; i < longest && cut != block.end(); ++i)
      ++cut;
    // Taking its address keeps the rest from being joined on again.
    if (cut != block.end())
      BlockAddress::get(block.splitBasicBlock(cut));
  }
}

Status cpu::compileKernels(mlir::ModuleOp module, const Processor &processor,
                           plan::Plan &plan) {
  VYRE_LET(machine, processor.createMachine());
  LLVMContext context;
  VYRE_LET(code,
           translateKernels(getLoweredKernels(module), *machine, context));
  for (const plan::Kernel &kernel : plan.kernels)
    addEntryPoint(*code->getFunction(kernel.name));
  processor.tune(*code);
  VYRE_TRY(optimizeKernels(*code, *machine, pipeline));
  for (Function &function : *code)
    splitLongBlocks(function);
  return emitMachineCode(*code, *machine, processor, plan);
}
