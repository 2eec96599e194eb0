#ifndef VYRE_BACKENDS_PLACEMENT_TRACE_H
#define VYRE_BACKENDS_PLACEMENT_TRACE_H

#include "backends/placement/PlacedPlan.h"

#include <chrono>
#include <mutex>

namespace vyre::placement {

using Clock = std::chrono::steady_clock;

inline double getMicroseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

/// What the taps of one Plan have recorded. Thread-safe.
class Trace {
public:
  struct Event {
    const Tap *tap;
    Clock::time_point start;
    Clock::time_point end;
    std::map<std::string, std::vector<int64_t>> shapes = {};
  };

  explicit Trace(const PlacedPlan &plan) : plan(plan) {}

  void record(Event event);
  /// In Chrome's trace format, with the counts as one more field.
  std::string print() const;

private:
  const PlacedPlan &plan;
  Clock::time_point origin = Clock::now();
  mutable std::mutex mutex;
  std::map<std::string, int64_t> counts;
  std::vector<Event> events;
};

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_TRACE_H
