// Runs a suite against one backend, in worker processes.

#ifndef VYRE_CONFORM_RUNNER_RUNNER_H
#define VYRE_CONFORM_RUNNER_RUNNER_H

#include "conform/cases/Suite.h"
#include "conform/runner/Attempt.h"

#include <chrono>

namespace vyre::conform {

struct CaseResult {
  /// Owned by the suite.
  const Case *of;
  CaseVerdict verdict;
};

struct RunOptions {
  SuiteOptions suite = {};
  /// A registered backend; "reference" must be registered too.
  std::string backend = {};
  /// The plugins that the caller has loaded, for a replay to load too.
  std::vector<std::string> plugins = {};
  /// If set, opens the backend in place of the registry.
  BackendFactory open = nullptr;
  DeviceOptions device = {};
  /// Worker processes; 0 for a few, by the number of processors.
  unsigned jobs = 0;
  /// How long one batch may take before it counts as a hang.
  std::chrono::milliseconds timeout = std::chrono::minutes(3);
  /// A folder for the programs and inputs of failed cases, or nothing.
  std::string keep = {};
  /// Stop once this many cases have failed; 0 for never.
  size_t maxFailures = 0;
  /// Hears of each case as it is decided, and of how many are done.
  std::function<void(const CaseResult &, size_t done, size_t total)> observer =
      nullptr;
};

struct Report {
  std::string device = {};
  std::string driver = {};
  /// In the suite's order.
  std::vector<CaseResult> results = {};
  /// Selected cases that were not run, because of `maxFailures`.
  size_t skipped = 0;
  /// Selected ops that have no case, each of which fails the run.
  std::vector<Subject> uncovered = {};

  size_t count(CaseOutcome outcome) const;
  bool hasPassed() const {
    return count(CaseOutcome::Failed) == 0 && skipped == 0 && uncovered.empty();
  }
};

/// Fails if the backend cannot be opened or the options select no case; all
/// else that a backend does wrong is in the report. It forks, so the calling
/// process must not have opened a device.
Result<Report> runSuite(const Suite &suite, const RunOptions &options);

/// How many worker processes the options ask for.
unsigned countJobs(const RunOptions &options);

std::string_view getName(CaseOutcome outcome);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_RUNNER_H
