// Prints what a run costs beyond its kernels, on each backend that has a
// device.

#include "backends/runtime/cuda/Context.h"
#include "ir/core/Try.h"
#include "tests/backends/running/Programs.h"
#include "tools/timing/Timing.h"

#include <vyre/Backend.h>

#include <algorithm>
#include <cstdio>

using namespace vyre;

/// Prints the median, over rounds, of the time of one `call`. A round is
/// `calls` of them, and ends with an untimed `finish`.
template <typename Call, typename Finish>
static Status report(const std::string &what, int calls, Call call,
                     Finish finish) {
  std::vector<double> times;
  for (int round = 0; round < 21; ++round) {
    Stopwatch watch;
    for (int i = 0; i < calls; ++i)
      VYRE_TRY(call());
    times.push_back(watch.getMilliseconds() * 1000 / calls);
    VYRE_TRY(finish());
  }
  std::ranges::sort(times);
  std::printf("  %-52s %9.2f us\n", what.c_str(), times[times.size() / 2]);
  return {};
}

static Status measureRawLaunch() {
  using cuda::Driver;
  VYRE_LET(driver, Driver::open());
  cuda::Context own{driver};
  VYRE_TRY(driver.check(driver.devicePrimaryCtxRetain(&own.handle, 0), "open"));
  VYRE_TRY(driver.check(driver.ctxPushCurrent(own.handle), "open"));
  VYRE_TRY(own.require("create a stream", &Driver::streamCreate, &own.stream,
                       cuda::nonBlockingStream));
  cuda::ModuleHandle module = nullptr;
  cuda::FunctionHandle empty = nullptr;
  VYRE_TRY(own.require("compile", &Driver::moduleLoadDataEx, &module,
                       ".version 7.0\n.target sm_75\n.address_size 64\n"
                       ".visible .entry empty() { ret; }",
                       0U, nullptr, nullptr));
  VYRE_TRY(
      own.require("find", &Driver::moduleGetFunction, &empty, module, "empty"));
  auto launch = [&] {
    return driver.check(driver.launchKernel(empty, 1, 1, 1, 256, 1, 1, 0,
                                            own.stream, nullptr, nullptr),
                        "launch");
  };
  auto wait = [&] {
    return driver.check(driver.streamSynchronize(own.stream), "wait");
  };
  VYRE_TRY(report("cuLaunchKernel of an empty kernel", 200, launch, wait));
  return report(
      "the same and cuStreamSynchronize", 200,
      [&] { return launch() ? wait() : launch(); }, wait);
}

static Status measure(const Backend &backend) {
  VYRE_LET(program, Program::parse(test::runningPrograms, "running.mlir"));
  VYRE_LET(scale, backend.compile(program, {.entry = "scale"}));
  VYRE_LET(squares, backend.compile(program, {.entry = "squares"}));
  VYRE_LET(step, backend.compile(program, {.entry = "step"}));
  VYRE_LET(x, backend.allocate(DataType::F32, {64}));
  VYRE_LET(y, backend.allocate(DataType::F32, {64}));
  VYRE_LET(state, backend.allocate(DataType::Index, {64}));
  VYRE_LET(bound, scale->bind({2.0F, x, y}));
  auto wait = [&] { return backend.wait(); };
  auto time = [&](const std::string &what, auto call) {
    return report(what, 200, call, wait);
  };
  VYRE_TRY(time("64 elements: Invocation::run", [&] { return bound->run(); }));
  VYRE_TRY(time("64 elements: run", [&] { return scale->run({2.0F, x, y}); }));
  VYRE_TRY(time("64 elements: enqueue",
                [&] { return scale->enqueue({2.0F, x, y}); }));
  VYRE_TRY(time("64 elements: enqueue, with a result",
                [&] { return squares->enqueue({x}); }));

  constexpr int64_t layers = 100;
  int64_t position = 0;
  VYRE_TRY(report(
      "300 commands: run, the same each time", 5,
      [&] { return step->run({layers, position, state}); }, wait));
  VYRE_TRY(report(
      "300 commands: run, with a new scalar in 100", 5,
      [&] { return step->run({layers, ++position, state}); }, wait));
  VYRE_TRY(report(
      "300 commands: enqueue, with a new scalar in 100", 1,
      [&] { return step->enqueue({layers, ++position, state}); }, wait));
  return backend.getName() == "nvvm" ? measureRawLaunch() : Status();
}

int main() {
  int exitStatus = 0;
  for (const std::string &name : getBackendNames()) {
    Result<std::unique_ptr<Backend>> backend = openBackend(name);
    std::printf("%s: %s\n", name.c_str(),
                backend ? (*backend)->getDeviceName().c_str() : "ABSENT");
    if (Status status = backend ? measure(**backend) : Status(); !status) {
      std::printf("%s\n", status.error().str().c_str());
      exitStatus = getExitStatus(status.error().code);
    }
  }
  return exitStatus;
}
