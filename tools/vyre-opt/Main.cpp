// Runs passes on a program, as mlir-opt does.

#include "dialects/transforms/Passes.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  for (const vyre::NamedPass &info : vyre::getNeutralPasses())
    mlir::registerPass([info] { return vyre::createPass(info); });

  mlir::DialectRegistry registry;
  registry.insert<vyre::VyreDialect>();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "vyre optimiser\n", registry));
}
