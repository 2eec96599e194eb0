// What vyre is measured against.

#ifndef VYRE_TOOLS_BENCH_PEERS_H
#define VYRE_TOOLS_BENCH_PEERS_H

#include <vyre/Buffer.h>

#include <functional>

namespace vyre::bench {

/// The examples' loops in C++, built with
/// `-O3 -march=native -ffast-math -fopenmp`.
void runReluLoop(float a, const float *x, const float *b, float *y,
                 int64_t count, int threads);
float runSumLoop(const float *x, int64_t count, int threads);

/// A copy from one block of a CUDA device's memory to another, that reads and
/// writes `traffic` bytes in all and waits for the end. The source repeats the
/// bytes of `pattern`. Fails with `NoDevice` unless the first CUDA device is
/// the one named.
Result<std::function<Status()>> prepareDeviceCopy(const std::string &deviceName,
                                                  size_t traffic,
                                                  const Buffer &pattern);

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_PEERS_H
