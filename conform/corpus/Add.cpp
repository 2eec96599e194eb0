#include "conform/corpus/Manifest.h"
#include "conform/outputs/Outputs.h"
#include "conform/reference/Reference.h"
#include "ir/core/File.h"
#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"
#include "ir/format/Vyb.h"

#include <vyre/Npy.h>

#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::corpus;

static Status addArray(CorpusFiles &files, const char *prefix, size_t position,
                       const Buffer &array) {
  VYRE_LET(bytes, encodeNpy(array));
  files[prefix + std::to_string(position) + arraySuffix] = std::move(bytes);
  return {};
}

static Result<CorpusFiles>
buildEntry(const std::string &name, const std::string &programPath,
           std::span<const std::string> argumentPaths) {
  VYRE_LET(text, readFile(programPath));
  if (isVyb(text))
    return Error{ErrorCode::InvalidArgument,
                 "an entry needs its program as text",
                 {programPath}};
  // The stored locations name the text where it will lie.
  VYRE_LET(program, Program::parse(text, name + "/" + textFile));
  VYRE_LET(reason, program.findNondeterminism());
  if (reason)
    return Error{ErrorCode::InvalidArgument,
                 "an entry must be deterministic, but " + reason->message,
                 reason->location};

  CorpusFiles files{{textFile, text}, {vybFile, program.encode()}};
  std::vector<Buffer> arguments;
  for (const std::string &path : argumentPaths) {
    VYRE_LET(argument, readNpy(path));
    VYRE_TRY(addArray(files, argumentPrefix, arguments.size(), argument));
    arguments.push_back(argument);
  }
  registerReferenceBackend();
  VYRE_LET(reference, openBackend("reference"));
  VYRE_LET(executable, reference->compile(program, {}));
  VYRE_LET(outputs, runOnCopies(*executable, arguments));
  for (const Output &output : outputs)
    VYRE_TRY(addArray(files, expectedPrefix, output.position, output.buffer));
  return files;
}

Status conform::addCorpusEntry(const std::string &folder,
                               const std::string &name,
                               const std::string &programPath,
                               std::span<const std::string> argumentPaths) {
  if (name.empty() ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return Error{ErrorCode::InvalidArgument,
                 "the name '" + name +
                     "' must hold only letters, digits and _"};
  std::filesystem::path root = folder;
  VYRE_LET(manifest, readFile(root / manifestFile));
  VYRE_LET(files, buildEntry(name, programPath, argumentPaths));

  std::error_code failure;
  if (manifest.find("\n" + name + " ") != std::string::npos ||
      !std::filesystem::create_directory(root / name, failure))
    return Error{failure ? ErrorCode::IoError : ErrorCode::InvalidArgument,
                 failure ? failure.message()
                         : "this entry exists, and an entry never changes",
                 {root / name}};
  manifest += llvm::formatv("{0} {1}.{2} {3}\n", name, currentSpec.major,
                            currentSpec.minor, hashEntry(files));
  Status written = [&]() -> Status {
    OutputFiles outputs;
    for (const auto &[file, contents] : files)
      VYRE_TRY(outputs.add(root / name / file, contents));
    VYRE_TRY(outputs.add(root / manifestFile, manifest));
    return outputs.commit();
  }();
  // An empty folder would keep the name from a second attempt.
  if (!written)
    std::filesystem::remove(root / name, failure);
  return written;
}
