// What the laws in the op records state. docs/laws.md defines each kind.

#ifndef VYRE_DIALECTS_LAWS_H
#define VYRE_DIALECTS_LAWS_H

#include "dialects/Equation.h"

namespace vyre {

/// One law of one op at one type.
struct Law {
  const OpInfo *op;
  AlgebraicLaw kind;
  DataType type;
  /// Such as "distributive over add"; unique among the op's laws at the type.
  std::string name;
  /// The text of the equation, such as "add(x, y) -> add(y, x)".
  std::string statement;
  /// Every variable has the type `type`.
  Equation equation;
};

/// States `law` of `op` at `type`, whether or not it is declared or true. Fails
/// with `InvalidArgument` if its arguments or the op do not suit its kind.
Result<Law> stateLaw(const OpInfo &op, const LawInfo &law, DataType type);

/// Every declared law, in order of op. It lives as long as the process.
llvm::ArrayRef<Law> getLaws();

} // namespace vyre

#endif // VYRE_DIALECTS_LAWS_H
