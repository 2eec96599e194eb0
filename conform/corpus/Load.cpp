#include "conform/corpus/Manifest.h"
#include "conform/outputs/Outputs.h"
#include "ir/core/Try.h"

#include <vyre/Npy.h>

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::corpus;
using llvm::StringRef;

CorpusFiles conform::getCorpusFiles() {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "conform/CorpusFiles.inc"
  };
  return {std::begin(files), std::end(files)};
}

std::string corpus::hashEntry(const CorpusFiles &files) {
  std::string listing;
  for (const auto &[name, contents] : files)
    listing += hashText(contents) + "  " + name + "\n";
  return hashText(listing);
}

static Error refuse(const std::string &path, std::string why) {
  return {ErrorCode::InvalidFile, std::move(why), {"spec/corpus/" + path}};
}

/// The arrays `<prefix>N.npy`, by N.
static Result<std::map<size_t, Buffer>> decodeArrays(const CorpusFiles &files,
                                                     StringRef prefix) {
  std::map<size_t, Buffer> arrays;
  for (const auto &[name, contents] : files) {
    StringRef digits = name;
    size_t position = 0;
    if (digits.consume_front(prefix) && digits.consume_back(arraySuffix) &&
        llvm::to_integer(digits, position, 10)) {
      VYRE_LET(array, decodeNpy(contents));
      arrays.emplace(position, array);
    }
  }
  return arrays;
}

/// Moves the files of one entry out of `all`.
static CorpusFiles takeFiles(CorpusFiles &all, const std::string &name) {
  std::string folder = name + "/";
  CorpusFiles files;
  for (auto file = all.lower_bound(folder);
       file != all.end() && file->first.starts_with(folder);
       file = all.erase(file))
    files[file->first.substr(folder.size())] = std::move(file->second);
  return files;
}

Result<std::vector<CorpusEntry>> conform::loadCorpus(const CorpusFiles &files) {
  CorpusFiles rest = files;
  std::string manifest = std::move(rest[manifestFile]);
  rest.erase(manifestFile);

  std::vector<CorpusEntry> entries;
  for (StringRef line : llvm::split(manifest, '\n')) {
    if (line.empty() || line.starts_with("#"))
      continue;
    std::string name = line.split(' ').first.str();
    CorpusFiles own = takeFiles(rest, name);
    if (hashEntry(own) != line.rsplit(' ').second)
      return refuse(name, "this entry's files are not those that the manifest "
                          "records; an entry never changes");
    VYRE_LET(arguments, decodeArrays(own, argumentPrefix));
    VYRE_LET(expected, decodeArrays(own, expectedPrefix));
    entries.push_back({name, own[textFile], own[vybFile], {}, expected});
    llvm::append_range(entries.back().arguments,
                       llvm::make_second_range(arguments));
  }
  if (!rest.empty())
    return refuse(rest.begin()->first,
                  "this file belongs to no entry of the manifest");
  return entries;
}
