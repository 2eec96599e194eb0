// What a tool checks of its output files before it starts to work.

#ifndef VYRE_TOOLS_OUTPUTS_H
#define VYRE_TOOLS_OUTPUTS_H

#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"

#include <filesystem>
#include <set>

namespace vyre {

/// A file that a tool reads, and so must not replace.
struct KeptFile {
  std::string path;
  /// Such as "the program".
  const char *role;
};

/// Fails unless each path can be written, and would replace neither another of
/// them nor a kept file. An empty path is one that was not asked for.
inline Status checkOutputs(const std::vector<std::string> &paths,
                           const std::vector<KeptFile> &kept = {}) {
  namespace fs = std::filesystem;
  std::set<fs::path> seen;
  for (const std::string &path : paths) {
    if (path.empty())
      continue;
    std::error_code ignored;
    bool isPrinted = isStandardOutput(path);
    fs::path resolved =
        isPrinted ? "-"
                  : fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    // A pipe under /dev/fd has no canonical name.
    if (!seen.insert(resolved.empty() ? fs::path(path) : resolved).second &&
        (isPrinted || !fs::is_character_file(path, ignored)))
      return Error{ErrorCode::InvalidArgument,
                   "two outputs would go to this one file",
                   {path}};
    for (const KeptFile &input : kept)
      if (!isPrinted && fs::is_regular_file(path, ignored) &&
          fs::equivalent(path, input.path == "-" ? "/dev/stdin" : input.path,
                         ignored))
        return Error{ErrorCode::InvalidArgument,
                     std::string("an output would replace ") + input.role +
                         "; name another file",
                     {path}};
    VYRE_TRY(checkWritable(path));
  }
  return {};
}

} // namespace vyre

#endif // VYRE_TOOLS_OUTPUTS_H
