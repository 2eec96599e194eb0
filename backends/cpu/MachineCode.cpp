// The object file is linked here, as if for address 0, so that the runtime's
// loader needs to know nothing of ELF or of relocations.

#include "backends/cpu/MachineCode.h"

#include "backends/runtime/cpu/Loader.h"
#include "ir/core/Try.h"

#include "llvm/ExecutionEngine/JITLink/aarch64.h"
#include "llvm/ExecutionEngine/JITLink/x86_64.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Target/TargetMachine.h"

using namespace vyre;
namespace jitlink = llvm::jitlink;

namespace {
/// What linking needs to know of an architecture.
struct Linker {
  /// Sends each use of an import through a pointer.
  void (*addStubs)(jitlink::LinkGraph &);
  llvm::Error (*applyFixup)(jitlink::LinkGraph &, jitlink::Block &,
                            const jitlink::Edge &, const jitlink::Symbol *);
  jitlink::Edge::Kind pointer;
};
} // namespace

template <typename Pointers, typename Stubs>
static void addStubs(jitlink::LinkGraph &graph) {
  Pointers pointers(graph);
  Stubs stubs(graph, pointers);
  jitlink::visitExistingEdges(graph, pointers, stubs);
}

static Linker getLinker(const llvm::Triple &triple) {
  namespace arm = jitlink::aarch64;
  namespace x86 = jitlink::x86_64;
  if (triple.isAArch64())
    return {addStubs<arm::GOTTableManager, arm::PLTTableManager>,
            arm::applyFixup, arm::Pointer64};
  return {addStubs<x86::GOTTableManager, x86::PLTTableManager>, x86::applyFixup,
          x86::Pointer64};
}

static Error describeLinkFailure(const std::string &reason) {
  return {ErrorCode::Internal, "cannot link the kernels: " + reason};
}

/// Gives an address to each block that is needed to run, and returns those.
static Result<std::vector<jitlink::Block *>> layOut(jitlink::LinkGraph &graph) {
  using llvm::orc::MemProt;
  using llvm::BitmaskEnumDetail::operator&;
  std::vector<jitlink::Block *> blocks;
  for (jitlink::Section &section : graph.sections()) {
    if (section.getMemLifetime() == llvm::orc::MemLifetime::NoAlloc ||
        section.getName() == ".eh_frame")
      continue;
    if (!section.empty() && !section.getName().starts_with(".data.rel.ro") &&
        (section.getMemProt() & MemProt::Write) != MemProt::None)
      return describeLinkFailure("they have variables");
    llvm::append_range(blocks, section.blocks());
  }
  // The graph's own order depends on the heap, and the bytes must not. The
  // blocks of stubs and pointers are told apart by what they lead to.
  auto getKey = [](jitlink::Block *block) {
    jitlink::Block *last = block;
    for (int hop = 0; hop < 2 && !last->edges_empty(); ++hop) {
      jitlink::Symbol &target = last->edges().begin()->getTarget();
      if (target.hasName() || !target.isDefined())
        return std::pair(block->getSection().getOrdinal(), *target.getName());
      last = &target.getBlock();
    }
    return std::pair(block->getSection().getOrdinal(), llvm::StringRef());
  };
  llvm::sort(blocks, [&](jitlink::Block *a, jitlink::Block *b) {
    return getKey(a) < getKey(b);
  });
  uint64_t end = 0;
  for (jitlink::Block *block : blocks) {
    block->setAddress(
        llvm::orc::ExecutorAddr(llvm::alignTo(end, block->getAlignment())));
    end = block->getAddress().getValue() + block->getSize();
  }
  return blocks;
}

static Status link(jitlink::LinkGraph &graph, plan::MachineCode &code) {
  Linker linker = getLinker(graph.getTargetTriple());
  linker.addStubs(graph);
  VYRE_LET(blocks, layOut(graph));
  for (jitlink::Block *block : blocks) {
    uint64_t start = block->getAddress().getValue();
    llvm::ArrayRef<char> contents = block->getMutableContent(graph);
    for (const jitlink::Edge &edge : block->edges()) {
      if (!edge.isRelocation())
        continue;
      const jitlink::Symbol &target = edge.getTarget();
      std::string import = target.isDefined() ? "" : (*target.getName()).str();
      bool isPointer = edge.getKind() == linker.pointer;
      if (!import.empty() && !(isPointer && cpu::findImport(import)))
        return describeLinkFailure("they use '" + import + "'");
      if (isPointer)
        code.pointers.push_back({start + edge.getOffset(), std::move(import)});
      if (llvm::Error error = linker.applyFixup(graph, *block, edge, nullptr))
        return describeLinkFailure(toString(std::move(error)));
    }
    code.bytes.resize(start);
    code.bytes.append(contents.begin(), contents.end());
  }
  return {};
}

Status cpu::emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                            const Processor &processor, plan::Plan &plan) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return Error{ErrorCode::Internal, "this build of LLVM cannot emit objects"};
  passes.run(module);

  auto graph = jitlink::createLinkGraphFromObject(
      {object, "kernels"}, std::make_shared<llvm::orc::SymbolStringPool>());
  if (!graph)
    return describeLinkFailure(toString(graph.takeError()));
  plan.machineCode = {processor.architecture, processor.features, {}, {}};
  VYRE_TRY(link(**graph, plan.machineCode));

  llvm::StringMap<uint64_t> offsets;
  for (const jitlink::Symbol *symbol : (*graph)->defined_symbols())
    if (symbol->hasName())
      offsets[*symbol->getName()] = symbol->getAddress().getValue();
  for (plan::Kernel &kernel : plan.kernels) {
    auto found = offsets.find(kernel.name);
    if (found == offsets.end())
      return describeLinkFailure("there is no '" + kernel.name + "'");
    kernel.code = plan::MachineKernel{found->second};
  }
  return {};
}
