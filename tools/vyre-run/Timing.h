#ifndef VYRE_TOOLS_RUN_TIMING_H
#define VYRE_TOOLS_RUN_TIMING_H

#include <vyre/Executable.h>

#include <chrono>

namespace vyre::run {

class Stopwatch {
public:
  double getMilliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start)
        .count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// The median time of `count` runs, at least one, after three to warm up.
Result<double> measureMedian(Invocation &invocation, unsigned count);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_TIMING_H
