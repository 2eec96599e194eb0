#ifndef VYRE_TOOLS_VYRE_LSP_INBOX_H
#define VYRE_TOOLS_VYRE_LSP_INBOX_H

#include <vyre/Error.h>

#include "llvm/Support/LSP/Transport.h"

namespace vyre {

/// Holds the editor's messages, and the documents in them, to vyre's limits.
/// MLIR's server has no hook for that and reads only `stdin`, so this takes the
/// place of `stdin` for as long as it lives.
///
/// A document that the parser must not see reaches the server empty, and the
/// editor is told why. A message that cannot be read is logged and dropped.
class Inbox {
public:
  explicit Inbox(llvm::lsp::JSONStreamStyle style);
  Inbox(const Inbox &) = delete;
  Inbox &operator=(const Inbox &) = delete;
  ~Inbox();

private:
  ssize_t read(char *into, size_t size);
  Result<std::optional<std::string>> readMessage();
  Status receive();
  void screenDocument(llvm::json::Object &params);

  std::FILE *original;
  llvm::lsp::JSONStreamStyle style;
  llvm::lsp::JSONTransportInputOverFile input;
  llvm::lsp::JSONTransport output;
  /// The current message, and what the server has yet to read of it.
  std::string framed;
  std::string_view unread;
  /// Sent once the server has given its own verdict, on the empty text.
  std::optional<llvm::json::Value> refusal;
};

} // namespace vyre

#endif // VYRE_TOOLS_VYRE_LSP_INBOX_H
