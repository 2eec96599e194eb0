#ifndef VYRE_BACKENDS_PLACEMENT_MEASURE_H
#define VYRE_BACKENDS_PLACEMENT_MEASURE_H

#include "backends/placement/PlacedPlan.h"

namespace vyre::placement {

/// Runs the program a stage at a time, on copies of arguments that fit its
/// signature, and times every stage and buffer on every device. What a device
/// refuses, or has no room for, gets no time.
Result<Workload> measure(const Graph &graph,
                         std::span<const OpenDevice> devices,
                         const PieceCompiler &compile,
                         std::span<const Buffer> arguments);

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_MEASURE_H
