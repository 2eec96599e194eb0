#ifndef VYRE_BACKENDS_RUNTIME_OPERATOR_H
#define VYRE_BACKENDS_RUNTIME_OPERATOR_H

#include "backends/runtime/Plan.h"

namespace vyre::plan {

/// All that the runtime knows of an operator of `Compute`.
struct OperatorInfo {
  Operator op;
  std::string_view name;
  unsigned arity;
  /// Reads `arity` operands.
  int64_t (*evaluate)(const int64_t *operands);
};

/// Null if `op` is no operator.
const OperatorInfo *findOperator(Operator op);

} // namespace vyre::plan

#endif // VYRE_BACKENDS_RUNTIME_OPERATOR_H
