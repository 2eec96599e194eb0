// A user's own rules about which ops may stand within which; see docs/rules.md.

#ifndef VYRE_RULES_H
#define VYRE_RULES_H

#include <vyre/Program.h>

namespace vyre {

/// On each path to an op, the first arm that matches decides. An op that none
/// matches is passed over.
struct ShapeRule {
  struct Arm {
    bool accepts = false;
    /// Such as "map/**/for|while".
    std::string path;
    std::string message = {};
    Location location = {};
  };

  std::string name;
  std::vector<Arm> arms;
};

/// An op that an arm decided.
struct RuleMatch {
  std::string rule;
  ShapeRule::Arm arm;
  Location location;
  /// The first path on which it did, such as "@main/map/@step/while".
  std::string path;
  /// The calls on that path, outermost first.
  std::vector<Note> calls;

  /// One line.
  std::string str() const;
};

/// Reads a file of rules. Fails with `InvalidFile`, at a line of `name`.
Result<std::vector<ShapeRule>> parseRules(std::string_view text,
                                          std::string_view name);

/// Applies each rule in turn to the entry as written, with its selected
/// variants. Fails with `InvalidArgument` for a malformed path.
Result<std::vector<RuleMatch>> queryRules(const std::vector<ShapeRule> &rules,
                                          const Program &program,
                                          std::string_view entry = {});

/// Fails with `InvalidProgram` and the arm's message if any op is rejected.
Status enforceRules(const std::vector<ShapeRule> &rules, const Program &program,
                    std::string_view entry = {});

} // namespace vyre

#endif // VYRE_RULES_H
