#include "tools/vyre-bench/Measure.h"

#include "backends/runtime/Runtime.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "tools/timing/Timing.h"
#include "tools/vyre-bench/Cuda.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace vyre;
using namespace vyre::bench;

Result<const Workload *> Samples::get(const Sizes &sizes) {
  auto found = workloads.find(sizes);
  if (found == workloads.end()) {
    VYRE_LET(work, example.createWorkload(sizes));
    work.generate();
    found = workloads.emplace(sizes, std::move(work)).first;
  }
  return &found->second;
}

static Result<Program> parseExample(const Example &example) {
  return Program::parse(example.getSource(),
                        std::string(example.name) + ".mlir");
}

static Result<std::unique_ptr<Executable>>
compileProgram(const Program &program, Contestant contestant) {
  std::vector<Permission> permissions;
  if (contestant.mode != Mode::Strict)
    permissions = {Permission::Reassociate, Permission::Contract};
  if (contestant.mode == Mode::Flush)
    permissions.push_back(Permission::Flush);
  VYRE_LET(allowed, program.allow(permissions));
  return contestant.backend->compile(allowed, {});
}

Measurer::Compiled &Measurer::compile(const Example &example,
                                      Contestant contestant) {
  std::tuple key{&example, contestant.backend, contestant.mode};
  auto found = cache.find(key);
  if (found != cache.end())
    return found->second;
  Stopwatch stopwatch;
  Result<Program> program = substitute ? *substitute : parseExample(example);
  Compiled compiled{program ? compileProgram(*program, contestant)
                            : program.error(),
                    std::nullopt};
  if (compiled.executable)
    compiled.milliseconds = stopwatch.getMilliseconds();
  return cache.emplace(key, std::move(compiled)).first->second;
}

void Measurer::compileAhead(const Example &example, Contestant contestant) {
  compile(example, contestant).milliseconds.reset();
}

namespace {
/// An invocation that has run once, and gave the right answer.
struct Checked {
  std::unique_ptr<Invocation> invocation;
  double error;
};
} // namespace

static Result<Checked> runAndCheck(const Executable &executable,
                                   const Workload &work, double tolerance) {
  work.resetOutputs();
  std::vector<Buffer> arguments = work.getArguments();
  VYRE_LET(invocation, executable.bind(arguments));
  VYRE_TRY(invocation->run());
  VYRE_LET(results, invocation->collect());
  VYRE_TRY(work.setResults(results));
  VYRE_LET(error, work.check(tolerance));
  return Checked{std::move(invocation), error};
}

Status Measurer::checkRagged(const Example &example, Contestant contestant,
                             Samples &samples) {
  const Executable &executable = **compile(example, contestant).executable;
  VYRE_LET(work, samples.get(example.ragged));
  VYRE_TRY(runAndCheck(executable, *work, example.tolerance));
  // Tensor cores have no one right answer.
  if (example.unit == Unit::Tensor)
    return {};

  work->resetOutputs();
  std::vector<Buffer> arguments = work->getArguments();
  // The data has no subnormals, so flushing them must change nothing.
  Mode mode = contestant.mode == Mode::Strict ? Mode::Strict : Mode::Permitted;
  std::pair key{&example, mode};
  if (!answers.contains(key)) {
    const auto &interpreted = compile(example, {&reference, mode}).executable;
    VYRE_TRY(interpreted);
    answers.emplace(key, conform::runOnCopies(**interpreted, arguments));
  }
  return conform::compareOutcomes(
      conform::runOnCopies(executable, arguments), answers.at(key),
      "backend '" + contestant.backend->getName() + "'");
}

Result<double> Measurer::time(const std::function<Status()> &run) const {
  for (Stopwatch settling;
       settling.getMilliseconds() < protocol.settleMilliseconds;)
    VYRE_TRY(run());
  return measureMedian(run, protocol.runs);
}

/// The greatest sizes, up to the line's, whose run should stay within `limit`.
/// Nothing can stop a kernel, and one that runs serially on a GPU may take
/// hours, so this climbs from a size that is safe.
static Result<Sizes> findAffordableSizes(const Executable &executable,
                                         const Line &line, double limit,
                                         Samples &samples) {
  constexpr double step = 16, safeScale = 1e-4, tolerableMilliseconds = 100;
  auto rungs = static_cast<int>(
      std::ceil(std::log(line.scale / safeScale) / std::log(step)));
  for (int rung = rungs; rung > 0; --rung) {
    double scale = line.scale / std::pow(step, rung);
    VYRE_LET(work, samples.get(line.row.getSizes(scale)));
    work->resetOutputs();
    std::vector<Buffer> arguments = work->getArguments();
    VYRE_LET(invocation, executable.bind(arguments));
    // The first run allocates, and another may be unlucky.
    double best = INFINITY;
    for (int attempt = 0; attempt < 3 && best * step > limit; ++attempt) {
      Stopwatch stopwatch;
      VYRE_TRY(invocation->run());
      best = std::min(best, stopwatch.getMilliseconds());
    }
    if (rung == rungs && best > std::max(limit, tolerableMilliseconds))
      return Error{ErrorCode::StepLimitExceeded,
                   "even the smallest size takes longer than --limit"};
    if (best * step > limit)
      return work->sizes;
  }
  return line.sizes;
}

/// The memory in use where a backend keeps its buffers, less the shared memory
/// of the workloads.
static std::optional<double> getMemoryInUse(const Backend &backend) {
  if (backend.getName() == "nvvm")
    if (Result<double> bytes = getCudaMemoryInUse())
      return *bytes;
  if (backend.getName() == "cpu")
    if (Result<std::string> status = readFile("/proc/self/status"))
      if (size_t at = status->find("RssAnon:"); at != std::string::npos)
        return 1024 *
               std::strtod(&(*status)[status->find(':', at) + 1], nullptr);
  return std::nullopt;
}

/// Holds an entry to the bytes of the earlier ones that must have the same.
static Status compareHashes(const Entry &entry, const Line &line) {
  for (const Entry &other : line.entries)
    if (other.outcome == Outcome::Timed && other.hash != entry.hash &&
        (other.mode == Mode::Strict) == (entry.mode == Mode::Strict))
      return Error{ErrorCode::ResultMismatch,
                   "the bytes differ from those of backend '" + other.name +
                       "'"};
  return {};
}

Status Measurer::measureInto(Entry &entry, const Line &line,
                             Contestant contestant, Samples &samples) {
  const Example &example = *line.row.example;
  Compiled &compiled = compile(example, contestant);
  VYRE_TRY(compiled.executable);
  const Executable &executable = **compiled.executable;
  if (!compiled.verdict)
    compiled.verdict = checkRagged(example, contestant, samples);
  VYRE_TRY(*compiled.verdict);

  // A program with no permissions is only there for comparison.
  double limit = limitMilliseconds * std::max(1.0, line.scale) /
                 (contestant.mode == Mode::Strict ? 4 : 1);
  VYRE_LET(sizes, findAffordableSizes(executable, line, limit, samples));
  VYRE_LET(work, samples.get(sizes));
  bool isFullSize = sizes == line.sizes;

  std::optional<double> before = getMemoryInUse(*contestant.backend);
  VYRE_LET(checked, runAndCheck(executable, *work, line.tolerance));
  std::optional<double> after = getMemoryInUse(*contestant.backend);
  if (compiled.milliseconds)
    entry.compileMilliseconds =
        *compiled.milliseconds +
        getDriverCompileMilliseconds(*checked.invocation);
  entry.error = checked.error;
  entry.dispatches = checked.invocation->getDispatchCount();
  if (isFullSize && before && after)
    entry.memoryBytes = entry.name == "cpu" ? std::max(0.0, *after - *before) +
                                                  work->getArgumentBytes()
                                            : *after - *before;
  if (isFullSize && example.unit != Unit::Tensor) {
    entry.hash = work->hashOutputs();
    VYRE_TRY(compareHashes(entry, line));
  }

  VYRE_LET(milliseconds, time([&] { return checked.invocation->run(); }));
  double factor = line.cost.getWork() / work->cost.getWork();
  entry.milliseconds = milliseconds * factor;
  entry.outcome = isFullSize ? Outcome::Timed : Outcome::Estimated;
  if (!isFullSize)
    entry.message =
        llvm::formatv("checked and timed on about 1/{0} of the work",
                      std::llround(std::exp2(std::round(std::log2(factor)))));
  return {};
}

void Measurer::measure(Line &line, Contestant contestant, Samples &samples) {
  Entry entry{contestant.backend->getName(), contestant.mode};
  if (Status status = measureInto(entry, line, contestant, samples); !status)
    entry.fail(status.error());
  line.entries.push_back(std::move(entry));
}

DispatchCost Measurer::measureDispatch(const Backend &backend) const {
  // One run is too short for the clock.
  auto timeBatches = [&](const auto &run) -> Result<double> {
    constexpr int batch = 100;
    VYRE_LET(milliseconds, time([&]() -> Status {
               for (int i = 0; i < batch; ++i)
                 VYRE_TRY(run());
               return {};
             }));
    return milliseconds / batch;
  };

  DispatchCost cost{backend.getName(), {backend.getName()}};
  Status status = [&]() -> Status {
    const Example &example = getDispatchExample();
    Samples samples(example);
    VYRE_LET(work, samples.get({64}));
    VYRE_LET(program, parseExample(example));
    VYRE_LET(executable, compileProgram(program, {&backend, Mode::Permitted}));
    VYRE_LET(checked, runAndCheck(*executable, *work, example.tolerance));
    VYRE_LET(bound, timeBatches([&] { return checked.invocation->run(); }));
    cost.bound.outcome = Outcome::Timed;
    cost.bound.milliseconds = bound;

    if (cost.backend == "cpu") {
      std::vector<Buffer> arguments = work->getArguments();
      VYRE_LET(unbound,
               timeBatches([&] { return executable->run(arguments); }));
      cost.unboundMilliseconds = unbound;
    } else if (cost.backend == "nvvm") {
      VYRE_LET(launch, prepareRawLaunch());
      VYRE_LET(raw, timeBatches(launch));
      cost.rawMilliseconds = raw;
    }
    return {};
  }();
  if (!status)
    cost.bound.fail(status.error());
  return cost;
}
