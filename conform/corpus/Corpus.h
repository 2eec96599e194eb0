// The frozen corpus of spec/corpus, built into this library.

#ifndef VYRE_CONFORM_CORPUS_CORPUS_H
#define VYRE_CONFORM_CORPUS_CORPUS_H

#include <vyre/Buffer.h>

#include <map>

namespace vyre::conform {

/// A deterministic program, and what one run of its default entry gives.
struct CorpusEntry {
  std::string name;
  /// The same program, as text and as .vyb.
  std::string text;
  std::string vyb;
  /// One for each parameter. A run writes to them, so run on copies.
  std::vector<Buffer> arguments = {};
  /// Every written parameter and every result, by its position among the
  /// parameters and then the results. An `index` is held as `i64`.
  std::map<size_t, Buffer> expected = {};
};

/// The contents of files, by path within the corpus's folder.
using CorpusFiles = std::map<std::string, std::string, std::less<>>;

/// The folder as it was when this library was built.
CorpusFiles getCorpusFiles();

/// The entries in the manifest's order, with buffers of their own. Fails with
/// `InvalidFile` if a file differs from what the manifest records, or belongs
/// to no entry.
Result<std::vector<CorpusEntry>>
loadCorpus(const CorpusFiles &files = getCorpusFiles());

/// Adds an entry to the corpus in `folder`, from a file of program text and a
/// .npy file for each parameter. The reference gives the expected outputs.
/// Refuses a name that is taken and a program that is not deterministic. The
/// manifest is written last, so a failure adds no entry.
Status addCorpusEntry(const std::string &folder, const std::string &name,
                      const std::string &programPath,
                      std::span<const std::string> argumentPaths);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CORPUS_CORPUS_H
