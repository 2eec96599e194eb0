// Reading and writing files. Every failure is an `IoError` located at the path.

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

/// The whole of a file. "-" is standard input.
Result<std::string> readFile(const std::string &path);

/// Replaces a file so that a failure or a crash leaves the old one. A symbolic
/// link is followed, and permissions are kept. What cannot be replaced (a pipe,
/// a device, or "-" for standard output) is written in place.
Status writeFileAtomically(const std::string &path, std::string_view contents);
/// The same, for contents that lie in several pieces.
Status writeFileAtomically(const std::string &path,
                           std::span<const std::string_view> pieces);

} // namespace vyre

#endif // VYRE_IR_CORE_FILE_H
