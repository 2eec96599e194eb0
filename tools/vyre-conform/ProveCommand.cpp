#include "tools/vyre-conform/ProveCommand.h"

#include "conform/prove/Combiners.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::prove;
using conform::ProveRequest;
using llvm::formatv;
using llvm::outs;

/// Somebody is waiting for this answer, and "unknown" is an acceptable one.
static constexpr std::chrono::seconds combinerTimeout(10);

/// Prints what is not proved, and then a summary. Returns how many those are.
static size_t report(llvm::StringRef subject, llvm::ArrayRef<Finding> findings,
                     bool listsProofs) {
  std::map<std::string, size_t> proofs;
  size_t failures = 0;
  for (const auto &[claim, outcome, detail] : findings) {
    if (outcome == Outcome::Proved) {
      ++proofs[detail];
      if (listsProofs)
        outs() << formatv("holds {0}: by {1}\n", claim, detail);
    } else {
      ++failures;
      outs() << formatv("{0} {1}: {2}\n",
                        outcome == Outcome::Refuted ? "REFUTED" : "UNKNOWN",
                        claim, detail);
    }
  }
  outs() << formatv("{0}: {1} of {2} hold", subject, findings.size() - failures,
                    findings.size());
  for (const auto &[basis, count] : proofs)
    outs() << formatv(", {0} by {1}", count, basis);
  outs() << "\n";
  outs().flush();
  return failures;
}

static Status proveTables(const ProverOptions &options, bool listsProofs) {
  if (options.solvers.empty())
    return Error{ErrorCode::ResultMismatch,
                 "nothing is proved: " + noSolver.str(),
                 {},
                 {{"install z3 and cvc5, as ./dev test does"}}};
  size_t failures = report(
      "models", checkModels(getModelledInstances(), options), listsProofs);
  failures += report("rules", proveRules(getRules(), options), listsProofs);
  failures += report("laws", proveLaws(getLaws(), options), listsProofs);
  if (failures != 0)
    return Error{ErrorCode::ResultMismatch,
                 formatv("{0} claims are not proved", failures)};
  return {};
}

static std::string formatAnswer(const Finding &finding) {
  if (finding.outcome == Outcome::Proved)
    return "yes, proved by " + finding.detail;
  return (finding.outcome == Outcome::Refuted ? "no; " : "unknown; ") +
         finding.detail;
}

static Status proveProgram(const ProveRequest &request,
                           const ProverOptions &options) {
  VYRE_LET(program, Program::load(request.program));
  VYRE_LET(reports, proveCombiners(program, options));
  if (reports.empty())
    outs() << request.program << " has no combiner\n";
  size_t failures = 0;
  for (const CombinerReport &report : reports) {
    std::string place = report.location.str();
    outs() << formatv("{0}: {1}\n", place.empty() ? request.program : place,
                      report.form);
    for (const Finding *finding : {&report.associative, &report.commutative}) {
      outs() << formatv("  {0}: {1}\n", finding->claim, formatAnswer(*finding));
      failures += finding->outcome != Outcome::Proved &&
                  llvm::is_contained(request.required, finding->claim);
    }
  }
  if (failures != 0)
    return Error{ErrorCode::ResultMismatch,
                 formatv("{0} required {1} not proved", failures,
                         failures == 1 ? "law is" : "laws are")};
  return {};
}

Status conform::proveCommand(const ProveRequest &request) {
  ProverOptions options;
  if (request.timeoutSeconds != 0)
    options.timeout = std::chrono::seconds(request.timeoutSeconds);
  else if (!request.program.empty())
    options.timeout = combinerTimeout;
  return request.program.empty() ? proveTables(options, request.listsProofs)
                                 : proveProgram(request, options);
}
