#ifndef VYRE_CONFORM_FUZZ_SHRINK_H
#define VYRE_CONFORM_FUZZ_SHRINK_H

#include "conform/cases/random/Sample.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <chrono>

namespace vyre::conform {

/// A sample with fewer runs, ops and elements for which `stillFails` holds, as
/// it must for the one given. A candidate passes the verifier, but may race or
/// never end. None is tried once `time` is up.
Sample shrink(Sample sample,
              llvm::function_ref<bool(const Sample &)> stillFails,
              std::chrono::seconds time);

} // namespace vyre::conform

#endif // VYRE_CONFORM_FUZZ_SHRINK_H
