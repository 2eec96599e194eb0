#include "tools/vyre-run/Destinations.h"

#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"
#include "tools/vyre-run/Arguments.h"

#include <filesystem>
#include <set>

using namespace vyre;
using namespace vyre::run;
namespace fs = std::filesystem;

static Result<Save> parseSave(llvm::StringRef text,
                              const Signature &signature) {
  auto [target, path] = text.split('=');
  if (target.empty() || path.empty())
    return Error{ErrorCode::InvalidArgument,
                 "--save takes PARAM=FILE.npy, not '" + text.str() + "'"};
  size_t position = 0;
  if (target.getAsInteger(10, position)) {
    VYRE_LET(named, findParameter(signature, target));
    return Save{named, path.str()};
  }
  if (position < signature.parameters.size() + signature.results.size())
    return Save{position, path.str()};
  return Error{ErrorCode::InvalidArgument,
               llvm::formatv("there is nothing to save at position {0}: '{1}' "
                             "has {2} parameter(s) and then {3} result(s), "
                             "numbered from 0",
                             position, signature.name,
                             signature.parameters.size(),
                             signature.results.size()),
               signature.location};
}

Result<Destinations> run::findDestinations(const Options &options,
                                           const Signature &signature) {
  Destinations destinations;
  std::vector<std::string> paths;
  for (const std::string &text : options.saves) {
    VYRE_LET(save, parseSave(text, signature));
    paths.push_back(save.path);
    destinations.saves.push_back(std::move(save));
  }
  if (options.report && options.report->empty())
    return Error{ErrorCode::InvalidArgument, "--report needs a file name"};
  if (options.report)
    paths.push_back(*options.report);
  for (const std::string &path : {options.measure, options.trace})
    if (!path.empty())
      paths.push_back(path);

  std::set<fs::path> seen;
  for (const std::string &path : paths) {
    std::error_code ignored;
    fs::path resolved =
        fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    // A pipe under /dev/fd has no canonical name.
    if (resolved.empty() || path == "-")
      resolved = path;
    if (!seen.insert(resolved).second && !fs::is_character_file(path, ignored))
      return Error{ErrorCode::InvalidArgument,
                   "two outputs would go to this one file",
                   {path}};
    if (path == "-" || path == "/dev/stdout") {
      destinations.usesStandardOutput = true;
      continue;
    }
    // Measuring adds to a profile, which may also be the choice of variants.
    const std::pair<std::string, std::string> inputs[] = {
        {options.program, "the program"},
        {options.tailoring.rulesFile, "the rules"},
        {path == options.measure ? "" : options.tailoring.variantsFile,
         "the choice of variants"}};
    for (const auto &[input, what] : inputs)
      if (fs::is_regular_file(path, ignored) &&
          fs::equivalent(path, input, ignored))
        return Error{ErrorCode::InvalidArgument,
                     "an output would replace " + what + "; name another file",
                     {path}};
    VYRE_TRY(checkWritable(path));
  }
  return destinations;
}
