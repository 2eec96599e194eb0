#include "tools/vyre-run/Destinations.h"

#include "ir/core/Try.h"
#include "tools/Outputs.h"
#include "tools/vyre-run/Arguments.h"

using namespace vyre;
using namespace vyre::run;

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
  const std::vector<std::string> records{options.report, options.measure,
                                         options.trace};
  std::vector<std::string> paths = records;
  for (const std::string &text : options.saves) {
    VYRE_LET(save, parseSave(text, signature));
    paths.push_back(save.path);
    destinations.saves.push_back(std::move(save));
  }
  destinations.usesStandardOutput = llvm::any_of(paths, isStandardOutput);

  std::vector<KeptFile> kept{{options.program, "the program"},
                             {options.tailoring.rulesFile, "the rules"}};
  // Measuring adds to a profile, which may also be the choice of variants.
  if (std::error_code ignored; !std::filesystem::equivalent(
          options.measure, options.tailoring.variantsFile, ignored))
    kept.push_back({options.tailoring.variantsFile, "the choice of variants"});
  for (const std::string &path : options.profiles)
    kept.push_back({path, "a profile"});
  for (const std::string &path : options.plugins)
    kept.push_back({path, "a plugin"});
  VYRE_TRY(checkOutputs(paths, kept));

  // Only a save may update an argument's file.
  VYRE_LET(arguments, listArgumentFiles(signature, options.arguments));
  for (const std::string &path : arguments)
    VYRE_TRY(checkOutputs(records, {{path, "an argument"}}));
  return destinations;
}
