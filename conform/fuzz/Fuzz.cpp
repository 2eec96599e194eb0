#include "conform/fuzz/Fuzz.h"

#include "conform/fuzz/Shrink.h"
#include "conform/outputs/Outputs.h"
#include "conform/runner/Json.h"
#include "conform/runner/Keep.h"
#include "conform/runner/WorkerPool.h"
#include "dialects/transforms/Passes.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;

using JudgeFunction = llvm::function_ref<Judgement(const Sample &)>;

/// The commands that show a fault, less the arguments.
static std::vector<std::string> getReplayCommands(const Fault &fault,
                                                  const RunOptions &workers) {
  std::string passes;
  for (const NamedPass &pass : getNeutralPasses()) {
    passes += " --" + pass.argument;
    if (pass.argument == fault.stage)
      return {"vyre-run program.mlir --backend reference",
              "vyre-opt program.mlir" + passes +
                  " | vyre-run - --backend reference"};
  }
  return {"vyre-run program.mlir --check " + formatBackendOptions(workers)};
}

static Status shrinkAndKeep(FuzzFailure &failure, const FuzzOptions &options,
                            const RunOptions &workers, JudgeFunction judge) {
  VYRE_LET(original, generateSample(options.seed, failure.number));
  auto stillFails = [&](const Sample &candidate) {
    std::optional<Fault> fault = judge(candidate).fault;
    if (!fault || fault->stage != failure.fault.stage ||
        fault->code != failure.fault.code)
      return false;
    failure.fault = *fault;
    return true;
  };
  Sample sample = shrink(original, stillFails, options.shrinkTime);

  std::string folder =
      llvm::formatv("{0}/{1}-{2}-{3}", options.keep, workers.backend,
                    options.seed, failure.number);
  Status written = writeReplay(folder, sample.program, sample.runs.front(),
                               getReplayCommands(failure.fault, workers));
  failure.replay = written ? "replay: sh " + folder + "/replay.sh"
                           : "not kept in full: " + written.error().str();
  // A .npy file has no strides, and the script makes one run.
  if (sample.runs.size() > 1 ||
      !llvm::all_of(sample.runs.front(), std::mem_fn(&Buffer::isDense)))
    failure.replay += llvm::formatv(
        "\nthe script has one run, on dense arguments; for all, unshrunk: "
        "vyre-conform fuzz {0} --seed {1} --first {2} --programs 1",
        formatBackendOptions(workers), options.seed, failure.number);
  return {};
}

namespace {
/// Gathers judgements, which may come in any order.
class Tally {
public:
  explicit Tally(const FuzzOptions &options) : options(options) {}

  /// Whether to start the program at this position in the run.
  bool wants(uint64_t position) const {
    return position < options.programs &&
           (options.maxFailures == 0 ||
            summary.failures.size() < options.maxFailures);
  }

  void add(uint64_t number, const Judgement &judgement) {
    if (options.observer)
      options.observer(number, judgement);
    ++summary.programs;
    summary.runs += judgement.runs;
    summary.failedChecks += judgement.failedChecks;
    hashes[number] = judgement.hash;
    if (judgement.fault)
      summary.failures.push_back({number, *judgement.fault});
  }

  Result<FuzzSummary> finish(const RunOptions &workers, JudgeFunction judge) {
    std::string lines;
    for (const auto &[number, hash] : hashes)
      lines += hash + "\n";
    summary.hash = hashText(lines);
    std::ranges::sort(summary.failures, {}, &FuzzFailure::number);
    if (!options.keep.empty())
      for (FuzzFailure &failure : summary.failures)
        VYRE_TRY(shrinkAndKeep(failure, options, workers, judge));
    return summary;
  }

private:
  const FuzzOptions &options;
  FuzzSummary summary;
  std::map<uint64_t, std::string> hashes;
};
} // namespace

Result<FuzzSummary> conform::fuzz(const Backend &backend,
                                  const FuzzOptions &options) {
  Tally tally(options);
  auto judge = [&](const Sample &sample) {
    return judgeSample(sample, backend);
  };
  for (uint64_t i = 0; tally.wants(i); ++i) {
    VYRE_LET(sample, generateSample(options.seed, options.first + i));
    tally.add(options.first + i, judge(sample));
  }
  return tally.finish({.backend = backend.getName()}, judge);
}

//===----------------------------------------------------------------------===//
// In worker processes
//===----------------------------------------------------------------------===//

/// The stage of a worker that could not open its device or make its program.
static constexpr std::string_view setupStage = "setup";

static std::string encodeJudgement(const Judgement &judgement) {
  json::Object object{{"hash", judgement.hash},
                      {"runs", judgement.runs},
                      {"failedChecks", judgement.failedChecks}};
  if (judgement.fault) {
    object["stage"] = judgement.fault->stage;
    object["code"] = static_cast<int>(judgement.fault->code);
    object["message"] = toJsonText(judgement.fault->message);
  }
  return formatJson(std::move(object));
}

namespace vyre::conform {
static bool fromJSON(const json::Value &value, Judgement &judgement,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  Fault fault{};
  int code = 0;
  if (!object || !object.map("hash", judgement.hash) ||
      !object.map("runs", judgement.runs) ||
      !object.map("failedChecks", judgement.failedChecks) ||
      !object.mapOptional("stage", fault.stage) ||
      !object.mapOptional("code", code) ||
      !object.mapOptional("message", fault.message))
    return false;
  fault.code = static_cast<ErrorCode>(code);
  if (code != 0)
    judgement.fault = fault;
  return true;
}
} // namespace vyre::conform

static Judgement decodeJudgement(const Result<std::string> &answer) {
  Result<Judgement> judgement =
      answer ? parseJson<Judgement>(*answer) : answer.error();
  if (judgement)
    return *judgement;
  return {Fault{std::string(workerStage), judgement.error().code,
                judgement.error().str()}};
}

/// A handler that judges the sample that `getSample` gives for each request.
static WorkerPool::Handler
serve(const RunOptions &workers,
      std::function<Result<Sample>(const std::string &)> getSample) {
  return [&workers, getSample = std::move(getSample),
          backend =
              std::shared_ptr<Backend>()](const std::string &request) mutable {
    auto judge = [&]() -> Result<Judgement> {
      if (!backend) {
        VYRE_LET(opened, openBackend(workers.backend, workers.device));
        backend = std::move(opened);
      }
      VYRE_LET(sample, getSample(request));
      return judgeSample(sample, *backend);
    };
    Result<Judgement> judgement = judge();
    if (judgement)
      return encodeJudgement(*judgement);
    const Error &error = judgement.error();
    std::string message = error.message;
    for (const Note &note : error.notes)
      message += "; " + note.message;
    return encodeJudgement(
        {Fault{std::string(setupStage), error.code, message}});
  };
}

static Status judgeAll(const RunOptions &workers, const FuzzOptions &options,
                       Tally &tally) {
  WorkerPool pool(countJobs(workers), workers.timeout,
                  serve(workers, [&](const std::string &number) {
                    return generateSample(options.seed, std::stoull(number));
                  }));
  for (uint64_t next = 0; tally.wants(next) || pool.isBusy();) {
    if (tally.wants(next) && pool.hasRoom()) {
      uint64_t number = options.first + next++;
      VYRE_TRY(pool.submit(number, std::to_string(number)));
      continue;
    }
    WorkerPool::Reply reply = pool.wait();
    Judgement judgement = decodeJudgement(reply.answer);
    if (judgement.fault && judgement.fault->stage == setupStage)
      return Error{judgement.fault->code, judgement.fault->message};
    // A device that has faulted, or memory that was overrun, could fail the
    // programs that follow.
    if (judgement.fault)
      pool.retireIdle();
    tally.add(reply.ticket, judgement);
  }
  return {};
}

Result<FuzzSummary> conform::fuzzInWorkers(const RunOptions &workers,
                                           const FuzzOptions &options) {
  Tally tally(options);
  VYRE_TRY(judgeAll(workers, options, tally));
  // A new process for each candidate inherits it, and so needs no protocol.
  return tally.finish(workers, [&](const Sample &sample) {
    WorkerPool pool(
        1, workers.timeout,
        serve(workers, [&](const std::string &) { return sample; }));
    Status started = pool.submit(0, "0");
    return started ? decodeJudgement(pool.wait().answer) : Judgement();
  });
}
