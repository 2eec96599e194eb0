#ifndef VYRE_CONFORM_FUZZ_JUDGE_H
#define VYRE_CONFORM_FUZZ_JUDGE_H

#include "conform/cases/random/Sample.h"

#include <vyre/Backend.h>

namespace vyre::conform {

/// The stages that are not passes.
inline constexpr std::string_view generatorStage = "the generator";
inline constexpr std::string_view backendStage = "the backend";
inline constexpr std::string_view workerStage = "the worker process";

struct Fault {
  /// One of the above, or the name of a pass. The generator is at fault if the
  /// verifier or the reference refuses the program.
  std::string stage;
  ErrorCode code;
  std::string message;
};

struct Judgement {
  std::optional<Fault> fault = std::nullopt;
  /// Of the backend's outputs and failed checks.
  std::string hash = {};
  uint64_t runs = 0;
  uint64_t failedChecks = 0;
};

/// Runs a sample on the reference, then on the reference after each neutral
/// pass, and then on the backend. Stops at the first disagreement.
Judgement judgeSample(const Sample &sample, const Backend &backend);

} // namespace vyre::conform

#endif // VYRE_CONFORM_FUZZ_JUDGE_H
