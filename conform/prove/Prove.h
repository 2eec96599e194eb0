// The proofs behind `vyre-conform prove`.

#ifndef VYRE_CONFORM_PROVE_PROVE_H
#define VYRE_CONFORM_PROVE_PROVE_H

#include "conform/prove/Decide.h"
#include "conform/prove/Instances.h"
#include "dialects/Laws.h"
#include "dialects/transforms/Rules.h"

namespace vyre::prove {

/// A claim, and what became of it.
struct Finding {
  /// Such as "add : f32: commutative".
  std::string claim;
  Outcome outcome;
  /// What proved it, the counterexample, or why it is unknown.
  std::string detail;
};

Finding makeFinding(std::string claim, const Equation &equation,
                    const Verdict &verdict);

/// These give one finding for each law or rule.
std::vector<Finding> proveLaws(llvm::ArrayRef<Law> laws,
                               const ProverOptions &options);
std::vector<Finding> proveRules(llvm::ArrayRef<Rule> rules,
                                const ProverOptions &options);

/// For each instance, whether its model gives the reference's results on edge
/// and random operands, in every solver.
std::vector<Finding> checkModels(llvm::ArrayRef<OpInstance> instances,
                                 const ProverOptions &options);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_PROVE_H
