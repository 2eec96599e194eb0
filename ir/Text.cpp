#include "ir/Text.h"

#include "dialects/Diagnostics.h"
#include "ir/Module.h"
#include "ir/Screen.h"
#include "ir/core/Try.h"

#include "mlir/Parser/Parser.h"

using namespace vyre;

Result<Program> vyre::parseText(std::string_view text, std::string_view name) {
  llvm::StringRef source = text;
  source.consume_front("\xEF\xBB\xBF");
  if (source.contains('\0') || source.starts_with("ML\xEFR"))
    return Error{ErrorCode::InvalidFile,
                 "this is not a vyre program: it is binary, or is text in an "
                 "encoding other than UTF-8",
                 {std::string(name)}};
  VYRE_TRY(screenText(source, name));

  OwnedModule parsed;
  {
    DiagnosticCollector diagnostics(parsed.context.get());
    // The lexer needs a NUL after the text.
    parsed.module = mlir::parseSourceString<mlir::ModuleOp>(
        source.str(),
        mlir::ParserConfig(parsed.context.get(), /*verifyAfterParse=*/false),
        name);
    if (!parsed.module)
      return diagnostics.takeError(ErrorCode::SyntaxError);
  }
  return createProgram(*parsed.module);
}
