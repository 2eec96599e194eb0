#ifndef VYRE_CONFORM_RUNNER_SUPPORTMATRIX_H
#define VYRE_CONFORM_RUNNER_SUPPORTMATRIX_H

#include "conform/runner/Certificate.h"

namespace vyre::conform {

/// A Markdown page with a row for each op and a column for each certificate.
std::string formatSupportMatrix(llvm::ArrayRef<Certificate> certificates);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_SUPPORTMATRIX_H
