// One try at some cases of a batch, in the calling process.

#ifndef VYRE_CONFORM_RUNNER_ATTEMPT_H
#define VYRE_CONFORM_RUNNER_ATTEMPT_H

#include "conform/cases/Case.h"

#include <vyre/Backend.h>

namespace vyre::conform {

enum class CaseOutcome : uint8_t { Passed, Failed, Unsupported };

struct CaseVerdict {
  CaseOutcome outcome = CaseOutcome::Passed;
  /// How many values were checked.
  uint64_t checked = 0;
  std::optional<uint64_t> hash = std::nullopt;
  /// Why it failed or is unsupported, in one or more lines.
  std::string message = {};
  /// The run of the trial that showed the failure.
  size_t run = 0;
};

struct Attempt {
  std::map<size_t, CaseVerdict> verdicts = {};
  /// An error that could not be laid to one case. The cases without a verdict
  /// must be tried again in smaller groups, with or without such an error.
  std::string suspicion = {};
  size_t suspectRun = 0;
  /// Whether the device faulted, and may be of no more use to this process.
  bool hasFault = false;
};

/// Gives a verdict whenever `selection` is one case.
Attempt attemptCases(const Batch &batch, Selection selection, uint64_t seed,
                     const Backend &backend, const Backend &reference);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_ATTEMPT_H
