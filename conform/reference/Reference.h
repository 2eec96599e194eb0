// The reference interpreter: what every backend's bytes are held to.
//
// Beside a failed `check`, a run can end in `DataRace`, `DivergentBarrier`,
// `StepLimitExceeded`, `OutOfMemory`, or `LimitExceeded` for calls nested too
// deep. Each op that goes out of bounds draws one remark.

#ifndef VYRE_CONFORM_REFERENCE_REFERENCE_H
#define VYRE_CONFORM_REFERENCE_REFERENCE_H

#include <vyre/Backend.h>

namespace vyre {

class FuncOp;

/// Adds the backend "reference", which supports every op. Calling it again does
/// nothing.
void registerReferenceBackend();

/// Runs a verified function as it stands, without applying permissions, and
/// returns its results. Uses the function's context.
Result<std::vector<Buffer>>
interpret(FuncOp function, std::span<const Buffer> arguments,
          uint64_t stepLimit = DeviceOptions().stepLimit);

} // namespace vyre

#endif // VYRE_CONFORM_REFERENCE_REFERENCE_H
