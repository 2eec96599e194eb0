#ifndef VYRE_CONFORM_RUNNER_CALLERMODE_H
#define VYRE_CONFORM_RUNNER_CALLERMODE_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace vyre::conform {

/// Calls `work` in the default floating-point mode or, if `isOdd`, in one that
/// rounds upwards and flushes subnormals. Returns whether it left the mode as
/// it found it. The thread's own mode is restored either way.
bool keepsFloatMode(bool isOdd, llvm::function_ref<void()> work);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_CALLERMODE_H
