#include "tools/timing/Timing.h"

#include "ir/core/Try.h"

#include <algorithm>

using namespace vyre;

Result<double> vyre::measureMedian(const std::function<Status()> &run,
                                   unsigned count) {
  constexpr unsigned warmUps = 3;
  for (unsigned i = 0; i < warmUps; ++i)
    VYRE_TRY(run());
  std::vector<double> times(count);
  for (double &time : times) {
    Stopwatch stopwatch;
    VYRE_TRY(run());
    time = stopwatch.getMilliseconds();
  }
  std::ranges::sort(times);
  return (times[(count - 1) / 2] + times[count / 2]) / 2;
}
