#ifndef VYRE_CONFORM_RUNNER_WORKERPOOL_H
#define VYRE_CONFORM_RUNNER_WORKERPOOL_H

#include <vyre/Error.h>

#include <chrono>
#include <functional>
#include <list>

namespace vyre::conform {

/// Child processes that answer requests, so that a driver's crash or hang
/// costs one answer. They are forked as needed and killed with the pool.
///
/// A fork keeps one thread and no usable driver, so the process that owns a
/// pool must not have opened a device, and must have no thread holding a lock.
class WorkerPool {
public:
  /// Runs in a child, where what it captures lasts from request to request.
  /// Neither a request nor an answer holds a newline.
  using Handler = std::function<std::string(const std::string &)>;

  struct Reply {
    size_t ticket;
    /// A `DeviceFault` if the worker died or ran out of time.
    Result<std::string> answer;
  };

  WorkerPool(unsigned capacity, std::chrono::milliseconds timeout,
             Handler handler)
      : capacity(capacity), timeout(timeout), handler(std::move(handler)) {}
  ~WorkerPool();
  WorkerPool(const WorkerPool &) = delete;
  WorkerPool &operator=(const WorkerPool &) = delete;

  bool hasRoom() const { return countBusy() < capacity; }
  bool isBusy() const { return countBusy() != 0; }

  /// Needs room. Fails if no process can be started.
  Status submit(size_t ticket, const std::string &request);
  /// Needs a busy worker.
  Reply wait();
  /// Ends the workers that are not busy; later requests get new ones.
  void retireIdle();

private:
  struct Worker {
    int process;
    int socket;
    std::optional<size_t> ticket = std::nullopt;
    std::chrono::steady_clock::time_point deadline = {};
    std::string received = {};
  };
  using Workers = std::list<Worker>;

  size_t countBusy() const;
  Status spawn();
  /// Returns the process's wait status.
  int retire(Workers::iterator worker);
  std::optional<Reply> receive(Workers::iterator worker);

  unsigned capacity;
  std::chrono::milliseconds timeout;
  Handler handler;
  Workers workers;
};

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_WORKERPOOL_H
