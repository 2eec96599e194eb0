// Measurements that go to the CUDA driver itself, and so share no overhead with
// vyre's runtime. Both are of the first device.

#ifndef VYRE_TOOLS_BENCH_CUDA_H
#define VYRE_TOOLS_BENCH_CUDA_H

#include <vyre/Error.h>

#include <functional>

namespace vyre::bench {

/// A function that launches an empty kernel on a stream of its own, and waits.
Result<std::function<Status()>> prepareRawLaunch();

/// The device's memory that is in use, by anyone.
Result<double> getCudaMemoryInUse();

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_CUDA_H
