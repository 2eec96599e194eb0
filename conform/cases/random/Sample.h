// Random programs, with inputs.

#ifndef VYRE_CONFORM_CASES_RANDOM_SAMPLE_H
#define VYRE_CONFORM_CASES_RANDOM_SAMPLE_H

#include "conform/cases/Case.h"

namespace vyre::conform {

struct Sample {
  /// Vyre text, whose entry is `main`.
  std::string program;
  /// The arguments of each run. A run takes copies; see `placeArguments`.
  std::vector<std::vector<Buffer>> runs;
};

/// A valid, deterministic program of portable ops that ends soon, though
/// perhaps at a failed `check`. It depends on nothing but the two numbers and
/// the registry. Fails only for lack of memory.
Result<Sample> generateSample(uint64_t seed, uint64_t number);

/// A program of the integer track has no float in it.
Track getSampleTrack(uint64_t number);

/// Copies, with the same strides, between guard bytes.
Result<Arguments> placeArguments(std::span<const Buffer> buffers);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_RANDOM_SAMPLE_H
