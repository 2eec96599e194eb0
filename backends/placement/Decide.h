// Chooses a device for each stage from a profile. It touches no device.

#ifndef VYRE_BACKENDS_PLACEMENT_DECIDE_H
#define VYRE_BACKENDS_PLACEMENT_DECIDE_H

#include "backends/placement/Profile.h"
#include "backends/placement/Stages.h"

namespace vyre::placement {

/// 0 is the host's memory, and each device that has its own has a later number.
using MemoryId = unsigned;
/// A bit for each memory that holds a buffer's latest contents.
using Residence = uint32_t;
inline constexpr MemoryId hostMemory = 0;
inline constexpr Residence inHostMemory = 1;

struct Candidate {
  std::string name;
  MemoryId memory;
  /// Whether it may be taken, unmeasured, to beat the host on large inputs.
  bool isAccelerator;
  /// For each stage.
  std::vector<bool> supports;
};

/// For each stage of a range, a position among the candidates.
using Route = std::vector<unsigned>;

/// Whether the product of a parameter's `Sizes` is at least the threshold.
struct SizeTest {
  DatumId parameter;
  int64_t threshold;
};

/// Where the stages from `first` on run.
struct Choice {
  size_t first;
  Route route;
  /// If there is a test and it holds, `large` replaces `route`.
  std::optional<SizeTest> test = std::nullopt;
  Route large = {};
};

struct Decision {
  /// They cover the stages in order.
  std::vector<Choice> choices = {};
  std::vector<Note> reasons = {};
};

/// Every stage must have a candidate that supports it, and the workloads must
/// have the graph's numbers of parameters and of stages.
Decision decide(const Graph &graph, std::span<const Candidate> candidates,
                const Workloads &workloads, bool stageByStage);

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_DECIDE_H
