#include "tools/vyre-run/Timing.h"

#include "ir/core/Try.h"

using namespace vyre;

Result<double> run::measureMedian(Invocation &invocation, unsigned count) {
  constexpr unsigned warmUps = 3;
  for (unsigned i = 0; i < warmUps; ++i)
    VYRE_TRY(invocation.run());
  std::vector<double> times(count);
  for (double &time : times) {
    Stopwatch stopwatch;
    VYRE_TRY(invocation.run());
    time = stopwatch.getMilliseconds();
  }
  std::ranges::sort(times);
  return (times[(count - 1) / 2] + times[count / 2]) / 2;
}
