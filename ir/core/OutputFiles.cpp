#include "ir/core/OutputFiles.h"

#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <atomic>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace vyre;
namespace fs = std::filesystem;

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

/// The open descriptor that a path names, as a shell reads it. Replacing the
/// file behind one would lose what `>>` had kept there.
static std::optional<int> findDescriptor(std::string_view path) {
  if (path == "-" || path == "/dev/stdout")
    return STDOUT_FILENO;
  if (path == "/dev/stderr")
    return STDERR_FILENO;
  std::string_view folder = path.substr(0, path.rfind('/') + 1);
  if (folder != "/dev/fd/" && folder != "/proc/self/fd/")
    return std::nullopt;
  int descriptor = 0;
  const char *end = path.data() + path.size();
  auto [stop, error] =
      std::from_chars(path.data() + folder.size(), end, descriptor);
  return error == std::errc() && stop == end ? std::optional(descriptor)
                                             : std::nullopt;
}

bool vyre::isStandardOutput(std::string_view path) {
  return findDescriptor(path) == STDOUT_FILENO;
}

static std::string getOutputName(const std::string &path) {
  return path == "-" ? "<stdout>" : path;
}

/// Where a chain of symbolic links ends, whether or not a file is there.
static fs::path followLinks(fs::path path) {
  constexpr int maxLinks = 40;
  for (int link = 0; link < maxLinks; ++link) {
    std::error_code notALink;
    fs::path next = fs::read_symlink(path, notALink);
    if (notALink)
      break;
    path = path.parent_path() / next;
  }
  return path;
}

static fs::path getFolder(const fs::path &file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

/// What is at `path` now, if anything. Fails if that may not be written.
static Result<std::optional<struct stat>> findOldFile(const std::string &path) {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) {
    if (errno == ENOENT && !path.empty())
      return std::nullopt;
  } else if (S_ISDIR(old.st_mode)) {
    errno = EISDIR;
  } else if (access(path.c_str(), W_OK) == 0) {
    return old;
  }
  return describeErrno("write", path);
}

/// The new contents of one file, in that file's folder. Where the system
/// allows, they have no name until all is written, so that not even a process
/// that is killed leaves half a file behind.
class OutputFiles::Draft {
public:
  explicit Draft(const std::string &path)
      : path(path), target(followLinks(path)) {}
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  ~Draft() {
    if (descriptor >= 0)
      close(descriptor);
    if (!temporary.empty())
      unlink(temporary.c_str());
  }

  Status write(std::span<const std::string_view> pieces,
               const std::optional<struct stat> &old) {
    if (!openNameless() && !takeNewName([&](const char *name) {
          descriptor =
              open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
          return descriptor >= 0;
        }))
      return describeErrno("write", path);
    // A file system without permissions refuses this, and loses nothing by it.
    if (old)
      fchmod(descriptor, old->st_mode & 0777);
    VYRE_TRY(writeAll(descriptor, pieces, path));
    return fsync(descriptor) == 0 ? Status() : describeErrno("write", path);
  }

  /// The last step that needs room on the disk.
  Status finish() {
    bool isNamed = !temporary.empty() || takeNewName([&](const char *name) {
      return linkat(AT_FDCWD, getDescriptorPath().c_str(), AT_FDCWD, name,
                    AT_SYMLINK_FOLLOW) == 0;
    });
    if (!isNamed || close(std::exchange(descriptor, -1)) != 0)
      return describeErrno("write", path);
    return {};
  }

  Status replace() {
    if (rename(temporary.c_str(), target.c_str()) != 0)
      return describeErrno("replace", path);
    temporary.clear();
    return {};
  }

private:
  std::string getDescriptorPath() const {
    return "/proc/self/fd/" + std::to_string(descriptor);
  }

  bool openNameless() {
    descriptor =
        open(getFolder(target).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    // Without /proc, it could never be given a name.
    if (descriptor >= 0 && access(getDescriptorPath().c_str(), F_OK) != 0)
      close(std::exchange(descriptor, -1));
    return descriptor >= 0;
  }

  /// Offers names to `create` until one is free. mkstemp would ignore the
  /// umask, which cannot be read without a race.
  template <typename Create>
  bool takeNewName(Create create) {
    static std::atomic<unsigned> serial;
    while (true) {
      fs::path name =
          getFolder(target) / (".vyre-" + std::to_string(getpid()) + "-" +
                               std::to_string(serial++) + ".tmp");
      if (create(name.c_str())) {
        temporary = std::move(name);
        return true;
      }
      if (errno != EEXIST)
        return false;
    }
  }

  std::string path;
  fs::path target;
  fs::path temporary;
  int descriptor = -1;
};

OutputFiles::OutputFiles() = default;
OutputFiles::~OutputFiles() = default;

Status OutputFiles::add(const std::string &path,
                        std::span<const std::string_view> pieces) {
  if (std::optional<int> descriptor = findDescriptor(path))
    return writeAll(*descriptor, pieces, getOutputName(path));
  VYRE_LET(old, findOldFile(path));
  if (old && !S_ISREG(old->st_mode))
    return writeInPlace(path, pieces);
  auto draft = std::make_unique<Draft>(path);
  VYRE_TRY(draft->write(pieces, old));
  drafts.push_back(std::move(draft));
  return {};
}

Status OutputFiles::commit() {
  std::vector<std::unique_ptr<Draft>> written = std::exchange(drafts, {});
  for (const std::unique_ptr<Draft> &draft : written)
    VYRE_TRY(draft->finish());
  for (const std::unique_ptr<Draft> &draft : written)
    VYRE_TRY(draft->replace());
  return {};
}

Status vyre::checkWritable(const std::string &path) {
  if (std::optional<int> descriptor = findDescriptor(path))
    return fcntl(*descriptor, F_GETFD) < 0
               ? describeErrno("write", getOutputName(path))
               : Status();
  VYRE_LET(old, findOldFile(path));
  // A regular file is replaced by renaming a new one in its folder.
  if ((!old || S_ISREG(old->st_mode)) &&
      access(getFolder(followLinks(path)).c_str(), W_OK) != 0)
    return describeErrno("write", path);
  return {};
}
