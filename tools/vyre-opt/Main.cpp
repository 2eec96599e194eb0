// Runs passes on a program, as mlir-opt does.

#include "backends/BackendKind.h"
#include "dialects/import/Import.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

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

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  vyre::addUpstreamDialects(registry);
  mlir::registerPass([] {
    return vyre::createPass(
        {"vyre-import", "Turn upstream MLIR into vyre", importIfUpstream});
  });
  for (const vyre::BackendKind *kind : vyre::getBackendKinds())
    registerBackend(*kind, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "vyre optimiser\n", registry));
}
