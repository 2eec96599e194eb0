#include "ir/Text.h"

#include "dialects/Diagnostics.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/Parser/Parser.h"

using namespace vyre;

/// MLIR's parser recurses at each bracket, and would overflow the stack.
static Status checkNesting(llvm::StringRef text, std::string_view name) {
  unsigned depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    llvm::StringRef rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.starts_with("->")) {
      ++at;
    } else if (rest[0] == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\';
    } else if (llvm::StringRef(")]}>").contains(rest[0])) {
      depth -= depth != 0;
    } else if (llvm::StringRef("([{<").contains(rest[0]) &&
               ++depth > maxNesting) {
      auto line = static_cast<unsigned>(text.take_front(at).count('\n') + 1);
      auto column = static_cast<unsigned>(at - text.rfind('\n', at));
      return Error{ErrorCode::LimitExceeded,
                   "brackets nest more than " + std::to_string(maxNesting) +
                       " deep",
                   {std::string(name), line, column}};
    }
  }
  return {};
}

Result<Program> vyre::parseText(std::string_view text, std::string_view name) {
  llvm::StringRef source = text;
  source.consume_front("\xEF\xBB\xBF");
  if (source.contains('\0') || source.starts_with("ML\xEFR"))
    return Error{ErrorCode::InvalidFile,
                 "this is not a vyre program: it is binary, or is text in an "
                 "encoding other than UTF-8",
                 {std::string(name)}};
  VYRE_TRY(checkNesting(source, name));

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
