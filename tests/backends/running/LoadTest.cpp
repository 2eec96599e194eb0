// A long-lived process that compiles and runs a great deal, from many threads.

#include "tests/backends/running/Backends.h"

#include <array>
#include <fstream>
#include <thread>

#include <malloc.h>

using namespace vyre;
using namespace vyre::test;
using Floats = std::vector<float>;

/// A sanitizer replaces the allocator, and counts for itself.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace {
struct Footprint {
  int64_t heapBytes = 0, codeBytes = 0;
};
} // namespace

static Footprint measure() {
  struct mallinfo2 heap = mallinfo2();
  Footprint footprint{
      static_cast<int64_t>(__sanitizer_get_current_allocated_bytes
                               ? __sanitizer_get_current_allocated_bytes()
                               : heap.uordblks + heap.hblkhd)};
  std::ifstream mappings("/proc/self/maps");
  // Adjacent mappings merge, so their number can hide a leak.
  for (std::string line; std::getline(mappings, line);)
    if (line.find(" r-xp ") != std::string::npos)
      footprint.codeBytes += static_cast<int64_t>(
          std::stoull(line.substr(line.find('-') + 1), nullptr, 16) -
          std::stoull(line, nullptr, 16));
  return footprint;
}

/// The first tenth of the calls may fill pools and caches.
static void checkFlat(int calls, int64_t slackBytes,
                      const std::function<void(int)> &call) {
  for (int i = 0; i < calls / 10; ++i)
    call(i);
  Footprint before = measure();
  REQUIRE(before.heapBytes > 0);
  for (int i = calls / 10; i < calls; ++i)
    call(i);
  Footprint after = measure();
  CHECK(after.heapBytes - before.heapBytes < slackBytes);
  CHECK(after.codeBytes <= before.codeBytes);
}

/// Compiles a program, and runs it.
static Result<float> addConstant(const Backend &backend, int constant, float x,
                                 const std::string &name = "f") {
  Result<Program> program =
      Program::parse("vyre.func @" + name + "(%x: f32) -> f32 { %k = const " +
                         std::to_string(constant) +
                         ".0 : f32  %y = add %x, %k : f32  return %y : f32 }",
                     "constant.mlir");
  if (!program)
    return program.error();
  auto executable = backend.compile(*program);
  if (!executable)
    return executable.error();
  auto results = (*executable)->run({x});
  if (!results)
    return results.error();
  return (*results)[0].get<float>();
}

TEST_CASE("eight threads compile and run at once") {
  forEachBackend([](const Backend &backend) {
    constexpr int each = 4;
    std::array<std::string, 8> outcomes;
    std::vector<std::jthread> threads;
    threads.reserve(outcomes.size());
    for (int thread = 0; thread < std::ssize(outcomes); ++thread)
      threads.emplace_back([&, thread] {
        for (int constant = thread * each; constant < (thread + 1) * each;
             ++constant) {
          Result<float> sum = addConstant(backend, constant, 0.5F);
          if (!sum)
            outcomes[thread] += sum.error().str();
          else if (*sum != static_cast<float>(constant) + 0.5F)
            outcomes[thread] += "a wrong sum; ";
        }
      });
    threads.clear();
    for (const std::string &outcome : outcomes)
      CHECK(outcome == "");
  });
}

TEST_CASE("100,000 dispatches leave memory flat") {
  forEachBackend([](const Backend &backend) {
    // This has a check, temporaries and a result.
    auto sum = compile(backend, "sum");
    const Floats ones(300, 1);
    auto invocation = expectValue(sum->bind(std::array<Buffer, 1>{ones}));
    expectValue(invocation->run());
    auto dispatches = std::max<uint64_t>(invocation->getDispatchCount(), 1);
    int wrong = 0;
    checkFlat(static_cast<int>(100'000 / dispatches), 64 << 10, [&](int) {
      auto results = sum->run({ones});
      wrong += !results || *(*results)[0].get<float>() != 300;
    });
    CHECK(wrong == 0);
  });
}

TEST_CASE("1,000 compiles leave memory flat") {
  forEachBackend([](const Backend &backend) {
    auto kept = compile(backend, "sum");
    const Floats ones(3, 1);
    checkFlat(1000, 128 << 10, [&](int number) {
      // lavapipe keeps about 500 bytes of each shader that misses its own disk
      // cache. So there the program is new each time, but not its shader.
      int constant = backend.getName() == "spirv" ? 1 : number;
      std::string name = "f" + std::to_string(number);
      CHECK(expectValue(addConstant(backend, constant, 1, name)) ==
            constant + 1);
      // lavapipe frees a pipeline on its own thread, after its next run. Once a
      // second run has ended, that is done.
      for (int run = 0; run < 2; ++run)
        expectValue(kept->run({ones}));
    });
  });
}
