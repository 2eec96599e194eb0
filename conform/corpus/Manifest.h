// How the corpus lies in its folder; spec/corpus/README.md describes it.

#ifndef VYRE_CONFORM_CORPUS_MANIFEST_H
#define VYRE_CONFORM_CORPUS_MANIFEST_H

#include "conform/corpus/Corpus.h"

namespace vyre::conform::corpus {

inline constexpr const char *manifestFile = "manifest.txt";

// The files in an entry's folder.
inline constexpr const char *textFile = "program.mlir";
inline constexpr const char *vybFile = "program.vyb";
inline constexpr const char *argumentPrefix = "in-";
inline constexpr const char *expectedPrefix = "out-";
inline constexpr const char *arraySuffix = ".npy";

/// The SHA-256 of what `sha256sum` prints for an entry's files, in order of
/// name.
std::string hashEntry(const CorpusFiles &files);

} // namespace vyre::conform::corpus

#endif // VYRE_CONFORM_CORPUS_MANIFEST_H
