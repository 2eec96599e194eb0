// The laws of the combiners in a user's program.

#ifndef VYRE_CONFORM_PROVE_COMBINERS_H
#define VYRE_CONFORM_PROVE_COMBINERS_H

#include "conform/prove/Prove.h"

#include <vyre/Program.h>

namespace vyre::prove {

struct CombinerReport {
  /// The form that the combiner belongs to, such as "reduce".
  std::string form;
  Location location;
  Finding associative;
  Finding commutative;
};

/// One report for each combiner in any function, in order, after the program's
/// permissions have been applied. A value from outside a combiner is taken to
/// be any value, unless it is a `const`. The laws of a combiner that loops,
/// checks or uses a buffer or a C op are `Unknown`.
Result<std::vector<CombinerReport>>
proveCombiners(const Program &program, const ProverOptions &options);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_COMBINERS_H
