#include "backends/runtime/cpu/Workers.h"

#include "ir/core/FloatMode.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

using namespace vyre;
using namespace vyre::cpu;

/// What a kernel may use, and a margin for the frames around it.
static constexpr size_t neededStack = (4 << 20) + (256 << 10);
static constexpr size_t workerStack = 8 << 20;
/// Enough for work stealing to even out the threads.
static constexpr int64_t maxTasksPerThread = 32;

/// Longer than the host takes between two launches of a Plan.
static constexpr std::chrono::microseconds spinTime(200);

/// Returns whether `isDone` came to hold within `spinTime`.
template <typename Test>
static bool spin(Test isDone) {
  auto end = std::chrono::steady_clock::now() + spinTime;
  while (!isDone())
    if (std::chrono::steady_clock::now() > end)
      return false;
  return true;
}

/// The default stack is just 2 MiB under `ulimit -s unlimited`.
static bool startThread(pthread_t &thread, void *(*body)(void *),
                        void *context) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, workerStack);
  int failure = pthread_create(&thread, &attributes, body, context);
  pthread_attr_destroy(&attributes);
  return failure == 0;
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

void Workers::work(size_t home) {
  DefaultFloatMode floatMode;
  for (size_t turn = 0; turn < shares.size(); ++turn) {
    Share &share = shares[(home + turn) % shares.size()];
    for (int64_t left = share.left.load(std::memory_order_relaxed); left > 0;) {
      if (!share.left.compare_exchange_weak(left, left - 1))
        continue;
      auto getStart = [&](int64_t task) {
        return task * (job.groups / job.tasks) +
               std::min(task, job.groups % job.tasks);
      };
      int64_t task = share.end - left--;
      job.kernel(job.arguments, getStart(task), getStart(task + 1));
      --unfinished;
    }
  }
}

void Workers::serve() {
  size_t home = nextHome++;
  for (uint32_t seen = launches; !isEnding; seen = launches) {
    work(home);
    if (!spin([&] { return launches != seen; }))
      launches.wait(seen);
  }
}

/// The share of a thread that the system refuses is left to the others.
void Workers::startThreads() {
  auto body = [](void *self) -> void * {
    static_cast<Workers *>(self)->serve();
    return nullptr;
  };
  for (pthread_t thread{};
       threads.size() + 1 < shares.size() && startThread(thread, body, this);)
    threads.push_back(thread);
}

Workers::~Workers() {
  isEnding = true;
  ++launches;
  launches.notify_all();
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
}

void Workers::execute(const Job &next) {
  std::unique_lock lock(inUse, std::defer_lock);
  if (next.tasks == 1 || !lock.try_lock()) {
    DefaultFloatMode floatMode;
    return next.kernel(next.arguments, 0, next.groups);
  }
  std::call_once(started, [this] { startThreads(); });
  job = next;
  unfinished = next.tasks;
  int64_t start = 0, place = 0;
  for (Share &share : shares) {
    share.end = next.tasks * ++place / std::ssize(shares);
    share.left = share.end - std::exchange(start, share.end);
  }
  ++launches;
  launches.notify_all();
  work(0);
  while (!spin([&] { return unfinished == 0; }))
    std::this_thread::yield();
}

Status Workers::run(plan::NativeKernel *kernel, const uint64_t *arguments,
                    int64_t groups, int64_t grain) {
  Job next{kernel, arguments, groups, 1};
  if (int64_t count = std::ssize(shares); count > 1 && groups / 2 >= grain) {
    next.tasks = std::min(groups / grain, count * maxTasksPerThread);
    // A last round with fewer tasks than threads would leave some idle.
    if (next.tasks > count)
      next.tasks -= next.tasks % count;
  }
  auto launch = [&] { execute(next); };
  if (hasEnoughStack()) {
    launch();
    return {};
  }

  auto body = [](void *context) -> void * {
    (*static_cast<decltype(launch) *>(context))();
    return nullptr;
  };
  pthread_t thread{};
  if (!startThread(thread, body, &launch))
    return Error{ErrorCode::OutOfMemory,
                 "the calling thread's stack is too small for a kernel, and no "
                 "other thread can be started"};
  pthread_join(thread, nullptr);
  return {};
}
