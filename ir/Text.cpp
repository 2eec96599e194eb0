#include "ir/Text.h"

#include "dialects/Diagnostics.h"
#include "dialects/import/Import.h"
#include "ir/Module.h"
#include "ir/Screen.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace vyre;

/// MLIR's parser speaks of its own syntax and types; this says it in vyre's.
static Error reword(Error error) {
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral>
      rewrites[] = {
          {"use of value '(.*)' expects different type than prior uses: '(.*)' "
           "vs '(.*)'",
           "\\1 is used as \\2, but is \\3"},
          {"!vyre\\.buffer<([a-z0-9]+), ([0-9]+)>", "a rank-\\2 buffer of \\1"},
          {" ui([0-9]+)", " u\\1"},
          {" i1($|,)", " bool\\1"},
          {"^expected SSA operand$",
           "expected a %value; a number needs a 'const' of its own"},
          {"^expected operation name in quotes$",
           "expected an op, or a closing '}'"},
          {"^use of undeclared SSA value name$",
           "this value is not defined here"},
          {"^(custom op 'func' is unknown|Dialect `func' not found).*",
           "a function starts with 'vyre.func'"},
          {"^custom op '([^']*)' is unknown.*", "there is no op '\\1'"},
          {"^Dialect `.* custom op '([^']*)'.*", "there is no op '\\1'"},
          {"^custom op ", ""}};
  for (auto [pattern, replacement] : rewrites)
    // A message names at most two types.
    for (int round = 0; round < 2; ++round)
      error.message = llvm::Regex(pattern).sub(replacement, error.message);
  std::erase_if(error.notes, [](const Note &note) {
    return note.message.starts_with("Available dialects");
  });
  for (Note &note : error.notes)
    if (note.message == "prior use here")
      note.message = "it has that type here";
  return error;
}

/// The `%name` at a location that the parser gave, without its `%`.
static llvm::StringRef readName(llvm::ArrayRef<llvm::StringRef> lines,
                                const Location &place) {
  if (place.line == 0 || place.line > lines.size())
    return {};
  llvm::StringRef rest = lines[place.line - 1].substr(place.column - 1);
  if (!rest.consume_front("%"))
    return {};
  return rest.take_until([](char c) { return c == ':' || llvm::isSpace(c); });
}

/// MLIR's parser leaves an operand null if the op's own region defines it.
static Status checkOperands(mlir::ModuleOp module) {
  Status status;
  module.walk([&](mlir::Operation *op) {
    if (!llvm::is_contained(op->getOperands(), mlir::Value()))
      return mlir::WalkResult::advance();
    status = Error{ErrorCode::InvalidProgram,
                   "'" + op->getName().getStringRef().str() +
                       "' uses a value before its definition, which is in the "
                       "op's own region",
                   toLocation(op->getLoc())};
    return mlir::WalkResult::interrupt();
  });
  return status;
}

static Result<Program> parseUpstream(llvm::StringRef source,
                                     std::string_view name) {
  OwnedModule parsed;
  mlir::DialectRegistry registry;
  addUpstreamDialects(registry);
  parsed.context->appendDialectRegistry(registry);
  // Frontends leave attributes of their own, and an op that is read can be
  // refused by name.
  parsed.context->allowUnregisteredDialects();
  DiagnosticCollector diagnostics(parsed.context.get());
  parsed.module = mlir::parseSourceString<mlir::ModuleOp>(
      source.str(),
      mlir::ParserConfig(parsed.context.get(), /*verifyAfterParse=*/false),
      name);
  if (!parsed.module) {
    Error error = diagnostics.takeError(ErrorCode::SyntaxError);
    llvm::SmallVector<llvm::StringRef> parts;
    if (!llvm::Regex("custom op '([^']*)'( is unknown| *$)")
             .match(error.message, &parts))
      return error;
    return Error{ErrorCode::UnknownOp,
                 "'" + parts[1].str() + "' has no counterpart in vyre",
                 error.location};
  }
  VYRE_TRY(checkOperands(*parsed.module));

  llvm::SmallVector<llvm::StringRef> lines;
  source.split(lines, '\n');
  auto getName = [&](mlir::BlockArgument argument) {
    Location place = toLocation(argument.getLoc());
    return place.file == name ? readName(lines, place) : "";
  };
  if (failed(importModule(*parsed.module, getName)))
    return diagnostics.takeError(ErrorCode::InvalidProgram);
  return createProgram(*parsed.module);
}

Result<Program> vyre::parseText(std::string_view text, std::string_view name) {
  llvm::StringRef source = skipByteOrderMark(text);
  VYRE_TRY(checkIsText(source, name));
  TextKind kind = getTextKind(source);
  VYRE_TRY(screenText(source, name, kind));
  if (kind == TextKind::Upstream)
    return parseUpstream(source, name);

  OwnedModule parsed;
  {
    DiagnosticCollector diagnostics(parsed.context.get());
    // The lexer needs a NUL after the text.
    parsed.module = mlir::parseSourceString<mlir::ModuleOp>(
        source.str(),
        mlir::ParserConfig(parsed.context.get(), /*verifyAfterParse=*/false),
        name);
    if (!parsed.module)
      return reword(diagnostics.takeError(ErrorCode::SyntaxError));
  }
  VYRE_TRY(checkOperands(*parsed.module));
  return createProgram(*parsed.module);
}
