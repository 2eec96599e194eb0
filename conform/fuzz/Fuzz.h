// Holds a backend, and each neutral pass, to the reference on random programs.

#ifndef VYRE_CONFORM_FUZZ_FUZZ_H
#define VYRE_CONFORM_FUZZ_FUZZ_H

#include "conform/fuzz/Judge.h"
#include "conform/runner/Runner.h"

namespace vyre::conform {

struct FuzzOptions {
  uint64_t seed = 1;
  /// Programs are numbered from 0, and none depends on another.
  uint64_t first = 0;
  uint64_t programs = 100;
  /// Stop once this many programs have failed; 0 for never.
  size_t maxFailures = 5;
  /// The folder under which failures are written; nothing to write none.
  std::string keep = "fuzz-failures";
  /// How long to go on shrinking one failure.
  std::chrono::seconds shrinkTime = std::chrono::minutes(1);
  /// Hears of each program as it is judged, before any shrinking.
  std::function<void(uint64_t number, const Judgement &)> observer = nullptr;
};

struct FuzzFailure {
  uint64_t number;
  /// As the shrunk program shows it.
  Fault fault;
  /// How to replay it, or why it was not written.
  std::string replay = {};
};

struct FuzzSummary {
  uint64_t programs = 0;
  uint64_t runs = 0;
  /// Runs that ended, rightly, at a failed `check`.
  uint64_t failedChecks = 0;
  /// Of all that the backend gave. Every backend that passes has the same.
  std::string hash = {};
  std::vector<FuzzFailure> failures = {};
};

/// Works in the calling process. What goes wrong with a program is in the
/// summary; the call fails only for lack of memory.
Result<FuzzSummary> fuzz(const Backend &backend, const FuzzOptions &options);

/// The same, in worker processes, so that a crash or a hang is one failure. It
/// takes the backend, device, jobs and timeout from `workers`, and fails if the
/// backend cannot be opened. The calling process must not have opened a device.
Result<FuzzSummary> fuzzInWorkers(const RunOptions &workers,
                                  const FuzzOptions &options);

} // namespace vyre::conform

#endif // VYRE_CONFORM_FUZZ_FUZZ_H
