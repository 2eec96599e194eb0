// The subcommands of vyre-conform that keep the files of spec/.

#ifndef VYRE_TOOLS_VYRE_CONFORM_SPECCOMMANDS_H
#define VYRE_TOOLS_VYRE_CONFORM_SPECCOMMANDS_H

#include <vyre/Error.h>

namespace vyre::conform {

struct LockOptions {
  std::string file = "spec/ops.lock";
  /// Whether to append what has no line, or only to check.
  bool adds = false;
};

Status lockCommand(const LockOptions &options);

struct CorpusOptions {
  std::string folder = "spec/corpus";
  /// The new entry's name, its program and then its arguments. With none, the
  /// built-in entries are listed.
  std::vector<std::string> addition = {};
};

Status corpusCommand(const CorpusOptions &options);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_SPECCOMMANDS_H
