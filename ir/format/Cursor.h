#ifndef VYRE_IR_FORMAT_CURSOR_H
#define VYRE_IR_FORMAT_CURSOR_H

#include <vyre/Error.h>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"

namespace vyre::vyb {

/// Reads the numbers, strings and lists of a .vyb body, which it does not own.
///
/// The first failure is kept. From then on numbers are 0, and strings and lists
/// are empty, so a caller need test for failure only before it builds on what
/// it read.
class Cursor {
public:
  /// Errors call the file `name`.
  Cursor(llvm::StringRef body, std::string_view name)
      : body(body), rest(body), name(name) {}

  /// Fails if the number is above `limit`.
  uint64_t readNumber(uint64_t limit = UINT64_MAX);
  llvm::StringRef readString();
  /// Calls `readItem`, which must consume at least a byte, once for each item.
  void readList(llvm::function_ref<void()> readItem);

  /// Fails with `InvalidFile` and the position, or with the given error.
  void fail(const llvm::Twine &what);
  void fail(ErrorCode code, const llvm::Twine &message);

  bool isAtEnd() const { return rest.empty(); }
  bool hasFailed() const { return !status; }
  const Status &getStatus() const { return status; }

private:
  /// A count of things that each take at least a byte.
  size_t readCount();

  llvm::StringRef body;
  llvm::StringRef rest;
  std::string name;
  Status status;
};

} // namespace vyre::vyb

#endif // VYRE_IR_FORMAT_CURSOR_H
