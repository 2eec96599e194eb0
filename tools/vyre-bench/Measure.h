// Checks and times vyre's entries.

#ifndef VYRE_TOOLS_BENCH_MEASURE_H
#define VYRE_TOOLS_BENCH_MEASURE_H

#include "conform/outputs/Outputs.h"
#include "tools/vyre-bench/Board.h"
#include "tools/vyre-bench/Protocol.h"

#include <vyre/Backend.h>

#include <tuple>

namespace vyre::bench {

/// The data of one line, at each size that is asked for, generated once.
class Samples {
public:
  explicit Samples(const Example &example) : example(example) {}
  Result<const Workload *> get(const Sizes &sizes);

private:
  const Example &example;
  std::map<Sizes, Workload> workloads;
};

/// A backend in a mode.
struct Contestant {
  const Backend *backend;
  Mode mode;
};

/// The backends must outlive it.
class Measurer {
public:
  /// A run that would take longer than `limitMilliseconds` is estimated from a
  /// smaller one. `substitute`, if given, stands in for each line's program.
  Measurer(const Protocol &protocol, double limitMilliseconds,
           const Backend &reference, std::optional<Program> substitute)
      : protocol(protocol), limitMilliseconds(limitMilliseconds),
        reference(reference), substitute(std::move(substitute)) {}

  /// Compiles now what `measure` would compile later. Since the machine may be
  /// busy, the entry will have no compile time.
  void compileAhead(const Example &example, Contestant contestant);

  /// Adds an entry to the line.
  void measure(Line &line, Contestant contestant, Samples &samples);

  DispatchCost measureDispatch(const Backend &backend) const;

private:
  struct Compiled {
    Result<std::unique_ptr<Executable>> executable;
    std::optional<double> milliseconds;
    /// Whether it was right at the ragged size, once that is known.
    std::optional<Status> verdict = std::nullopt;
  };

  Compiled &compile(const Example &example, Contestant contestant);
  Status checkRagged(const Example &example, Contestant contestant,
                     Samples &samples);
  Status measureInto(Entry &entry, const Line &line, Contestant contestant,
                     Samples &samples);
  Result<double> time(const std::function<Status()> &run) const;

  Protocol protocol;
  double limitMilliseconds;
  const Backend &reference;
  std::optional<Program> substitute;
  std::map<std::tuple<const Example *, const Backend *, Mode>, Compiled> cache;
  /// What the reference gives at the ragged size.
  std::map<std::pair<const Example *, Mode>, conform::Outcome> answers;
};

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_MEASURE_H
