#include "tools/vyre-run/Deadline.h"

#include "tools/Main.h"

#include <cstdlib>
#include <sstream>

using namespace vyre;
using namespace vyre::run;

Deadline::Deadline(std::optional<double> seconds) {
  if (seconds)
    watcher = std::thread(&Deadline::watch, this, *seconds);
}

void Deadline::watch(double seconds) {
  std::unique_lock lock(mutex);
  if (lifted.wait_for(lock, std::chrono::duration<double>(seconds),
                      [this] { return isLifted; }))
    return;
  std::ostringstream message;
  message << "the run was stopped after " << seconds << " s";
  // A destructor would wait for the device.
  std::_Exit(reportError({ErrorCode::TimeLimitExceeded,
                          message.str(),
                          {},
                          {{"if the program does end, raise --timeout"}}}));
}

void Deadline::lift() {
  if (!watcher.joinable())
    return;
  {
    std::scoped_lock lock(mutex);
    isLifted = true;
  }
  lifted.notify_one();
  watcher.join();
}
