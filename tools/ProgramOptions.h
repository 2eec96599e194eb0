// The options by which vyre-run and vyre-compile tailor and check a program.

#ifndef VYRE_TOOLS_PROGRAMOPTIONS_H
#define VYRE_TOOLS_PROGRAMOPTIONS_H

#include "ir/Json.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <vyre/Rules.h>
#include <vyre/Variants.h>

#include <algorithm>

namespace vyre {

/// What errors call the file at `path`.
inline std::string getInputName(const std::string &path) {
  return path == "-" ? "<stdin>" : path;
}

struct ProgramOptions {
  std::string variantsFile;
  std::string rulesFile;
  std::vector<std::string> ruleNames;

  Result<Program> select(const Program &program) const {
    if (variantsFile.empty())
      return program;
    VYRE_LET(json, readFile(variantsFile, maxJsonBytes));
    VYRE_LET(choices, parseVariantChoices(json, getInputName(variantsFile)));
    return selectVariants(program, choices);
  }

  /// There must be a file of rules.
  Result<std::vector<ShapeRule>> loadRules() const {
    VYRE_LET(text, readFile(rulesFile));
    VYRE_LET(rules, parseRules(text, getInputName(rulesFile)));
    for (const std::string &name : ruleNames)
      if (std::ranges::count(rules, name, &ShapeRule::name) == 0)
        return Error{ErrorCode::InvalidArgument,
                     "there is no rule '" + name + "'",
                     {getInputName(rulesFile)}};
    std::erase_if(rules, [&](const ShapeRule &rule) {
      return !ruleNames.empty() &&
             std::ranges::count(ruleNames, rule.name) == 0;
    });
    return rules;
  }

  Status enforce(const Program &program,
                 std::span<const std::string> entries) const {
    if (rulesFile.empty())
      return {};
    VYRE_LET(rules, loadRules());
    for (const std::string &entry : entries)
      VYRE_TRY(enforceRules(rules, program, entry));
    return {};
  }
};

} // namespace vyre

#endif // VYRE_TOOLS_PROGRAMOPTIONS_H
