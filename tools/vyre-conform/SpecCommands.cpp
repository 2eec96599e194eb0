#include "tools/vyre-conform/SpecCommands.h"

#include "conform/corpus/Corpus.h"
#include "conform/lock/Lock.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <filesystem>

using namespace vyre;
using namespace vyre::conform;

Status conform::lockCommand(const LockOptions &options) {
  std::error_code unknown;
  bool isNew = options.adds &&
               !std::filesystem::exists(options.file, unknown) && !unknown;
  VYRE_LET(text, isNew ? std::string() : readFile(options.file));
  VYRE_LET(entries, computeLockEntries());
  if (options.adds) {
    VYRE_LET(extended, extendLock(text, options.file, entries));
    if (extended != text)
      VYRE_TRY(writeFileAtomically(options.file, extended));
  } else {
    VYRE_TRY(checkLock(text, options.file, entries));
  }
  llvm::outs() << options.file << " locks all " << entries.size()
               << " entries\n";
  return {};
}

Status conform::corpusCommand(const CorpusOptions &options) {
  if (std::span addition = options.addition; !addition.empty())
    return addCorpusEntry(options.folder, addition[0], addition[1],
                          addition.subspan(2));
  VYRE_LET(entries, loadCorpus());
  for (const CorpusEntry &entry : entries)
    llvm::outs() << entry.name << '\n';
  return {};
}
