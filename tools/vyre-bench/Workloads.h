#ifndef VYRE_TOOLS_BENCH_WORKLOADS_H
#define VYRE_TOOLS_BENCH_WORKLOADS_H

#include <vyre/Buffer.h>

#include <functional>

namespace vyre::bench {

/// An example program on random data.
struct Workload {
  std::string name;
  std::string_view source;
  std::vector<Buffer> arguments;
  /// The fewest bytes that a run must read and write.
  size_t traffic;
  /// Whether a run left exactly the bytes that the spec requires, as worked out
  /// in plain C++; the reference would take minutes at these sizes.
  std::function<bool(std::span<const Buffer> results)> isRight;
  /// The same loop in C++, on the given number of threads.
  std::function<void(int)> runPeer;
};

/// The workloads, on arrays of `count` floats.
Result<std::vector<Workload>> createWorkloads(int64_t count);

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_WORKLOADS_H
