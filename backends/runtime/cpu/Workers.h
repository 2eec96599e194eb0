#ifndef VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H
#define VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H

#include "backends/runtime/Plan.h"

#include <mutex>

struct pthreadpool;

namespace vyre::cpu {

/// Runs native kernels on the calling thread and a persistent pool, with the
/// stack and the floating-point mode that `NativeKernel` promises them.
/// Thread-safe: launches that need the pool take turns.
class Workers {
public:
  /// `threads` counts the caller. The others start when first needed.
  explicit Workers(unsigned threads) : threads(threads) {}
  ~Workers();
  Workers(const Workers &) = delete;
  Workers &operator=(const Workers &) = delete;

  /// Runs the workgroups [0, groups), at least `grain` to a call, and waits.
  Status run(plan::NativeKernel *kernel, const uint64_t *arguments,
             int64_t groups, int64_t grain);

private:
  pthreadpool *getPool();

  unsigned threads;
  std::once_flag started;
  pthreadpool *pool = nullptr;
};

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_RUNTIME_CPU_WORKERS_H
