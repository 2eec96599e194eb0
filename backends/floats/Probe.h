#ifndef VYRE_BACKENDS_FLOATS_PROBE_H
#define VYRE_BACKENDS_FLOATS_PROBE_H

#include "backends/floats/Legalize.h"

#include <vyre/Buffer.h>
#include <vyre/Program.h>

namespace vyre {

/// Compiles a program with `FloatTraits::ieee()`, runs it on the device, and
/// returns its results, having made the written arguments current.
using NativeRunner = llvm::function_ref<Result<std::vector<Buffer>>(
    const Program &, std::span<const Buffer>)>;

/// Finds what a device gets right, by running one small kernel on hard cases
/// and comparing with the host. A feature is granted only if every one of its
/// cases is right. Fails if `runNatively` does, or with `NoDevice` if an op is
/// wrong that no feature stands for.
Result<FloatTraits> probeFloats(NativeRunner runNatively);

} // namespace vyre

#endif // VYRE_BACKENDS_FLOATS_PROBE_H
