#include "ir/core/File.h"

#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"

#include <cerrno>
#include <new>
#include <system_error>

#include <sys/stat.h>

using namespace vyre;

Error vyre::describeErrno(const char *action, const std::string &path) {
  std::string reason = std::generic_category().message(errno);
  return {ErrorCode::IoError,
          std::string("cannot ") + action + " the file: " + reason,
          {path}};
}

Result<InputFile> InputFile::open(const std::string &path) {
  if (path == "-")
    return InputFile("<stdin>", Stream(stdin, [](std::FILE *) { return 0; }));
  Stream stream(std::fopen(path.c_str(), "rbe"),
                [](std::FILE *file) { return std::fclose(file); });
  if (!stream)
    return describeErrno("open", path);
  return InputFile(path, std::move(stream));
}

std::optional<uint64_t> InputFile::getSize() const {
  struct stat status{};
  if (fstat(fileno(stream.get()), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return status.st_size;
}

Result<size_t> InputFile::read(std::span<std::byte> into) {
  size_t count = std::fread(into.data(), 1, into.size(), stream.get());
  if (count < into.size() && std::ferror(stream.get()))
    return describeErrno("read", name);
  return count;
}

Status vyre::checkFileSize(uint64_t size, uint64_t limit,
                           std::string_view name) {
  if (size <= limit)
    return {};
  return Error{ErrorCode::LimitExceeded,
               "the file is larger than the limit of " +
                   std::to_string(limit >> 20) + " MiB",
               {std::string(name)}};
}

Result<std::string> vyre::readFile(const std::string &path, uint64_t limit) {
  VYRE_LET(file, InputFile::open(path));
  uint64_t expected = file.getSize().value_or(4095);
  VYRE_TRY(checkFileSize(expected, limit, file.getName()));
  std::string contents;
  // One byte more than the size finds the end in a single read.
  for (size_t room = expected + 1;; room = std::min(2 * room, limit)) {
    size_t filled = contents.size();
    try {
      contents.resize(room);
    } catch (const std::bad_alloc &) {
      return Error{ErrorCode::OutOfMemory,
                   "the file is too large to hold in memory",
                   {file.getName()}};
    }
    VYRE_LET(count, file.read(std::as_writable_bytes(
                        std::span(contents).subspan(filled))));
    contents.resize(filled + count);
    if (contents.size() < room || room >= limit)
      break;
  }
  if (contents.size() >= limit) {
    std::byte next{};
    VYRE_LET(beyond, file.read({&next, 1}));
    VYRE_TRY(checkFileSize(contents.size() + beyond, limit, file.getName()));
  }
  return contents;
}

std::string_view vyre::skipByteOrderMark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

Status vyre::writeFileAtomically(const std::string &path,
                                 std::string_view contents) {
  OutputFiles files;
  VYRE_TRY(files.add(path, contents));
  return files.commit();
}
