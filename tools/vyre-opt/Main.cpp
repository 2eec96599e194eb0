// Runs passes on a program, as mlir-opt does.

#include "backends/BackendKind.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

/// Registers each of a backend's passes, and `vyre-<backend>-pipeline`, for its
/// nominal target.
static void registerBackend(const vyre::BackendKind &kind,
                            mlir::DialectRegistry &registry) {
  std::vector<vyre::NamedPass> passes =
      kind.getPipeline(kind.getNominalTarget());
  for (const vyre::NamedPass &pass : passes) {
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
  for (const vyre::BackendKind *kind : vyre::getBackendKinds())
    registerBackend(*kind, registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "vyre optimiser\n", registry));
}
