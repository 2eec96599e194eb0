// Each batch is first tried whole. If it fails in a way that names no case (it
// does not compile, crashes or hangs), its halves are tried, down to single
// cases. A failure that neither half repeats is laid to all of their cases.

#include "conform/runner/Runner.h"

#include "conform/runner/Keep.h"
#include "conform/runner/Protocol.h"
#include "conform/runner/WorkerPool.h"
#include "ir/core/Try.h"

#include <deque>
#include <thread>

using namespace vyre;
using namespace vyre::conform;

namespace {
/// The part that lives in a worker process, and alone opens a device.
class Worker {
public:
  Worker(const Suite &suite, const RunOptions &options)
      : suite(suite), options(options) {}
  Result<Answer> answer(const std::string &line);

private:
  Attempt attempt(const Batch &batch, Selection selection) const {
    return attemptCases(batch, selection, options.suite.seed, *backend,
                        *reference);
  }
  void keepFailure(const Batch &batch, Selection selection, size_t id,
                   CaseVerdict &verdict) const;

  const Suite &suite;
  const RunOptions &options;
  std::unique_ptr<Backend> backend, reference;
};

class Runner {
public:
  Runner(const Suite &suite, const RunOptions &options);
  Result<Report> run();

private:
  struct Suspicion {
    Request request;
    std::string message;
    size_t run;
  };

  Status openDevice(Report &report);
  void settle(const Request &request, const Result<std::string> &line);
  void record(size_t batch, size_t id, CaseVerdict verdict);
  void convict(const Suspicion &suspicion, const std::string &preface);
  bool hasSeenEnough() const {
    return options.maxFailures != 0 && failures >= options.maxFailures;
  }

  const Suite &suite;
  const RunOptions &options;
  Worker worker;
  WorkerPool pool;
  std::deque<Request> queue;
  std::vector<Suspicion> suspicions;
  std::map<std::pair<size_t, size_t>, CaseResult> results;
  size_t total = 0;
  size_t failures = 0;
};
} // namespace

/// Prefers the program of the one case, if that fails too.
void Worker::keepFailure(const Batch &batch, Selection selection, size_t id,
                         CaseVerdict &verdict) const {
  if (selection.size() > 1) {
    CaseVerdict alone = attempt(batch, id).verdicts[id];
    if (alone.outcome != CaseOutcome::Failed) {
      verdict.message += "\nit passes alone, so its whole batch is kept\n" +
                         keepRun(batch, selection, verdict.run, options);
      return;
    }
    verdict = alone;
  }
  verdict.message += "\n" + keepRun(batch, id, verdict.run, options);
}

Result<Answer> Worker::answer(const std::string &line) {
  VYRE_LET(request, decodeRequest(line));
  if (!backend) {
    VYRE_LET(oracle, openBackend("reference"));
    VYRE_LET(opened, options.open
                         ? options.open(options.device)
                         : openBackend(options.backend, options.device));
    reference = std::move(oracle);
    backend = std::move(opened);
  }
  Answer answer{backend->getDeviceName(), backend->getDriverVersion()};
  if (request.cases.empty())
    return answer;

  const Batch &batch = *suite[request.batch];
  answer.attempt = attempt(batch, request.cases);
  // Each costs a compile, and more would seldom show more.
  size_t keepsLeft = options.keep.empty() ? 0 : 8;
  for (auto &[id, verdict] : answer.attempt.verdicts)
    if (verdict.outcome == CaseOutcome::Failed && keepsLeft != 0) {
      keepFailure(batch, request.cases, id, verdict);
      --keepsLeft;
    }
  return answer;
}

unsigned conform::countJobs(const RunOptions &options) {
  return options.jobs != 0
             ? options.jobs
             : std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
}

Runner::Runner(const Suite &suite, const RunOptions &options)
    : suite(suite), options(options), worker(suite, options),
      pool(countJobs(options), options.timeout,
           [this](const std::string &line) {
             return encode(worker.answer(line));
           }) {
  for (auto [number, batch] : llvm::enumerate(suite)) {
    Request request{number};
    for (auto [id, each] : llvm::enumerate(batch->getCases()))
      if (options.suite.selects(each))
        request.cases.push_back(id);
    total += request.cases.size();
    if (!request.cases.empty())
      queue.push_back(std::move(request));
  }
}

void Runner::record(size_t batch, size_t id, CaseVerdict verdict) {
  failures += verdict.outcome == CaseOutcome::Failed;
  CaseResult &result = results[{batch, id}];
  result = {&suite[batch]->getCases()[id], std::move(verdict)};
  if (options.observer)
    options.observer(result, results.size(), total);
}

void Runner::convict(const Suspicion &suspicion, const std::string &preface) {
  const auto &[batch, cases] = suspicion.request;
  std::string message = preface + suspicion.message;
  if (!options.keep.empty())
    message += "\n" + keepRun(*suite[batch], cases, suspicion.run, options);
  for (size_t id : cases)
    record(batch, id, {.outcome = CaseOutcome::Failed, .message = message});
}

void Runner::settle(const Request &request, const Result<std::string> &line) {
  Result<Answer> answer = line ? decodeAnswer(*line) : line.error();
  Attempt attempt = answer ? std::move(answer->attempt)
                           : Attempt{.suspicion = answer.error().message};
  if (attempt.hasFault)
    pool.retireIdle();

  std::vector<size_t> rest;
  for (size_t id : request.cases)
    if (auto found = attempt.verdicts.find(id); found != attempt.verdicts.end())
      record(request.batch, id, std::move(found->second));
    else
      rest.push_back(id);

  Suspicion suspicion{request, attempt.suspicion, attempt.suspectRun};
  if (request.cases.size() == 1 && !rest.empty())
    return convict(suspicion, "");
  if (!attempt.suspicion.empty())
    suspicions.push_back(std::move(suspicion));
  Selection undecided = rest;
  for (Selection half : {undecided.drop_front(rest.size() / 2),
                         undecided.take_front(rest.size() / 2)})
    if (!half.empty())
      queue.push_front({request.batch, half.vec()});
}

Status Runner::openDevice(Report &report) {
  VYRE_TRY(pool.submit(0, encode(Request())));
  Result<std::string> line = pool.wait().answer;
  if (!line)
    return Error{ErrorCode::DeviceFault,
                 "backend '" + options.backend +
                     "' did not open: " + line.error().message};
  VYRE_LET(answer, decodeAnswer(*line));
  report.device = answer.device;
  report.driver = answer.driver;
  return {};
}

Result<Report> Runner::run() {
  Report report;
  for (const Subject &subject : findUncovered(suite))
    if (options.suite.names.empty() && options.suite.selects(subject))
      report.uncovered.push_back(subject);
  if (total == 0 && report.uncovered.empty())
    return Error{ErrorCode::InvalidArgument, "no case matches the filters"};
  VYRE_TRY(openDevice(report));

  std::vector<Request> submitted;
  while ((!queue.empty() || pool.isBusy()) && !hasSeenEnough()) {
    for (; !queue.empty() && pool.hasRoom(); queue.pop_front()) {
      VYRE_TRY(pool.submit(submitted.size(), encode(queue.front())));
      submitted.push_back(std::move(queue.front()));
    }
    WorkerPool::Reply reply = pool.wait();
    settle(submitted[reply.ticket], reply.answer);
  }

  // Halves come after their whole, so this takes the smallest groups first.
  for (const Suspicion &suspicion : llvm::reverse(suspicions)) {
    auto hasFailed = [&](size_t id) {
      return results.at({suspicion.request.batch, id}).verdict.outcome ==
             CaseOutcome::Failed;
    };
    if (!hasSeenEnough() && llvm::none_of(suspicion.request.cases, hasFailed))
      convict(suspicion, llvm::formatv("{0} cases pass in two halves, but not "
                                       "together: ",
                                       suspicion.request.cases.size()));
  }
  report.skipped = total - results.size();
  llvm::append_range(report.results, llvm::make_second_range(results));
  return report;
}

Result<Report> conform::runSuite(const Suite &suite,
                                 const RunOptions &options) {
  return Runner(suite, options).run();
}

size_t Report::count(CaseOutcome outcome) const {
  return llvm::count_if(results, [&](const CaseResult &result) {
    return result.verdict.outcome == outcome;
  });
}

std::string_view conform::getName(CaseOutcome outcome) {
  static constexpr std::string_view names[] = {"passed", "failed",
                                               "unsupported"};
  return names[static_cast<size_t>(outcome)];
}
