// Proves or refutes equations, with the reference and the solvers.

#ifndef VYRE_CONFORM_PROVE_DECIDE_H
#define VYRE_CONFORM_PROVE_DECIDE_H

#include "conform/prove/Solver.h"

namespace vyre::prove {

struct ProverOptions {
  std::vector<Solver> solvers = findSolvers();
  /// For one equation in one solver.
  std::chrono::milliseconds timeout = std::chrono::seconds(120);
  ModelSource models = getModel;
};

/// One verdict per equation, whose ops must satisfy `hasModel`. The reference
/// tries every value of a small domain, and samples of a large one; what that
/// leaves open goes to `solve`.
std::vector<Verdict> decide(llvm::ArrayRef<const Equation *> equations,
                            const ProverOptions &options);

/// The same by the solvers alone. A counterexample that the reference does not
/// confirm makes the verdict `Unknown`.
std::vector<Verdict> solve(llvm::ArrayRef<const Equation *> equations,
                           const ProverOptions &options);

/// Whether the equation holds in the reference for these variables.
bool holdsInReference(const Equation &equation,
                      llvm::ArrayRef<uint64_t> variables);

/// Such as "x = 1, y = 2 gives 3 and 4", with each side's value in the
/// reference.
std::string describeCounterexample(const Equation &equation,
                                   llvm::ArrayRef<uint64_t> variables);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_DECIDE_H
