// The simplifier's rewrites, as data that `vyre-conform prove` proves.

#ifndef VYRE_DIALECTS_TRANSFORMS_RULES_H
#define VYRE_DIALECTS_TRANSFORMS_RULES_H

#include "dialects/Equation.h"

namespace vyre {

/// A row of the rule table at one type, or pair of types.
struct Rule {
  llvm::StringRef statement;
  DataType t;
  /// `NonExhaustive` if the rule has no second type.
  DataType u;
  Equation equation;
};

/// Every rule. It lives as long as the process.
llvm::ArrayRef<Rule> getRules();

/// A rule or a declared law, read from left to right.
struct Rewrite {
  const Equation *equation;
  TermId pattern;
  TermId replacement;
  /// Bit k is set if variable k matches constants alone.
  unsigned constantVariables;
  bool involvesFloats;
};

/// The rewrites of an op whose T is `type`, in the order in which to try them.
llvm::ArrayRef<Rewrite> getRewrites(Opcode opcode, DataType type);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_RULES_H
