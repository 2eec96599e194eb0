#ifndef VYRE_TOOLS_RUN_DEADLINE_H
#define VYRE_TOOLS_RUN_DEADLINE_H

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace vyre::run {

/// Ends the process with `TimeLimitExceeded`, unless it is lifted in time.
/// Nothing less would do: a kernel cannot be stopped, on any device.
class Deadline {
public:
  /// With no `seconds`, there is no deadline.
  explicit Deadline(std::optional<double> seconds);
  ~Deadline() { lift(); }

  /// Once this returns, the process is left to run.
  void lift();

private:
  void watch(double seconds);

  std::mutex mutex;
  std::condition_variable lifted;
  bool isLifted = false;
  std::thread watcher;
};

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_DEADLINE_H
