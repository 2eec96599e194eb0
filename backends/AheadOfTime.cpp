#include "backends/AheadOfTime.h"

#include "backends/cpu/Cpu.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace vyre;

static Error describeUnknown(std::string_view noun, std::string_view name,
                             llvm::ArrayRef<std::string> choices) {
  return {ErrorCode::InvalidArgument,
          llvm::formatv("there is no {0} '{1}'", noun, name),
          {},
          {{"choose from: " + llvm::join(choices, ", ")}}};
}

Result<std::shared_ptr<const BackendKind>>
vyre::findBackendKind(std::string_view name, std::string_view processor) {
  if (name == getCpuKind().getName() && processor != "native") {
    VYRE_LET(found, cpu::Processor::find(processor));
    return cpu::createKind(std::move(found));
  }
  std::vector<std::string> names;
  for (const BackendKind *kind : getBackendKinds()) {
    if (kind->getName() == name)
      return std::shared_ptr<const BackendKind>(kind, [](const void *) {});
    names.push_back(kind->getName());
  }
  return describeUnknown("compiling backend", name, names);
}

/// A Vulkan kernel that uses subgroups runs only where they have the size that
/// it was compiled for. So it is compiled again: without them if it can be, and
/// else for each size that devices have.
static void addSubgroupAlternatives(const BackendKind &kind,
                                    const Program &program,
                                    std::string_view entry,
                                    std::vector<plan::Plan> &plans) {
  Target target = kind.getNominalTarget();
  for (uint32_t size : {0, 64, 16, 8}) {
    if (llvm::none_of(plans.back().kernels, [](const plan::Kernel &kernel) {
          return kernel.subgroupSize != 0;
        }))
      return;
    target.device.subgroupSize = size;
    if (Result<plan::Plan> plan = kind.compile(program, entry, target))
      plans.push_back(*std::move(plan));
  }
}

/// Code for `wgmma` runs on compute capability 9.0 alone, so it goes before the
/// last Plan, if that uses tensor cores.
static void addWarpgroupAlternative(const BackendKind &kind,
                                    const Program &program,
                                    std::string_view entry,
                                    std::vector<plan::Plan> &plans) {
  if (llvm::none_of(plans.back().kernels, [](const plan::Kernel &kernel) {
        return std::get<plan::PtxKernel>(kernel.code).dynamicSharedBytes != 0;
      }))
    return;
  Target target = kind.getNominalTarget();
  target.device.computeCapability = 90;
  target.device.hasWarpgroupMma = true;
  if (Result<plan::Plan> plan = kind.compile(program, entry, target))
    plans.insert(std::prev(plans.end()), *std::move(plan));
}

Result<Artefact> vyre::compileArtefact(const Program &program,
                                       const ArtefactOptions &options) {
  std::vector<std::shared_ptr<const BackendKind>> kinds;
  for (const std::string &backend : options.backends) {
    for (const std::string &processor : options.processors) {
      VYRE_LET(kind, findBackendKind(backend, processor));
      if (!llvm::is_contained(kinds, kind))
        kinds.push_back(std::move(kind));
    }
  }

  Artefact artefact{
      llvm::formatv("vyre for spec {0}.{1}, with LLVM " LLVM_VERSION_STRING,
                    currentSpec.major, currentSpec.minor),
      {}};
  for (const std::string &entry : options.entries) {
    for (const std::shared_ptr<const BackendKind> &kind : kinds) {
      VYRE_LET(plan, kind->compile(program, entry, kind->getNominalTarget()));
      artefact.plans.push_back(std::move(plan));
      if (kind.get() == &getSpirvKind())
        addSubgroupAlternatives(*kind, program, entry, artefact.plans);
      if (kind.get() == &getNvvmKind())
        addWarpgroupAlternative(*kind, program, entry, artefact.plans);
    }
  }
  return artefact;
}

std::vector<std::string> vyre::getStageNames(const BackendKind &kind) {
  std::vector<std::string> names;
  llvm::StringMap<unsigned> counts;
  for (const NamedPass &pass : kind.getPipeline(kind.getNominalTarget())) {
    llvm::StringRef name = pass.argument;
    name.consume_front("vyre-");
    name.consume_front(kind.getName() + "-");
    unsigned count = ++counts[name];
    names.push_back(name.str() +
                    (count == 1 ? "" : "." + std::to_string(count)));
  }
  return names;
}

Result<std::string> vyre::printStage(const BackendKind &kind,
                                     const Program &program,
                                     std::string_view entry,
                                     std::string_view stage) {
  std::vector<std::string> names = getStageNames(kind);
  auto found = llvm::find(names, stage);
  if (found == names.end())
    return describeUnknown("stage", stage, names);

  std::optional<std::string> text;
  // Failing is how a pass stops the compile.
  NamedPass print{"vyre-print", "Keep the IR as text",
                  [&](mlir::ModuleOp module) {
                    llvm::raw_string_ostream stream(text.emplace());
                    module.print(stream);
                    return mlir::failure();
                  }};
  Result<plan::Plan> stopped = kind.compile(
      program, entry, kind.getNominalTarget(),
      [&](std::vector<NamedPass> &passes) {
        passes.insert(passes.begin() + (found - names.begin()) + 1, print);
      });
  if (!text)
    return stopped.error();
  return *std::move(text);
}
