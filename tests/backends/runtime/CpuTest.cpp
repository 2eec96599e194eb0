#include "backends/runtime/cpu/Workers.h"
#include "tests/backends/runtime/Plans.h"
#include "tests/ir/core/HostileFloatMode.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

#include <pthread.h>

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

static std::atomic<uint64_t> heapAllocations;

#ifdef VYRE_SANITIZED
// A sanitizer has an operator new of its own, which calls this.
extern "C" void __sanitizer_malloc_hook(const volatile void *, size_t) {
  ++heapAllocations;
}
#else
void *operator new(size_t size) {
  ++heapAllocations;
  if (void *memory = std::malloc(std::max<size_t>(size, 1)))
    return memory;
  throw std::bad_alloc();
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }
#endif

/// Launches `kernel` on an array of one zero per workgroup, and returns that.
static Bits launch(NativeKernel *kernel, int64_t groups, int64_t grain) {
  Target target = getCpuTarget(2);
  Plan &plan = target.plan;
  plan.kernels[0].code = kernel;
  plan.signature = {"f", {}, {{DataType::U64, true, 1}}};
  plan.steps = {{Set{0, groups}},
                {Set{1, grain}},
                {Allocate{0, DataType::U64, {0}, true, {}}},
                {Dispatch{0, 0, 1, {0}, {}}}};
  plan.results = {0};
  return getBits(expectValue(target.load()->run({}))[0]);
}

static uint64_t &getCell(const uint64_t *arguments, int64_t group) {
  return reinterpret_cast<uint64_t *>(arguments[0])[group];
}

TEST_CASE("tasks hold at least a grain, and are few") {
  auto noteSize = [](const uint64_t *arguments, int64_t first, int64_t end) {
    getCell(arguments, first) = end - first;
  };
  for (auto [groups, grain, tasks] : {std::array<int64_t, 3>{10, 10, 1},
                                      {19, 10, 1},
                                      {21, 10, 2},
                                      {100000, 1, 64}}) {
    Bits sizes = launch(noteSize, groups, grain);
    std::erase(sizes, 0);
    CHECK(std::ssize(sizes) == tasks);
    CHECK(std::ranges::min(sizes) >= grain);
  }
}

TEST_CASE("each launch sees the one before, whoever shares the pool") {
  // Each workgroup reads what another wrote, most likely on another thread.
  auto step = [](const uint64_t *arguments, int64_t first, int64_t end) {
    for (int64_t group = first; group < end; ++group)
      getCell(arguments, group) =
          getCell(arguments + 1, arguments[2] - 1 - group) + 1;
    std::this_thread::yield();
  };
  constexpr uint64_t launches = 100;
  cpu::Workers workers(5);
  auto count = [&](Bits &cells) {
    Bits next = cells;
    for (uint64_t i = 0; i < launches; ++i) {
      const uint64_t arguments[] = {reinterpret_cast<uintptr_t>(next.data()),
                                    reinterpret_cast<uintptr_t>(cells.data()),
                                    cells.size()};
      if (workers.run(step, arguments, std::ssize(cells), 1 + i % 7))
        cells.swap(next);
      // The workers stop spinning, and must be woken.
      if (i % 25 == 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  Bits mine(31);
  Bits theirs(7);
  count(mine);
  std::thread other(count, std::ref(theirs));
  count(mine);
  other.join();
  CHECK(mine == Bits(31, 2 * launches));
  CHECK(theirs == Bits(7, launches));
}

TEST_CASE("a small launch runs on the calling thread, in the caller's memory") {
  Target target = getCpuTarget(2);
  planAddBytes(target.plan);
  static std::thread::id thread;
  static uint64_t address;
  target.plan.kernels[0].code =
      +[](const uint64_t *arguments, int64_t, int64_t) {
        thread = std::this_thread::get_id();
        address = arguments[0];
      };
  Buffer data = makeBuffer(DataType::U8, {100});
  expectValue(target.load()->run({{data, makeIndex(0)}}));
  CHECK((thread == std::this_thread::get_id()));
  CHECK(address == reinterpret_cast<uintptr_t>(data.getBytes().data()));
}

TEST_CASE("kernels get IEEE defaults, whatever the caller's mode") {
  auto noteMode = [](const uint64_t *arguments, int64_t first, int64_t end) {
    std::fill_n(&getCell(arguments, first), end - first,
                hasDefaultArithmetic());
  };
  HostileFloatMode hostile;
  CHECK(launch(noteMode, 1, 1) == Bits{1});
  CHECK(launch(noteMode, 1000, 1) == Bits(1000, 1));
  CHECK_FALSE(hasDefaultArithmetic());
}

TEST_CASE("a kernel has 4 MiB of stack, however little threads get") {
  auto useStack = [](const uint64_t *arguments, int64_t first, int64_t) {
    volatile uint8_t frame[4 << 20];
    for (size_t i = sizeof frame; i > 0; i -= 1024)
      frame[i - 1] = 1;
    getCell(arguments, first) = frame[1023];
  };
  pthread_attr_t original;
  pthread_attr_t small;
  pthread_getattr_default_np(&original);
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 20);
  REQUIRE(pthread_setattr_default_np(&small) == 0);
  Bits cells;
  std::thread([&] { cells = launch(useStack, 64, 1); }).join();
  pthread_setattr_default_np(&original);
  pthread_attr_destroy(&small);
  pthread_attr_destroy(&original);
  CHECK(cells == Bits(64, 1));
}

TEST_CASE("repeated runs take nothing from the heap") {
  Target target = getCpuTarget(2);
  planNewBytes(target.plan);
  for (auto [size, runs] : {std::pair{1, 100000}, {1000, 10}}) {
    auto invocation = expectValue(target.load()->bind({{makeIndex(size)}}));
    expectValue(invocation->run());
    expectValue(invocation->run());
    uint64_t before = heapAllocations;
    bool succeeded = true;
    for (int run = 0; run < runs; ++run)
      succeeded &= static_cast<bool>(invocation->run());
    uint64_t after = heapAllocations;
    CHECK(succeeded);
    CHECK(after == before);
  }
}

TEST_CASE("nor does a run with arguments of its own") {
  Target target = getCpuTarget(2);
  planAddBytes(target.plan);
  target.plan.signature.parameters[0].shape[0].name = "n";
  target.plan.steps.push_back({Allocate{2, DataType::U8, {0}, true, {}}});
  auto executable = target.load();
  Buffer data = makeBuffer(DataType::U8, {8});
  Buffer amount = makeIndex(1);
  expectValue(executable->run({data, amount}));
  uint64_t before = heapAllocations;
  bool succeeded =
      executable->run({data, amount}) && executable->enqueue({data, amount});
  uint64_t after = heapAllocations;
  CHECK(succeeded);
  CHECK(after == before);
}

TEST_CASE("a result that was dropped lends its memory to the next") {
  Target target = getCpuTarget(1);
  planNewBytes(target.plan);
  auto executable = target.load();
  auto run = [&] { return expectValue(executable->run({int64_t{999}}))[0]; };
  std::byte *first = run().getBytes().data();
  // Memory that went back to the system would be this one's.
  Buffer bystander = makeBuffer(DataType::U8, {1024});
  Buffer kept = run();
  CHECK(kept.getBytes().data() == first);
  CHECK(run().getBytes().data() != first);
}

TEST_CASE("an absurd number of threads is refused") {
  expectError(openCpuDevice(1000000), ErrorCode::InvalidArgument, "limit");
}
