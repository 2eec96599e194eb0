// Runs passes on a program, as mlir-opt does.

#include "tools/Main.h"
#include "backends/BackendKind.h"
#include "dialects/import/Import.h"
#include "ir/Screen.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

static mlir::LogicalResult importIfUpstream(mlir::ModuleOp module) {
  return vyre::isUpstream(module) ? vyre::importModule(module)
                                  : mlir::success();
}

/// Lets any pass be the first that is run on upstream MLIR.
static vyre::NamedPass afterImport(vyre::NamedPass pass) {
  pass.run = [run = std::move(pass.run)](mlir::ModuleOp module) {
    return failed(importIfUpstream(module)) ? mlir::failure() : run(module);
  };
  return pass;
}

/// Registers each of a backend's passes, and `vyre-<backend>-pipeline`, for its
/// nominal target.
static void registerBackend(const vyre::BackendKind &kind,
                            mlir::DialectRegistry &registry) {
  std::vector<vyre::NamedPass> passes =
      kind.getPipeline(kind.getNominalTarget());
  for (vyre::NamedPass &pass : passes) {
    pass = afterImport(std::move(pass));
    mlir::registerPass([pass] { return vyre::createPass(pass); });
    vyre::createPass(pass)->getDependentDialects(registry);
  }
  mlir::PassPipelineRegistration<>("vyre-" + kind.getName() + "-pipeline",
                                   "Every pass of backend '" + kind.getName() +
                                       "'",
                                   [passes](mlir::OpPassManager &manager) {
                                     for (const vyre::NamedPass &pass : passes)
                                       manager.addPass(vyre::createPass(pass));
                                   });
}

/// Text is held to the limits of upstream MLIR, whose syntax includes vyre's.
static vyre::Result<std::unique_ptr<llvm::MemoryBuffer>>
readInput(const std::string &path, std::string_view splitMarker) {
  VYRE_LET(bytes, vyre::readFile(path));
  std::string name = path == "-" ? "<stdin>" : path;
  std::string_view contents = vyre::skipByteOrderMark(bytes);
  VYRE_TRY(vyre::checkIsText(contents, name));
  VYRE_TRY(vyre::screenParts(contents, name, splitMarker));
  return llvm::MemoryBuffer::getMemBufferCopy(contents, name);
}

/// Does the files' part itself: MLIR's would overflow the stack on deep text,
/// and delete the old output when a pass fails.
static vyre::Result<bool> optimise(const std::string &input,
                                   const std::string &output,
                                   mlir::DialectRegistry &registry) {
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  VYRE_LET(buffer, readInput(onlyLists ? "/dev/null" : input,
                             config.inputSplitMarker()));
  std::string text;
  llvm::raw_string_ostream stream(text);
  bool isDone =
      succeeded(MlirOptMain(stream, std::move(buffer), registry, config));
  // The parts of a split file that did succeed are still worth printing.
  if (isDone || output == "-")
    VYRE_TRY(vyre::writeFileAtomically(output, text));
  return isDone;
}

int main(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << vyre::describeVersion() << '\n'; });
  mlir::DialectRegistry registry;
  vyre::addUpstreamDialects(registry);
  mlir::registerPass([] {
    return vyre::createPass(
        {"vyre-import", "Turn upstream MLIR into vyre", importIfUpstream});
  });
  for (const vyre::BackendKind *kind : vyre::getBackendKinds())
    registerBackend(*kind, registry);
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "vyre optimiser\n", registry);
  bool isDone = false;
  vyre::runMain([&]() -> vyre::Status {
    VYRE_LET(outcome, optimise(input, output, registry));
    isDone = outcome;
    return {};
  });
  return isDone ? EXIT_SUCCESS : EXIT_FAILURE;
}
