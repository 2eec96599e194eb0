// Tests the suite: a backend with a fault in it must not pass.

#ifndef VYRE_CONFORM_MUTATE_MUTATE_H
#define VYRE_CONFORM_MUTATE_MUTATE_H

#include "conform/mutate/Fault.h"
#include "conform/runner/Runner.h"

namespace vyre::conform {

Result<std::vector<InjectedFault>> listFaults();

enum class Fate : uint8_t {
  /// A case failed that the backend passes without the fault.
  Caught,
  /// The fault changed a program, and no case failed.
  Survived,
  /// The attempt shows nothing: the fault never struck, it broke the compiler,
  /// or the case fails without it too.
  Void,
};

struct Mutation {
  Fate fate;
  /// The case that caught it, or why nothing is shown.
  std::string detail = {};
};

/// Runs the cases that `options` selects on the fault's backend, with the fault
/// in it, until one fails. Fails as `runSuite` does.
Result<Mutation> tryFault(const InjectedFault &fault, const Suite &suite,
                          RunOptions options);

} // namespace vyre::conform

#endif // VYRE_CONFORM_MUTATE_MUTATE_H
