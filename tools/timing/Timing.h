#ifndef VYRE_TOOLS_TIMING_TIMING_H
#define VYRE_TOOLS_TIMING_TIMING_H

#include <vyre/Error.h>

#include <chrono>
#include <functional>

namespace vyre {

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
Result<double> measureMedian(const std::function<Status()> &run,
                             unsigned count);

} // namespace vyre

#endif // VYRE_TOOLS_TIMING_TIMING_H
