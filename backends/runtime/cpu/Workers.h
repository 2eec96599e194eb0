#ifndef VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H
#define VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H

#include "backends/runtime/Plan.h"

#include <atomic>
#include <mutex>

#include <pthread.h>

namespace vyre::cpu {

/// Runs native kernels on the calling thread and a persistent pool, with the
/// stack and the floating-point mode that `NativeKernel` promises them.
/// Thread-safe: a launch that finds the pool in use runs on its caller alone.
///
/// A launch waits only for tasks that have been started, and never for a
/// thread. OpenMP and pthreadpool wait for all of theirs, which on a busy
/// machine costs every launch a time slice.
class Workers {
public:
  /// `threads` counts the caller. The others start when first needed.
  explicit Workers(unsigned threads) : shares(threads) {}
  ~Workers();
  Workers(const Workers &) = delete;
  Workers &operator=(const Workers &) = delete;

  /// Runs the workgroups [0, groups), at least `grain` to a call, and waits.
  Status run(plan::NativeKernel *kernel, const uint64_t *arguments,
             int64_t groups, int64_t grain);

private:
  struct Job {
    plan::NativeKernel *kernel;
    const uint64_t *arguments;
    int64_t groups, tasks;
  };
  /// Each thread starts on the same part of every launch, which its caches may
  /// still hold, and then helps with the others.
  struct alignas(64) Share {
    /// Whoever takes a task from here may read `end` and the job.
    std::atomic<int64_t> left = 0;
    int64_t end = 0;
  };

  void execute(const Job &next);
  void startThreads();
  void serve();
  void work(size_t home);

  std::vector<Share> shares;
  std::vector<pthread_t> threads;
  std::once_flag started;
  std::mutex inUse;
  Job job = {};
  alignas(64) std::atomic<int64_t> unfinished = 0;
  alignas(64) std::atomic<uint32_t> launches = 0;
  std::atomic<size_t> nextHome = 1;
  std::atomic<bool> isEnding = false;
};

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H
