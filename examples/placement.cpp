// Times a pipeline under three workloads: on each device alone, placed from a
// profile of that workload, and with each stage deciding for itself.

#include "Example.h"

#include <vyre/Placement.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <sstream>

using namespace example;
using vyre::Buffer;

using Call = std::vector<Buffer>;

static constexpr size_t rounds = 21;

static Call makeCall(int64_t size) {
  Buffer signal = must(Buffer::allocate(vyre::DataType::F32, {size}));
  auto *samples = reinterpret_cast<float *>(signal.getBytes().data());
  for (int64_t i = 0; i < size; ++i)
    samples[i] = static_cast<float>(scramble(i, 2001)) - 1000;
  return {signal, int64_t{16}};
}

/// Milliseconds for all the calls.
struct Times {
  double cpu, gpu, placed, byStage;
};

/// The median time of each, which must give the first one's answers. They take
/// turns, so that a change in the machine's speed falls on all alike.
static Times time(const std::array<const vyre::Executable *, 4> &executables,
                  const std::vector<Call> &calls) {
  using Clock = std::chrono::steady_clock;
  std::vector<uint64_t> expected;
  expected.reserve(calls.size());
  for (const Call &call : calls)
    expected.push_back(must(executables[0]->run(call))[0].getBits());
  auto runAll = [&](const vyre::Executable &executable) {
    Clock::time_point start = Clock::now();
    for (size_t i = 0; i < calls.size(); ++i)
      if (must(executable.run(calls[i]))[0].getBits() != expected[i])
        fail({vyre::ErrorCode::ResultMismatch, "the answer is not the CPU's"});
    return std::chrono::duration<double, std::milli>(Clock::now() - start)
        .count();
  };

  std::array<std::array<double, rounds>, 4> times{};
  for (size_t round = 0; round < rounds; ++round)
    for (size_t i = 0; i < executables.size(); ++i) {
      // This wakes its device, and refills the caches.
      runAll(*executables[i]);
      times[i][round] = runAll(*executables[i]);
    }
  auto getMedian = [&](size_t i) {
    std::ranges::sort(times[i]);
    return times[i][rounds / 2];
  };
  return {getMedian(0), getMedian(1), getMedian(2), getMedian(3)};
}

/// The steps of a placed Plan, which are the indented lines after its first.
static std::string getSteps(const vyre::Executable &placed) {
  std::istringstream lines(placed.explain());
  std::string steps, line;
  std::getline(lines, line);
  while (std::getline(lines, line) && line.starts_with(' '))
    steps += line + '\n';
  return steps;
}

static uint64_t countKernels(const vyre::Executable &executable,
                             const Call &call) {
  auto invocation = must(executable.bind(call));
  must(invocation->run());
  return invocation->getDispatchCount();
}

static int64_t parseCount(std::string_view text) {
  int64_t count = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 1)
    fail({vyre::ErrorCode::InvalidArgument,
          "'" + std::string(text) + "' is not a positive integer"});
  return count;
}

int main(int argc, char **argv) {
  if (argc != 3 && argc != 6)
    fail({vyre::ErrorCode::InvalidArgument,
          std::string("usage: ") + argv[0] +
              " pipeline.mlir nvvm|spirv [SMALL LARGE SMALL_CALLS]"});
  vyre::Program program = must(vyre::Program::load(argv[1]));
  std::string gpu = argv[2];
  Call small = makeCall(argc == 6 ? parseCount(argv[3]) : 1 << 8);
  Call large = makeCall(argc == 6 ? parseCount(argv[4]) : 1 << 24);
  std::vector<Call> smallCalls(argc == 6 ? parseCount(argv[5]) : 1000, small);
  std::vector<Call> mixedCalls = smallCalls;
  mixedCalls.insert(mixedCalls.begin() + std::ssize(smallCalls) / 2, large);

  auto cpuAlone = must(must(vyre::openBackend("cpu"))->compile(program));
  auto device = must(vyre::openBackend(gpu));
  auto gpuAlone = must(device->compile(program));
  std::printf("%s is %s\n", gpu.c_str(), device->getDeviceName().c_str());
  std::printf("small: %zu calls on %jd elements; large: one on %jd, in %ju "
              "kernels; mixed: both\n",
              smallCalls.size(), intmax_t{small[0].getElementCount()},
              intmax_t{large[0].getElementCount()},
              uintmax_t{countKernels(*gpuAlone, large)});
  std::printf("times are in milliseconds, each the median of %zu\n", rounds);
  std::printf("%-8s %10s %10s %10s %10s %16s %16s  %s\n", "workload", "cpu",
              gpu.c_str(), "placed", "by stage", "placed/better",
              "placed/by stage", "its plan");

  // Deciding at run time needs to know both sides of each stage's crossover.
  auto everySize = must(vyre::Placer::create(program, {}, {"cpu", gpu}));
  must(everySize->measure(small));
  must(everySize->measure(large));
  auto byStage = must(everySize->place({.stageByStage = true}));

  std::string plans;
  struct Workload {
    const char *name;
    std::vector<Call> calls;
    std::vector<Call> sizes;
  };
  for (const auto &[name, calls, sizes] :
       {Workload{"small", smallCalls, {small}},
        Workload{"large", {large}, {large}},
        Workload{"mixed", mixedCalls, {small, large}}}) {
    auto placer = must(vyre::Placer::create(program, {}, {"cpu", gpu}));
    for (const Call &call : sizes)
      must(placer->measure(call));
    auto placed = must(placer->place({}));

    Times times = time(
        {cpuAlone.get(), gpuAlone.get(), placed.get(), byStage.get()}, calls);
    std::string steps = getSteps(*placed);
    plans += "\nplaced for " + std::string(name) + ":\n" + steps;
    std::printf("%-8s %10.3f %10.3f %10.3f %10.3f %16.3f %16.3f  %s", name,
                times.cpu, times.gpu, times.placed, times.byStage,
                times.placed / std::min(times.cpu, times.gpu),
                times.placed / times.byStage,
                steps.find("  if ") == std::string::npos ? "no branch:"
                                                         : "one size test:");
    for (const vyre::Backend *backend : placed->getBackends())
      std::printf(" %s", backend->getName().c_str());
    std::printf("\n");
  }
  std::printf("%s\nby stage:\n%s", plans.c_str(), getSteps(*byStage).c_str());
}
