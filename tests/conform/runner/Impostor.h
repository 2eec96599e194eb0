#ifndef VYRE_TESTS_CONFORM_RUNNER_IMPOSTOR_H
#define VYRE_TESTS_CONFORM_RUNNER_IMPOSTOR_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// The ways in which a backend departs from the reference. Any may be null.
struct Impostor {
  std::function<bool(const OpQuery &)> supports = nullptr;
  /// May edit the program's text, or fail the compile.
  std::function<Status(std::string &)> onCompile = nullptr;
  /// Runs in place of the program, which it may run by calling `run`.
  std::function<Status(std::span<const Buffer> arguments,
                       const std::function<Status()> &run)>
      onRun = nullptr;
};

/// Options that run the cases whose names start with one of `names`.
RunOptions choose(std::vector<std::string> names,
                  const Impostor &impostor = {});

const Suite &getTestSuite();
/// Requires that the run itself succeeds.
Report run(const RunOptions &options);

} // namespace vyre::conform

#endif // VYRE_TESTS_CONFORM_RUNNER_IMPOSTOR_H
