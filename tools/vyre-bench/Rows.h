// The rows of the board: programs, sizes, peers and targets.

#ifndef VYRE_TOOLS_BENCH_ROWS_H
#define VYRE_TOOLS_BENCH_ROWS_H

#include "tools/vyre-bench/Workload.h"

namespace vyre::bench {

using Sizes = std::vector<int64_t>;

enum class DeviceClass : uint8_t { Cpu, Gpu };

/// What a peak rate is measured for.
enum class Unit : uint8_t { F32, Tensor };

/// An example program, and how to make data for it.
struct Example {
  /// The stem of its file, by which the peers know it too.
  std::string_view name;
  /// Adds the operands, and sets the cost and the generator.
  void (*describe)(Workload &work);
  /// See `Workload::check`. It leaves room for a sum from left to right.
  double tolerance;
  /// Sizes that fit no tile, and that the reference runs in a moment.
  Sizes ragged;
  Unit unit = Unit::F32;

  std::string_view getSource() const;
  /// A workload whose data is not yet generated.
  Result<Workload> createWorkload(const Sizes &sizes) const;
};

struct Row {
  std::string name;
  const Example *example;
  Sizes sizes;
  /// How many of the first sizes grow with the scale, and the power of the
  /// scale by which each does, so that the work is in proportion to it.
  unsigned growing;
  double power;
  /// The least speed, relative to the fastest of `peers`.
  double target;
  std::vector<std::string> peers;
  /// Shown, but not part of the target.
  std::vector<std::string> otherPeers;
  /// No scale takes a size below this.
  int64_t least = 16;

  Sizes getSizes(double scale) const;
  bool isInMean() const { return example->unit != Unit::Tensor; }
};

std::vector<Row> getRows(DeviceClass deviceClass);

/// The program whose dispatch is timed.
const Example &getDispatchExample();

/// The board's other targets.
namespace targets {
inline constexpr double cpuMean = 1.2, gpuMean = 1.05;
inline constexpr double spirvExact = 0.7, spirvFlush = 0.85;
inline constexpr double compileMilliseconds = 300;
inline constexpr double dispatchMicroseconds = 2;
} // namespace targets

// In Primitives.cpp.
void describeMatmul(Workload &work);
void describeTransposedMatmul(Workload &work);
void describeTensorMatmul(Workload &work);
void describeSum(Workload &work);
void describeDot(Workload &work);
void describeScan(Workload &work);
void describeHistogram(Workload &work);
void describeMapChain(Workload &work);
void describeSoftmax(Workload &work);
void describeRmsNorm(Workload &work);
void describeLayerNorm(Workload &work);
void describeSwiglu(Workload &work);

// In Applications.cpp.
void describeQuery6(Workload &work);
void describeBlackScholes(Workload &work);
void describeCovariance(Workload &work);
void describeKmeans(Workload &work);
void describeNbody(Workload &work);
void describeStencil(Workload &work);
void describeConjugateGradient(Workload &work);

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_ROWS_H
