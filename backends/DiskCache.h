#ifndef VYRE_BACKENDS_DISKCACHE_H
#define VYRE_BACKENDS_DISKCACHE_H

#include "backends/runtime/Plan.h"

#include <vyre/Backend.h>

namespace vyre {

/// A version would not tell two builds apart. This names the file that holds
/// vyre's code, and those of LLVM and MLIR. It is empty if one has no identity.
const std::string &getCompilerIdentity();

/// The place of one compile's result in a folder of artefacts, which any number
/// of processes may share. The cache only saves time, so nothing here fails.
class CacheEntry {
public:
  /// `device` is whatever the compiler's output depends on besides the program,
  /// the options and the compiler. Nothing if no folder was asked for, or if
  /// this build of the compiler cannot be told from another.
  static std::optional<CacheEntry> find(const Program &program,
                                        const CompileOptions &options,
                                        std::string_view device);

  /// Nothing if the entry is missing or damaged.
  std::optional<plan::Plan> load() const;
  void store(const plan::Plan &plan) const;

private:
  CacheEntry(std::string folder, std::string key)
      : folder(std::move(folder)), key(std::move(key)) {}
  std::string getPath() const { return folder + "/" + key + ".vya"; }

  std::string folder;
  std::string key;
};

} // namespace vyre

#endif // VYRE_BACKENDS_DISKCACHE_H
