// A language server for vyre text, on standard input and output.

#include "dialects/Dialect.h"
#include "dialects/import/Import.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<vyre::VyreDialect>();
  vyre::addUpstreamDialects(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry)) ? 1 : 0;
}
