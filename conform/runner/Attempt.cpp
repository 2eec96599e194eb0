#include "conform/runner/Attempt.h"

#include "conform/cases/Compare.h"
#include "conform/runner/CallerMode.h"
#include "conform/runner/Claims.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;

using Buffers = std::vector<Buffer>;

namespace {
class Attempter {
public:
  Attempter(const Batch &batch, Selection selection, const Backend &backend,
            const Backend &reference)
      : batch(batch), selection(selection), backend(backend),
        reference(reference) {}

  Attempt attempt(uint64_t seed) &&;

private:
  void judgeProgram(const Trial &trial, const Program &program);
  /// Returns false if the remaining runs must wait for a smaller selection.
  bool perform(const Run &run, size_t number, const Executable &executable);
  Result<Buffers> runReference(const Run &run);
  void concludeFromEvidence();

  /// Lays an error to `cases` if it must be theirs, and else asks to bisect.
  bool blame(Selection cases, bool isTheirs, const std::string &context,
             const Error &error, size_t run = 0);
  void decide(Selection cases, const CaseVerdict &verdict) {
    for (size_t id : cases)
      result.verdicts.emplace(id, verdict);
  }
  void fail(Selection cases, std::string message, size_t run = 0) {
    decide(cases, {.outcome = CaseOutcome::Failed,
                   .message = std::move(message),
                   .run = run});
  }

  const Batch &batch;
  Selection selection;
  const Backend &backend;
  const Backend &reference;
  std::unique_ptr<Executable> oracle;
  std::map<size_t, Evidence> evidence;
  std::map<size_t, size_t> firstWrongRun;
  Attempt result;
};
} // namespace

static Error makeMismatch(std::string message) {
  return {ErrorCode::ResultMismatch, std::move(message)};
}

/// `work`, or an error if it changes the floating-point mode.
template <typename Work>
static auto watchFloatMode(bool isOdd, const Work &work) -> decltype(work()) {
  std::optional<decltype(work())> result;
  if (!keepsFloatMode(isOdd, [&] { result.emplace(work()); }))
    return makeMismatch("the caller's floating-point mode was left changed");
  return std::move(*result);
}

static Result<Buffers> observe(const Executable &executable, const Run &run,
                               bool hasOddMode) {
  VYRE_LET(arguments, run.makeArguments());
  Buffers outputs = arguments.getBuffers();
  Result<Buffers> results =
      watchFloatMode(hasOddMode, [&] { return executable.run(outputs); });
  if (std::optional<size_t> argument = arguments.findBrokenGuard())
    return makeMismatch("memory outside argument " + std::to_string(*argument) +
                        " was written");
  VYRE_TRY(results);
  llvm::append_range(outputs, *results);
  return outputs;
}

static Status compareShapes(Outputs actual, Outputs expected) {
  if (actual.size() != expected.size())
    return makeMismatch(llvm::formatv("expected {0} outputs, got {1}",
                                      expected.size(), actual.size()));
  for (auto [position, got, wanted] : llvm::enumerate(actual, expected))
    if (!haveOneShape(got, wanted))
      return makeMismatch(llvm::formatv("output {0}: expected {1}, got {2}",
                                        position, describeShape(wanted),
                                        describeShape(got)));
  return {};
}

static bool failsAt(const Result<Buffers> &result, uint32_t checkCode) {
  return !result && result.error().code == ErrorCode::CheckFailed &&
         result.error().checkCode == checkCode;
}

static std::string describeEnd(const Result<Buffers> &result) {
  if (result)
    return "success";
  const Error &error = result.error();
  return error.code == ErrorCode::CheckFailed
             ? llvm::formatv("code {0} ({1})", error.checkCode, error.str())
             : error.str();
}

static Status compareFailedChecks(const Result<Buffers> &actual,
                                  const Error &expected) {
  // Code 0 is a mismatch of sizes, whose wording the spec leaves open.
  if (failsAt(actual, expected.checkCode) &&
      actual.error().location == expected.location &&
      (expected.checkCode == 0 || actual.error().message == expected.message))
    return {};
  if (!actual && actual.error().code != ErrorCode::CheckFailed)
    return actual.error();
  return makeMismatch("expected " + describeEnd(expected) + ",\ngot " +
                      describeEnd(actual));
}

bool Attempter::blame(Selection cases, bool isTheirs,
                      const std::string &context, const Error &error,
                      size_t run) {
  result.hasFault |= error.code == ErrorCode::DeviceFault;
  std::string message = context + ": ";
  if (error.code == ErrorCode::UnsupportedByBackend)
    message += "the backend refuses what it claims to support: ";
  message +=
      error.code == ErrorCode::ResultMismatch ? error.message : error.str();
  if (!isTheirs && cases.size() > 1) {
    result.suspicion = message;
    result.suspectRun = run;
    return false;
  }
  for (size_t id : cases)
    if (batch.getCases()[id].mayExceedLimit && namesLimit(error))
      decide(id,
             {.outcome = CaseOutcome::Unsupported, .message = error.message});
  fail(cases, message, run);
  return !result.hasFault;
}

Result<Buffers> Attempter::runReference(const Run &run) {
  if (!run.usesReference)
    return Buffers();
  return observe(*oracle, run, /*hasOddMode=*/false);
}

bool Attempter::perform(const Run &run, size_t number,
                        const Executable &executable) {
  auto blameRun = [&](const std::string &context, const Error &error) {
    return blame(run.cases, false, context, error, number);
  };
  Result<Buffers> expected = runReference(run);
  std::optional<uint32_t> checkCode = run.checkCode;
  if (run.mayFailCheck && !expected)
    checkCode = expected.error().checkCode;
  if (checkCode ? !failsAt(expected, *checkCode) : !expected)
    return blameRun("the case and the REFERENCE disagree",
                    makeMismatch("it ends with " + describeEnd(expected)));

  Result<Buffers> actual = observe(executable, run, run.hasOddFloatMode);
  if (checkCode) {
    if (Status same = compareFailedChecks(actual, expected.error()); !same)
      return blameRun("a check must fail", same.error());
    for (size_t id : run.cases) {
      ++evidence[id].checked;
      evidence[id].addToHash(std::as_bytes(std::span(&*checkCode, 1)));
    }
    return true;
  }
  if (!actual)
    return blameRun("the run failed", actual.error());
  if (run.usesReference)
    if (Status same = compareShapes(*actual, *expected); !same)
      return blameRun("wrong shape", same.error());

  run.judge(*actual, *expected, evidence);
  for (size_t id : run.cases)
    if (evidence[id].wrong != 0)
      firstWrongRun.emplace(id, number);
  return true;
}

void Attempter::concludeFromEvidence() {
  for (size_t id : selection) {
    const Evidence &found = evidence[id];
    CaseVerdict verdict{CaseOutcome::Passed, found.checked, found.hash};
    if (found.wrong != 0) {
      verdict.outcome = CaseOutcome::Failed;
      verdict.message =
          llvm::formatv("{0} of {1} values are wrong\n{2}", found.wrong,
                        found.checked, llvm::join(found.examples, "\n"));
      verdict.run = firstWrongRun[id];
    }
    decide(id, verdict);
  }
}

void Attempter::judgeProgram(const Trial &trial, const Program &program) {
  bool isShared = batch.hasOneProgram();
  if (std::vector<OpQuery> disclaimed = listDisclaimed(program, backend);
      !disclaimed.empty()) {
    if (isShared || selection.size() == 1)
      decide(selection, judgeDisclaimer(disclaimed, program, backend));
    return;
  }

  auto interpreted = reference.compile(program, {});
  if (!interpreted) {
    blame(selection, isShared, "the REFERENCE does not compile the program",
          interpreted.error());
    return;
  }
  oracle = std::move(*interpreted);

  bool hasOddMode = llvm::all_of(
      trial.runs, [](const Run &run) { return run.hasOddFloatMode; });
  auto compiled =
      watchFloatMode(hasOddMode, [&] { return backend.compile(program, {}); });
  if (!compiled) {
    blame(selection, isShared, "compiling failed", compiled.error());
    return;
  }
  for (auto [number, run] : llvm::enumerate(trial.runs)) {
    bool isDecided = llvm::all_of(
        run.cases, [&](size_t id) { return result.verdicts.contains(id); });
    if (!isDecided && !perform(run, number, **compiled))
      return;
  }
  concludeFromEvidence();
}

Attempt Attempter::attempt(uint64_t seed) && {
  Result<Trial> trial = batch.build(selection, seed);
  if (!trial) {
    fail(selection, "the case cannot be built: " + trial.error().str());
    return std::move(result);
  }
  Result<Program> program = Program::parse(trial->program, "program.mlir");
  if (program && !trial->permissions.empty())
    program = program->allow(trial->permissions);

  if (trial->rejection) {
    if (program || program.error().code != *trial->rejection)
      fail(selection,
           llvm::formatv("expected the verifier to give {0}, got {1}",
                         getName(*trial->rejection),
                         program ? "success" : program.error().str()));
    decide(selection, {.checked = 1});
  } else if (program) {
    judgeProgram(*trial, *program);
  } else {
    blame(selection, batch.hasOneProgram(), "the case's program is invalid",
          program.error());
  }
  return std::move(result);
}

Attempt conform::attemptCases(const Batch &batch, Selection selection,
                              uint64_t seed, const Backend &backend,
                              const Backend &reference) {
  return Attempter(batch, selection, backend, reference).attempt(seed);
}
