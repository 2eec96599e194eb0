#include "tools/vyre-lsp/Inbox.h"

#include "ir/Json.h"
#include "ir/Screen.h"
#include "ir/core/Try.h"
#include "tools/Main.h"
#include "tools/vyre-lsp/Framing.h"

#include "mlir/Support/ToolUtilities.h"

using namespace vyre;
namespace json = llvm::json;
namespace lsp = llvm::lsp;

Inbox::Inbox(lsp::JSONStreamStyle style)
    : original(stdin), style(style), input(stdin, style),
      output(stdin, llvm::outs(), style,
             /*PrettyOutput=*/style == lsp::JSONStreamStyle::Delimited) {
  cookie_io_functions_t functions{};
  functions.read = [](void *inbox, char *into, size_t size) {
    return static_cast<Inbox *>(inbox)->read(into, size);
  };
  stdin = fopencookie(this, "r", functions);
  if (!stdin)
    llvm::report_bad_alloc_error("cannot open a stream");
}

Inbox::~Inbox() { std::fclose(std::exchange(stdin, original)); }

/// The server asks for more only when it has dealt with the message before.
ssize_t Inbox::read(char *into, size_t size) {
  while (unread.empty()) {
    if (refusal)
      output.notify("textDocument/publishDiagnostics",
                    *std::exchange(refusal, std::nullopt));
    if (input.isEndOfInput() || input.hasError())
      return 0;
    if (Status received = receive(); !received)
      reportError(received.error());
  }
  size_t count = unread.copy(into, size);
  unread.remove_prefix(count);
  return static_cast<ssize_t>(count);
}

Result<std::optional<std::string>> Inbox::readMessage() {
  if (style == lsp::JSONStreamStyle::Standard)
    return readFrame(original);
  std::string text;
  return failed(input.readMessage(text)) ? std::nullopt : std::optional(text);
}

Status Inbox::receive() {
  VYRE_LET(text, readMessage());
  if (!text)
    return {};
  VYRE_LET(message, parseJsonValue(*text, "<stdin>"));
  if (json::Object *fields = message.getAsObject())
    if (json::Object *params = fields->getObject("params"))
      screenDocument(*params);
  framed = frame(llvm::formatv("{0}", message));
  unread = framed;
  return {};
}

static lsp::Diagnostic toDiagnostic(const Error &error) {
  lsp::Diagnostic diagnostic;
  diagnostic.range = lsp::Position(static_cast<int>(error.location.line) - 1,
                                   static_cast<int>(error.location.column) - 1);
  diagnostic.severity = lsp::DiagnosticSeverity::Error;
  diagnostic.source = "vyre";
  diagnostic.message = Error{error.code, error.message}.str();
  return diagnostic;
}

void Inbox::screenDocument(json::Object &params) {
  json::Object *document = params.getObject("textDocument");
  if (!document)
    return;
  // The server takes no edits: a change holds all of the new text.
  json::Array *changes = params.getArray("contentChanges");
  json::Object *holder =
      changes && !changes->empty() ? changes->front().getAsObject() : document;
  if (!holder)
    return;
  Status screened = screenParts(holder->getString("text").value_or(""), "",
                                mlir::kDefaultSplitMarker);
  if (screened)
    return;
  (*holder)["text"] = "";
  refusal = json::Object{
      {"uri", document->getString("uri").value_or("").str()},
      {"version", document->getInteger("version").value_or(0)},
      {"diagnostics", json::Array{toDiagnostic(screened.error())}}};
}
