// The errors that the records of the category C ops allow.

#ifndef VYRE_CONFORM_CASES_BOUNDS_H
#define VYRE_CONFORM_CASES_BOUNDS_H

#include "conform/cases/Expression.h"

namespace vyre::conform {

/// The bound of a scalar approximation, or null for any other op.
ErrorBound findErrorBound(llvm::StringRef op);

/// Checks the arguments `a`, `b` and `c` after a `tensor_matmul`.
void judgeTensorMatmul(Outputs outputs, Evidence &evidence);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_BOUNDS_H
