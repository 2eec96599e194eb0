// LLVM is given an architecture's oldest processor and a list of features, and
// the real name only for tuning. So it uses no instruction that the loader
// cannot test for.

#include "backends/cpu/Processor.h"

#include "backends/runtime/cpu/Processor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace vyre;
using cpu::Processor;

static llvm::Triple getTriple(const std::string &architecture) {
  return llvm::Triple(architecture + "-unknown-linux-gnu");
}

static const llvm::Target *findTarget(const std::string &architecture) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    return true;
  }();
  std::string message;
  return llvm::TargetRegistry::lookupTarget(getTriple(architecture), message);
}

Processor Processor::getHost() {
  Processor host{llvm::sys::getHostCPUName().str(),
                 std::string(getHostArchitecture()),
                 {}};
  for (const Feature &feature : getFeatures(host.architecture))
    if (hasFeature(feature.name))
      host.features.emplace_back(feature.name);
  return host;
}

Result<Processor> Processor::find(std::string_view name) {
  bool isX86 =
      llvm::X86::parseArchX86(name, /*Only64Bit=*/true) != llvm::X86::CK_None;
  Processor found{std::string(name == "aarch64" ? "generic" : name),
                  isX86 ? "x86_64" : "aarch64",
                  {}};
  auto describe = [&](llvm::StringRef model) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        findTarget(found.architecture)
            ->createMCSubtargetInfo(getTriple(found.architecture), model, ""));
  };
  if (name == "generic" || !describe("")->isCPUStringValid(found.name))
    return Error{ErrorCode::InvalidArgument,
                 "there is no processor '" + std::string(name) + "'",
                 {},
                 {{"choose native, x86-64, x86-64-v2 to -v4, aarch64, or a "
                   "model that clang's -mcpu knows, such as znver3"}}};
  std::unique_ptr<llvm::MCSubtargetInfo> model = describe(found.name);
  for (const llvm::SubtargetFeatureKV &enabled :
       model->getEnabledProcessorFeatures())
    if (llvm::is_contained(
            llvm::map_range(getFeatures(found.architecture),
                            [](const Feature &known) { return known.name; }),
            enabled.Key))
      found.features.emplace_back(enabled.Key);
  return found;
}

bool Processor::has(std::string_view feature) const {
  return llvm::is_contained(features, feature);
}

unsigned Processor::getLanes() const {
  if (has("avx512bw"))
    return 16;
  return has("avx2") ? 8 : 4;
}

unsigned Processor::getVectorRegisters() const {
  return architecture == "x86_64" && !has("avx512bw") ? 16 : 32;
}

Result<std::unique_ptr<llvm::TargetMachine>> Processor::createMachine() const {
  const llvm::Target *target = findTarget(architecture);
  if (!target)
    return Error{ErrorCode::UnsupportedByBackend,
                 "backend 'cpu' compiles only for x86-64 and AArch64"};
  std::string enabled;
  for (const std::string &feature : features)
    enabled += (enabled.empty() ? "+" : ",+") + feature;
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      getTriple(architecture), architecture == "x86_64" ? "x86-64" : "generic",
      enabled, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

void Processor::tune(llvm::Module &module) const {
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("tune-cpu", name);
}
