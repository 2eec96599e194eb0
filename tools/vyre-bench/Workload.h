// The data of one row at one size, and the answer that it must give.

#ifndef VYRE_TOOLS_BENCH_WORKLOAD_H
#define VYRE_TOOLS_BENCH_WORKLOAD_H

#include <vyre/Buffer.h>

#include <functional>

namespace vyre::bench {

/// The least that a run must do: each input read once and each output written
/// once, and a library function such as `exp` as one operation.
struct Cost {
  double bytes = 0;
  double operations = 0;

  /// What time should be proportional to.
  double getWork() const { return operations > 0 ? operations : bytes; }
};

enum class Role : uint8_t { Scalar, Input, Output, InOut, Result };

/// A parameter or a result of the program.
struct Operand {
  std::string name;
  Role role;
  Buffer buffer;
  /// Where another process can map the elements, unless this is a `Scalar`.
  std::string path = {};
  /// What a run must leave. NaN stands for an element that it must not write.
  std::optional<Buffer> expected = std::nullopt;
  /// What an `InOut` holds before a run.
  std::optional<Buffer> initial = std::nullopt;
};

/// Operands are added in the program's order, results last. Adding one touches
/// no memory, so a workload costs nothing until `generate` is called.
class Workload {
public:
  void addScalar(std::string name, float value);
  void addIndex(std::string name, int64_t value);

  /// Returns where `generate` must put the input, or else the expected answer.
  /// That is null if there is no room, and `getStatus` then fails.
  template <typename T = float>
  T *add(std::string name, Role role, const std::vector<int64_t> &shape,
         DataType type = DataType::F32) {
    return static_cast<T *>(addArray(std::move(name), role, shape, type));
  }
  /// Where `generate` must put the first contents of the latest `InOut`.
  float *addInitial();

  const Status &getStatus() const { return status; }
  std::span<const Operand> getOperands() const { return operands; }
  std::vector<Buffer> getArguments() const;
  double getArgumentBytes() const;

  /// Spoils the outputs, so that an earlier answer cannot pass for the next.
  void resetOutputs() const;
  /// Copies a run's results to their operands.
  Status setResults(std::span<const Buffer> results) const;
  /// The greatest error of a float output, as a share of the expected value's
  /// magnitude plus the typical one. Fails with `ResultMismatch` if that is
  /// above `tolerance`, or if an integer differs.
  Result<double> check(double tolerance) const;
  /// Equal for outputs with equal bytes.
  uint64_t hashOutputs() const;

  std::vector<int64_t> sizes;
  Cost cost;
  /// The typical magnitude of an output; 0 for each one's root mean square.
  double magnitude = 0;
  /// Makes the inputs, and works out the answer in higher precision.
  std::function<void()> generate;

private:
  void *addArray(std::string name, Role role, const std::vector<int64_t> &shape,
                 DataType type);

  std::vector<Operand> operands;
  Status status;
};

/// Random numbers by position, so that any number of threads give the same.
struct Random {
  uint64_t seed;

  uint64_t getBits(int64_t position) const {
    // SplitMix64.
    uint64_t x = (position + (seed << 48)) * 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }
  int32_t getBelow(int64_t position, uint32_t limit) const {
    return static_cast<int32_t>((getBits(position) >> 32) * limit >> 32);
  }
  float get(int64_t position, float low = -1, float high = 1) const {
    return low + (high - low) * 0x1p-24F *
                     static_cast<float>(getBelow(position, 1 << 24));
  }
  void fill(float *to, int64_t count, float low = -1, float high = 1) const;
};

/// How many parts `forEachPart` makes, whatever the machine.
inline constexpr int64_t partCount = 128;

/// Splits [0, count) into parts, some perhaps empty, and runs them on all
/// cores.
void forEachPart(
    int64_t count,
    const std::function<void(int64_t part, int64_t begin, int64_t end)> &body);

template <typename Body>
void forEach(int64_t count, const Body &body) {
  forEachPart(count, [&](int64_t, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      body(i);
  });
}

/// The sum of `term(i)` over [0, count), in the type of the terms.
template <typename Term>
auto sumEach(int64_t count, const Term &term) {
  using T = decltype(term(0));
  std::vector<T> sums(partCount);
  forEachPart(count, [&](int64_t part, int64_t begin, int64_t end) {
    T sum = 0;
    for (int64_t i = begin; i < end; ++i)
      sum += term(i);
    sums[part] = sum;
  });
  T total = 0;
  for (T sum : sums)
    total += sum;
  return total;
}

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_WORKLOAD_H
