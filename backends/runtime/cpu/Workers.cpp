#include "backends/runtime/cpu/Workers.h"

#include "ir/core/FloatMode.h"

#include <algorithm>

#include <pthread.h>
#include <pthreadpool.h>

using namespace vyre;
using namespace vyre::cpu;

/// What a kernel may use, and a margin for the frames around it.
static constexpr size_t neededStack = (4 << 20) + (256 << 10);
static constexpr size_t workerStack = 8 << 20;
/// Enough for work stealing to even out the threads.
static constexpr int64_t maxTasksPerThread = 32;

namespace {
struct Job {
  plan::NativeKernel *kernel;
  const uint64_t *arguments;
  int64_t groups;
  int64_t tasks;
  pthreadpool *pool;
};
} // namespace

static void runTask(void *context, size_t position) {
  const Job &job = *static_cast<const Job *>(context);
  auto getStart = [&](int64_t task) {
    return task * (job.groups / job.tasks) +
           std::min(task, job.groups % job.tasks);
  };
  auto task = static_cast<int64_t>(position);
  DefaultFloatMode floatMode;
  job.kernel(job.arguments, getStart(task), getStart(task + 1));
}

static void *runJob(void *context) {
  const Job &job = *static_cast<const Job *>(context);
  if (job.tasks == 1) {
    DefaultFloatMode floatMode;
    job.kernel(job.arguments, 0, job.groups);
  } else {
    pthreadpool_parallelize_1d(job.pool, runTask, context, job.tasks, 0);
  }
  return nullptr;
}

/// Whether the calling thread has the stack for a kernel.
static bool hasEnoughStack() {
  struct Bounds {
    uintptr_t lowest = 0;
    size_t size = 0;
  };
  thread_local const Bounds stack = [] {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
      return Bounds{};
    void *lowest = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return Bounds{reinterpret_cast<uintptr_t>(lowest), size};
  }();
  // On a fibre's stack, of which nothing is known, this is out of range.
  uintptr_t room =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  return room >= neededStack && room <= stack.size;
}

static Status runOnNewThread(Job &job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, workerStack);
  pthread_t thread{};
  int failure = pthread_create(&thread, &attributes, runJob, &job);
  pthread_attr_destroy(&attributes);
  if (failure != 0)
    return Error{ErrorCode::OutOfMemory,
                 "the calling thread's stack is too small for a kernel, and no "
                 "other thread can be started"};
  pthread_join(thread, nullptr);
  return {};
}

/// pthreadpool gives its threads the default stack, which is just 2 MiB under
/// `ulimit -s unlimited`. So the default is raised while they start.
static pthreadpool *createPool(unsigned threads) {
  static std::mutex defaultsMutex;
  std::scoped_lock lock(defaultsMutex);
  pthread_attr_t defaults;
  if (pthread_getattr_default_np(&defaults) != 0)
    return nullptr;
  size_t original = 0;
  pthread_attr_getstacksize(&defaults, &original);
  auto setDefaultStack = [&](size_t size) {
    pthread_attr_setstacksize(&defaults, size);
    pthread_setattr_default_np(&defaults);
  };
  if (original < workerStack)
    setDefaultStack(workerStack);
  pthreadpool *pool = pthreadpool_create(threads);
  if (original < workerStack)
    setDefaultStack(original);
  pthread_attr_destroy(&defaults);
  return pool;
}

Workers::~Workers() { pthreadpool_destroy(pool); }

pthreadpool *Workers::getPool() {
  // Given a null pool, pthreadpool runs every task on the calling thread.
  std::call_once(started, [this] { pool = createPool(threads); });
  return pool;
}

Status Workers::run(plan::NativeKernel *kernel, const uint64_t *arguments,
                    int64_t groups, int64_t grain) {
  Job job{kernel, arguments, groups, 1, nullptr};
  if (threads > 1 && groups / 2 >= grain) {
    job.tasks = std::min(groups / grain, threads * maxTasksPerThread);
    // A last round with fewer tasks than threads would leave some idle.
    if (job.tasks > threads)
      job.tasks -= job.tasks % threads;
    job.pool = getPool();
  }
  if (!hasEnoughStack())
    return runOnNewThread(job);
  runJob(&job);
  return {};
}
