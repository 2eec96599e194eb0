// Times a pipeline under three workloads: on each device alone, placed from a
// profile of that workload, and with each stage deciding for itself.

#include "Example.h"

#include <vyre/Placement.h>

#include <algorithm>
#include <charconv>
#include <chrono>

using namespace example;
using vyre::Buffer;

using Call = std::vector<Buffer>;

static Call makeCall(int64_t size) {
  Buffer signal = must(Buffer::allocate(vyre::DataType::F32, {size}));
  auto *samples = reinterpret_cast<float *>(signal.getBytes().data());
  for (int64_t i = 0; i < size; ++i)
    samples[i] = static_cast<float>(scramble(i, 2001)) - 1000;
  return {signal, int64_t{16}};
}

/// The median milliseconds for all the calls, which must give `expected`.
static double time(const vyre::Executable &executable,
                   const std::vector<Call> &calls,
                   const std::vector<uint64_t> &expected) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times(9);
  for (double &time : times) {
    Clock::time_point start = Clock::now();
    for (size_t i = 0; i < calls.size(); ++i)
      if (must(executable.run(calls[i]))[0].getBits() != expected[i])
        fail({vyre::ErrorCode::ResultMismatch, "the answer is not the CPU's"});
    time =
        std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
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
  std::printf("%s is %s; times are in milliseconds\n", gpu.c_str(),
              device->getDeviceName().c_str());
  std::printf("%-8s %10s %10s %10s %10s  %s\n", "workload", "cpu", gpu.c_str(),
              "placed", "by stage", "the placed plan");

  // Deciding at run time needs to know both sides of each stage's crossover.
  auto everySize = must(vyre::Placer::create(program, {}, {"cpu", gpu}));
  must(everySize->measure(small));
  must(everySize->measure(large));
  auto byStage = must(everySize->place({.stageByStage = true}));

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

    std::vector<uint64_t> expected;
    expected.reserve(calls.size());
    for (const Call &call : calls)
      expected.push_back(must(cpuAlone->run(call))[0].getBits());
    std::printf("%-8s", name);
    for (const vyre::Executable *executable :
         std::initializer_list<const vyre::Executable *>{
             cpuAlone.get(), gpuAlone.get(), placed.get(), byStage.get()})
      std::printf(" %10.3f", time(*executable, calls, expected));

    std::string plan = placed->explain();
    bool branches = plan.find("\n  if ") < plan.find("decision: ");
    std::printf("  %s", branches ? "one size test:" : "no branch:");
    for (const vyre::Backend *backend : placed->getBackends())
      std::printf(" %s", backend->getName().c_str());
    std::printf("\n");
  }
}
