#include "ir/core/File.h"

#include "ir/core/Try.h"

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <new>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace vyre;

/// The error of the system call that just failed.
static Error describeErrno(const char *action, const std::string &path) {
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

Result<std::string> vyre::readFile(const std::string &path) {
  VYRE_LET(file, InputFile::open(path));
  std::string contents;
  // One byte more than the size finds the end in a single read.
  size_t room = file.getSize().value_or(4095) + 1;
  for (size_t filled = 0;; room *= 2) {
    try {
      contents.resize(room);
    } catch (const std::bad_alloc &) {
      return Error{ErrorCode::OutOfMemory,
                   "the file is too large to hold in memory",
                   {file.getName()}};
    }
    VYRE_LET(count, file.read(std::as_writable_bytes(
                        std::span(contents).subspan(filled))));
    filled += count;
    if (filled < room) {
      contents.resize(filled);
      return contents;
    }
  }
}

static Status writeAll(int descriptor, std::span<const std::string_view> pieces,
                       const std::string &path) {
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      ssize_t count = write(descriptor, piece.data(), piece.size());
      if (count >= 0)
        piece.remove_prefix(count);
      else if (errno != EINTR)
        return describeErrno("write", path);
    }
  }
  return {};
}

static Status writeInPlace(const std::string &path,
                           std::span<const std::string_view> pieces) {
  int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    return describeErrno("write", path);
  Status status = writeAll(descriptor, pieces, path);
  close(descriptor);
  return status;
}

/// Where a chain of symbolic links ends, whether or not a file is there.
static std::filesystem::path followLinks(std::filesystem::path path) {
  constexpr int maxLinks = 40;
  for (int link = 0; link < maxLinks; ++link) {
    std::error_code notALink;
    std::filesystem::path next = std::filesystem::read_symlink(path, notALink);
    if (notALink)
      break;
    path = path.parent_path() / next;
  }
  return path;
}

/// Creates a file of a new name in `folder`, and returns its descriptor or -1.
static int createTemporary(const std::filesystem::path &folder,
                           std::filesystem::path &name) {
  // mkstemp would ignore the umask, which cannot be read without a race.
  static std::atomic<unsigned> serial;
  while (true) {
    name = folder / (".vyre-" + std::to_string(getpid()) + "-" +
                     std::to_string(serial++) + ".tmp");
    int descriptor =
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EEXIST)
      return descriptor;
  }
}

Status vyre::writeFileAtomically(const std::string &path,
                                 std::span<const std::string_view> pieces) {
  if (path == "-")
    return writeAll(STDOUT_FILENO, pieces, "<stdout>");
  struct stat old{};
  bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return writeInPlace(path, pieces);
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT)
    return describeErrno("write", path);

  std::filesystem::path target = followLinks(path);
  std::filesystem::path temporary;
  int descriptor = createTemporary(target.parent_path(), temporary);
  if (descriptor < 0)
    return describeErrno("write", path);
  // A file system without permissions refuses this, and loses nothing by it.
  if (exists)
    fchmod(descriptor, old.st_mode & 0777);
  Status status = writeAll(descriptor, pieces, path);
  if (status && fsync(descriptor) != 0)
    status = describeErrno("write", path);
  if (close(descriptor) != 0 && status)
    status = describeErrno("write", path);
  if (status && rename(temporary.c_str(), target.c_str()) != 0)
    status = describeErrno("replace", path);
  if (!status)
    unlink(temporary.c_str());
  return status;
}

Status vyre::writeFileAtomically(const std::string &path,
                                 std::string_view contents) {
  return writeFileAtomically(path, std::span(&contents, 1));
}
