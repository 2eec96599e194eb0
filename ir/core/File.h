// Reading and writing files. Every error is located at the path, and is an
// `IoError` unless said otherwise.

#ifndef VYRE_IR_CORE_FILE_H
#define VYRE_IR_CORE_FILE_H

#include <vyre/Error.h>

#include <cstdio>
#include <span>

namespace vyre {

/// A file that is open for reading, and is closed with this object.
class InputFile {
public:
  /// "-" is standard input.
  static Result<InputFile> open(const std::string &path);

  /// The path, or "<stdin>".
  const std::string &getName() const { return name; }
  /// The file's size, unless it is a stream such as a pipe.
  std::optional<uint64_t> getSize() const;
  /// Returns the bytes read, which fall short only at the end of the file.
  Result<size_t> read(std::span<std::byte> into);

private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;
  InputFile(std::string name, Stream stream)
      : name(std::move(name)), stream(std::move(stream)) {}

  std::string name;
  Stream stream;
};

/// The most bytes in a file that is read whole, such as a program or an
/// artefact. docs/limits.md states every limit.
inline constexpr uint64_t maxFileBytes = 1 << 30;

/// Fails with `LimitExceeded` if `size` is above `limit`, a whole number of
/// MiB.
Status checkFileSize(uint64_t size, uint64_t limit, std::string_view name);

/// The whole of a file. "-" is standard input. It reads no further than shows
/// that the file is beyond `limit`, and may fail with `OutOfMemory`.
Result<std::string> readFile(const std::string &path,
                             uint64_t limit = maxFileBytes);

/// The text, less the mark with which Windows starts UTF-8.
std::string_view skipByteOrderMark(std::string_view text);

/// Replaces one file, as `OutputFiles` does.
Status writeFileAtomically(const std::string &path, std::string_view contents);

/// The error of the system call that just failed to `action` a file.
Error describeErrno(const char *action, const std::string &path);

} // namespace vyre

#endif // VYRE_IR_CORE_FILE_H
