// A language server for vyre text, on standard input and output.

#include "tools/Main.h"
#include "dialects/Dialect.h"
#include "dialects/import/Import.h"
#include "ir/core/File.h"
#include "tools/vyre-lsp/Inbox.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace vyre;

static constexpr const char *help =
    R"(Serves the Language Server Protocol on standard input and output.
Usage: vyre-lsp [OPTIONS]

Options:
  -h,--help      Print this help message and exit
  --version      Print the version
  --stdio        Changes nothing; many editors pass it
  --log=verbose  Copy every message to standard error
)";

int main(int argc, char **argv) {
  // MLIR would take every option of LLVM, and exit with 1 on a wrong one.
  std::vector<char *> passed{argv[0]};
  auto style = llvm::lsp::JSONStreamStyle::Standard;
  for (char *argument : std::span(argv, argc).subspan(1)) {
    std::string word = argument;
    if (word == "--log=verbose")
      passed.push_back(argument);
    else if (word == "-lit-test")
      style = llvm::lsp::JSONStreamStyle::Delimited;
    else if (word == "-h" || word == "--help" || word == "--version")
      return runMain([&] {
        return writeFileAtomically(
            "-", word == "--version" ? describeVersion() + "\n" : help);
      });
    else if (word != "--stdio")
      return reportError({ErrorCode::InvalidArgument,
                          "there is no option '" + word + "'",
                          {},
                          {{"vyre-lsp --help lists the options"}}});
  }

  std::string pretty = "--pretty";
  if (style == llvm::lsp::JSONStreamStyle::Delimited)
    passed.push_back(pretty.data());

  Inbox inbox(style);
  mlir::DialectRegistry registry;
  registry.insert<VyreDialect>();
  addUpstreamDialects(registry);
  return failed(mlir::MlirLspServerMain(static_cast<int>(passed.size()),
                                        passed.data(), registry))
             ? 1
             : 0;
}
