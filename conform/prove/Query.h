// An equation as a question to a solver.

#ifndef VYRE_CONFORM_PROVE_QUERY_H
#define VYRE_CONFORM_PROVE_QUERY_H

#include "conform/prove/Model.h"
#include "dialects/Equation.h"

namespace vyre::prove {

struct Query {
  /// SMT-LIB commands, without `check-sat`, that declare the bit vectors `v0`,
  /// `v1`, ... and assert that they break the equation. The text names no vyre
  /// op or type, so two equations that mean the same have the same text.
  std::string text;
  size_t variableCount = 0;
  bool usesFloats = false;
};

/// Every op in the equation must satisfy `hasModel`.
Query encode(const Equation &equation, ModelSource models = getModel);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_QUERY_H
