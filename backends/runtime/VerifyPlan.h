#ifndef VYRE_BACKENDS_RUNTIME_VERIFYPLAN_H
#define VYRE_BACKENDS_RUNTIME_VERIFYPLAN_H

#include "backends/runtime/Plan.h"

namespace vyre::plan {

/// Checks that every register, slot, kernel, parameter and axis that the Plan
/// names exists, so that the runner need not. Fails with `Internal`.
Status verify(const Plan &plan);

/// The error for a Plan that no correct compiler makes.
Error describeMalformed(const std::string &fault);

} // namespace vyre::plan

#endif // VYRE_BACKENDS_RUNTIME_VERIFYPLAN_H
