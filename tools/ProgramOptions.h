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

struct ProgramOptions {
  std::string variantsFile;
  std::string rulesFile;
  std::vector<std::string> ruleNames;

  /// `App` is CLI11's, whose header is too heavy to include here.
  template <typename App>
  void declare(App &app) {
    auto named = [](const std::string &path) {
      return path.empty() ? "needs a file name" : "";
    };
    app.add_option("--variants", variantsFile,
                   "Select the variants that a file or a profile names")
        ->check(named)
        ->type_name("FILE.json");
    auto *file = app.add_option("--rules", rulesFile,
                                "Refuse a program that these rules reject")
                     ->check(named)
                     ->type_name("FILE");
    app.add_option("--rule", ruleNames, "Use only these of the file's rules")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(file)
        ->type_name("A,B");
  }

  Result<Program> select(const Program &program) const {
    if (variantsFile.empty())
      return program;
    VYRE_LET(json, readFile(variantsFile, maxJsonBytes));
    VYRE_LET(choices, parseVariantChoices(json, variantsFile));
    return selectVariants(program, choices);
  }

  /// There must be a file of rules.
  Result<std::vector<ShapeRule>> loadRules() const {
    VYRE_LET(text, readFile(rulesFile));
    VYRE_LET(rules, parseRules(text, rulesFile));
    for (const std::string &name : ruleNames)
      if (std::ranges::count(rules, name, &ShapeRule::name) == 0)
        return Error{ErrorCode::InvalidArgument,
                     "there is no rule '" + name + "'",
                     {rulesFile}};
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
