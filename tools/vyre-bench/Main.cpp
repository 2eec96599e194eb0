// vyre-bench: times the examples beside their peers, in one run.

#include "ir/core/Try.h"
#include "tools/CommandLine.h"
#include "tools/timing/Timing.h"
#include "tools/vyre-bench/Peers.h"
#include "tools/vyre-bench/Workloads.h"

#include <vyre/Backend.h>

#include <cstdio>
#include <thread>

using namespace vyre;
using namespace vyre::bench;

namespace {
struct Options {
  std::vector<std::string> backends = getBackendNames();
  int64_t count = int64_t{1} << 28;
  unsigned threads = std::thread::hardware_concurrency();
  unsigned runs = 21;
};
} // namespace

static Result<double> measure(const std::function<Status()> &run,
                              const Options &options) {
  // Long enough for an idle GPU to raise its clocks, and for the threads of the
  // entry before to stop spinning.
  for (Stopwatch settling; settling.getMilliseconds() < 500;)
    VYRE_TRY(run());
  return measureMedian(run, options.runs);
}

static Result<double> measureVyre(const Backend &backend, const Workload &work,
                                  const Options &options) {
  VYRE_LET(program, Program::parse(work.source, work.name));
  VYRE_LET(executable, backend.compile(program, {}));
  // An earlier backend's right answer must not pass for this one's.
  for (size_t i = 0; i < work.arguments.size(); ++i)
    if (executable->getSignature().parameters[i].access == BufferAccess::Write)
      std::ranges::fill(work.arguments[i].getBytes(), std::byte{0xFF});

  VYRE_LET(invocation, executable->bind(work.arguments));
  VYRE_TRY(invocation->run());
  VYRE_LET(results, invocation->collect());
  if (!work.isRight(results))
    return Error{ErrorCode::ResultMismatch, work.name +
                                                " is wrong on backend '" +
                                                backend.getName() + "'"};
  return measure([&] { return invocation->run(); }, options);
}

static Result<std::function<Status()>> preparePeer(const Backend &backend,
                                                   const Workload &work,
                                                   const Options &options) {
  if (backend.getName() != "cpu")
    return prepareDeviceCopy(backend.getDeviceName(), work.traffic,
                             work.arguments.back());
  return [&] {
    work.runPeer(static_cast<int>(options.threads));
    return Status();
  };
}

static Status printRow(const Backend &backend, const Workload &work,
                       const Options &options) {
  // First, so that both entries run beside the peer's CUDA context.
  Result<std::function<Status()>> runPeer = preparePeer(backend, work, options);
  Result<double> own = measureVyre(backend, work, options);
  if (!own && own.error().code != ErrorCode::UnsupportedByBackend)
    return own.error();
  std::printf("| %s | %s | %s | ", work.name.c_str(), backend.getName().c_str(),
              backend.getDeviceName().c_str());
  if (!own) {
    std::printf("refused: %s | | | | |\n", own.error().message.c_str());
    return {};
  }
  std::printf("%.3f | %.0f | %s | ", *own,
              static_cast<double>(work.traffic) / *own / 1e6,
              backend.getName() == "cpu" ? "C++ with OpenMP" : "device copy");
  if (Result<double> peer =
          runPeer ? measure(*runPeer, options) : runPeer.error())
    std::printf("%.3f | %.2f |\n", *peer, *peer / *own);
  else
    std::printf("ABSENT | |\n");
  return {};
}

static Status run(const Options &options) {
#ifndef NDEBUG
  return Error{ErrorCode::InvalidArgument, "only a release build is timed"};
#endif
  VYRE_LET(workloads, createWorkloads(options.count));
  std::printf(
      "%s floats, %u CPU threads, the median of %u runs after warming up\n\n"
      "| Work | Backend | Device | ms | GB/s | Peer | Peer's ms | Speed |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n",
      std::to_string(options.count).c_str(), options.threads, options.runs);
  for (const std::string &name : options.backends) {
    Result<std::unique_ptr<Backend>> backend =
        openBackend(name, {.threads = options.threads});
    if (backend)
      for (const Workload &work : workloads)
        VYRE_TRY(printRow(**backend, work, options));
    else if (backend.error().code == ErrorCode::NoDevice)
      std::printf("| | %s | ABSENT | | | | | |\n", name.c_str());
    else
      return backend.error();
  }
  return {};
}

int main(int argc, char **argv) {
  CLI::App app(
      "Times the examples beside their peers. Speed is the peer's time "
      "over vyre's.",
      "vyre-bench");
  Options options;
  app.add_option("--backend", options.backends, "Backends to time, as a,b")
      ->delimiter(',')
      ->check(CLI::IsMember(getBackendNames()));
  app.add_option("--count", options.count, "Floats in each array")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--threads", options.threads,
                 "CPU threads, for vyre and its peer")
      ->check(CLI::PositiveNumber);
  app.add_option("--runs", options.runs, "Timed runs of each entry")
      ->check(CLI::Range(10, 100000))
      ->capture_default_str();
  return runTool(app, argc, argv, [&] { return run(options); });
}
