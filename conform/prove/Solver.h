// SMT solvers, run as subprocesses.

#ifndef VYRE_CONFORM_PROVE_SOLVER_H
#define VYRE_CONFORM_PROVE_SOLVER_H

#include "conform/prove/Query.h"

#include <chrono>

namespace vyre::prove {

enum class SolverKind : uint8_t { Z3, Cvc5 };

struct Solver {
  SolverKind kind;
  std::string path;

  llvm::StringRef getName() const;
};

/// The solvers that are on the PATH.
std::vector<Solver> findSolvers();
/// Why nothing is proved when there is none.
inline constexpr llvm::StringLiteral noSolver =
    "neither z3 nor cvc5 is on the PATH";

enum class Outcome : uint8_t { Unknown, Proved, Refuted };

struct Verdict {
  Outcome outcome = Outcome::Unknown;
  /// What decided it, such as "z3"; or else why nothing did.
  std::string basis;
  /// If refuted, the bits of each variable.
  std::vector<uint64_t> counterexample = {};
};

/// One verdict per query. Equal queries are asked once, and the others in
/// batches on every core. A query that takes longer than `timeout`, or on which
/// the solver fails, is `Unknown`.
std::vector<Verdict> ask(const Solver &solver, llvm::ArrayRef<Query> queries,
                         std::chrono::milliseconds timeout);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_SOLVER_H
