// What a backend may and may not decline.

#ifndef VYRE_CONFORM_RUNNER_CLAIMS_H
#define VYRE_CONFORM_RUNNER_CLAIMS_H

#include "conform/runner/Attempt.h"

namespace vyre::conform {

/// The uses of ops in `program` that the backend says it does not support.
std::vector<OpQuery> listDisclaimed(const Program &program,
                                    const Backend &backend);

/// Judges a backend that disclaims part of a program: it must be entitled to,
/// and must then refuse the program in the user's terms.
CaseVerdict judgeDisclaimer(llvm::ArrayRef<OpQuery> disclaimed,
                            const Program &program, const Backend &backend);

/// Whether an error is a refusal that gives a figure for the limit it met.
bool namesLimit(const Error &error);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_CLAIMS_H
