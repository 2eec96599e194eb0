// The one way in which vyre writes a file. Every failure is an `IoError`
// located at the path.

#ifndef VYRE_IR_CORE_OUTPUTFILES_H
#define VYRE_IR_CORE_OUTPUTFILES_H

#include <vyre/Error.h>

#include <span>

namespace vyre {

class Buffer;

/// Files that are replaced together. All their bytes are on the disk before
/// the first takes its name, so a full disk, a failure or a crash leaves every
/// old file as it was. What is not committed vanishes with this object.
///
/// A symbolic link is followed, and permissions are kept. What cannot be
/// replaced (a pipe, a device, or "-" for standard output) is written in place
/// as it is added.
class OutputFiles {
public:
  OutputFiles();
  ~OutputFiles();

  Status add(const std::string &path, std::span<const std::string_view> pieces);
  Status add(const std::string &path, std::string_view contents) {
    return add(path, std::span(&contents, 1));
  }
  /// Adds what `writeNpy` would write.
  Status addNpy(const std::string &path, const Buffer &buffer);
  Status commit();

private:
  class Draft;
  std::vector<std::unique_ptr<Draft>> drafts;
};

/// Whether `path` is one of the names of standard output, such as "-".
bool isStandardOutput(std::string_view path);

/// Fails if it shows without writing that `path` cannot be written, so that a
/// mistake need not cost a long run. Creates nothing.
Status checkWritable(const std::string &path);

} // namespace vyre

#endif // VYRE_IR_CORE_OUTPUTFILES_H
