#include "tools/vyre-conform/FuzzCommand.h"

#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::errs;
using llvm::formatv;
using llvm::outs;

static void printFault(llvm::StringRef title, uint64_t number,
                       const Fault &fault, const std::string &more = "") {
  outs() << formatv("{0} program {1}, in {2}", title, number, fault.stage);
  for (llvm::StringRef line : llvm::split(fault.message, '\n'))
    outs() << "\n  " << line;
  if (!more.empty())
    for (llvm::StringRef line : llvm::split(more, '\n'))
      outs() << "\n  " << line;
  outs() << "\n";
  outs().flush();
}

Status conform::fuzzCommand(const RunOptions &workers, FuzzOptions options) {
  uint64_t done = 0;
  const char *eraseLine = errs().is_displayed() ? "\r\033[K" : "";
  options.observer = [&](uint64_t number, const Judgement &judgement) {
    errs() << eraseLine;
    if (judgement.fault)
      printFault("FAILED", number, *judgement.fault);
    if (errs().is_displayed())
      errs() << formatv("{0} of {1} programs", ++done, options.programs);
  };
  Result<FuzzSummary> summary = fuzzInWorkers(workers, options);
  errs() << eraseLine;
  VYRE_TRY(summary);

  for (const FuzzFailure &failure : summary->failures)
    if (!failure.replay.empty())
      printFault("SHRUNK", failure.number, failure.fault, failure.replay);
  outs() << formatv("{0}, seed {1}: {2} programs, {3} failed; {4} runs agree, "
                    "{5} of them on a failed check\n",
                    workers.backend, options.seed, summary->programs,
                    summary->failures.size(), summary->runs,
                    summary->failedChecks);
  if (!summary->failures.empty())
    return Error{ErrorCode::ResultMismatch, "some random programs failed"};
  outs() << "outputs " << summary->hash << "\n";
  return {};
}
