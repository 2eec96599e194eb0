#include "conform/prove/Solver.h"

#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::prove;
using std::chrono::milliseconds;

static constexpr size_t batchSize = 16;
static constexpr unsigned memoryLimitInMegabytes = 4096;
static constexpr StringLiteral endMarker = "end-of-answer";

StringRef Solver::getName() const {
  return kind == SolverKind::Z3 ? "z3" : "cvc5";
}

std::vector<Solver> prove::findSolvers() {
  std::vector<Solver> solvers;
  for (SolverKind kind : {SolverKind::Z3, SolverKind::Cvc5})
    if (auto path = sys::findProgramByName(Solver{kind, ""}.getName()))
      solvers.push_back({kind, *path});
  return solvers;
}

/// A solver may overrun its limit for one query, so the process has one too.
static std::vector<std::string> getOptions(SolverKind kind, milliseconds each,
                                           size_t count) {
  size_t seconds = (count + 1) * each.count() / 1000 + 1;
  if (kind == SolverKind::Z3)
    return {"-smt2", formatv("-t:{0}", each.count()),
            formatv("-T:{0}", seconds)};
  // `--fp-exp` allows the 16-bit formats.
  return {"--lang=smt2", "--produce-models", "--fp-exp",
          formatv("--tlimit-per={0}", each.count()),
          formatv("--tlimit={0}000", seconds)};
}

/// Uses `reset` rather than `push`, which would turn off most preprocessing.
static std::string formatScript(ArrayRef<const Query *> queries) {
  std::string script;
  for (const Query *query : queries) {
    script +=
        query->usesFloats ? "(set-logic QF_BVFP)\n" : "(set-logic QF_BV)\n";
    script += query->text + "(check-sat)\n";
    for (size_t k = 0; k < query->variableCount; ++k)
      script += formatv("(get-value (v{0}))\n", k);
    script += formatv("(echo \"{0}\")\n(reset)\n", endMarker);
  }
  return script;
}

static Result<std::string> runScript(const Solver &solver,
                                     ArrayRef<std::string> options,
                                     StringRef script) {
  SmallString<128> paths[2];
  FileRemover removers[2];
  for (auto [path, remover] : zip_equal(paths, removers)) {
    if (std::error_code code =
            sys::fs::createTemporaryFile("vyre", "smt2", path))
      return vyre::Error{ErrorCode::IoError,
                         "cannot create a temporary file: " + code.message()};
    remover.setFile(path);
  }
  auto &[input, output] = paths;
  VYRE_TRY(writeFileAtomically(input.c_str(), script));

  SmallVector<StringRef> arguments{solver.path};
  append_range(arguments, options);
  arguments.push_back(input);
  std::string message;
  bool didNotStart = false;
  // The status is no guide: it is 1 after asking for the model of a proof.
  sys::ExecuteAndWait(solver.path, arguments, std::nullopt,
                      {"", output.str(), output.str()}, 0,
                      memoryLimitInMegabytes, &message, &didNotStart);
  if (didNotStart)
    return vyre::Error{ErrorCode::IoError, message};
  return readFile(output.c_str());
}

/// Only a verdict on the first line counts. After an error a solver may go on
/// with part of the query.
static Verdict parseAnswer(const Solver &solver, const Query &query,
                           StringRef answer) {
  auto [line, rest] = answer.split('\n');
  std::string name = solver.getName().str();
  if (line == "unsat")
    return {Outcome::Proved, name};
  if (line == "unknown" || line.contains("timeout"))
    return {Outcome::Unknown, name + " ran out of time"};
  if (line != "sat")
    return {Outcome::Unknown,
            name + " failed: " + (line.empty() ? "no answer" : line.str())};

  Verdict verdict{Outcome::Refuted, name};
  for (size_t k = 0; k < query.variableCount; ++k) {
    rest = rest.split('#').second;
    unsigned radix = rest.starts_with("x") ? 16 : 2;
    rest = rest.substr(1);
    if (rest.consumeInteger(radix, verdict.counterexample.emplace_back()))
      return {Outcome::Unknown, name + " failed: no counterexample"};
  }
  return verdict;
}

/// If the solver dies on a query, a new process takes the ones after it.
static void askBatch(const Solver &solver, ArrayRef<const Query *> queries,
                     milliseconds timeout, MutableArrayRef<Verdict> verdicts) {
  for (size_t next = 0; next < queries.size();) {
    ArrayRef<const Query *> pending = queries.drop_front(next);
    Result<std::string> output =
        runScript(solver, getOptions(solver.kind, timeout, pending.size()),
                  formatScript(pending));
    std::string text = output ? *output : output.error().message;
    StringRef rest = text;
    do {
      auto [answer, later] = rest.split(endMarker);
      verdicts[next] = parseAnswer(solver, *queries[next], answer);
      rest = later.split('\n').second;
    } while (++next < queries.size() && !rest.empty());
  }
}

std::vector<Verdict> prove::ask(const Solver &solver, ArrayRef<Query> queries,
                                milliseconds timeout) {
  DenseMap<StringRef, size_t> positions;
  std::vector<const Query *> distinct;
  for (const Query &query : queries)
    if (positions.try_emplace(query.text, distinct.size()).second)
      distinct.push_back(&query);

  std::vector<Verdict> answers(distinct.size());
  size_t size = std::clamp<size_t>(
      distinct.size() / parallel::strategy.compute_thread_count(), 1,
      batchSize);
  parallelFor(0, divideCeil(distinct.size(), size), [&](size_t batch) {
    askBatch(solver,
             ArrayRef(distinct).drop_front(batch * size).take_front(size),
             timeout, MutableArrayRef(answers).drop_front(batch * size));
  });

  std::vector<Verdict> verdicts;
  for (const Query &query : queries)
    verdicts.push_back(answers[positions[query.text]]);
  return verdicts;
}
