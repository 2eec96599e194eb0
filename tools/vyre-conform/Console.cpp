#include "tools/vyre-conform/Console.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::errs;
using llvm::formatv;

static constexpr std::chrono::milliseconds progressInterval(100);

void Console::eraseProgress() {
  if (std::exchange(showsProgress, false))
    errs() << "\r\033[K";
}

void Console::operator()(const CaseResult &result, size_t done, size_t total) {
  const auto &[of, verdict] = result;
  if (verdict.outcome == CaseOutcome::Failed) {
    ++failures;
    eraseProgress();
    out << "FAILED " << of->name;
    if (std::exchange(lastMessage, verdict.message) == verdict.message)
      out << ", likewise";
    else
      for (llvm::StringRef line : llvm::split(verdict.message, '\n'))
        out << "\n  " << line;
    out << "\n";
    out.flush();
  }
  auto now = std::chrono::steady_clock::now();
  if (errs().is_displayed() && now - lastProgress >= progressInterval) {
    eraseProgress();
    errs() << formatv("{0} of {1} cases, {2} failed: {3}", done, total,
                      failures, of->subjects.front().str());
    showsProgress = true;
    lastProgress = now;
  }
}

void conform::printUncovered(llvm::raw_ostream &out,
                             llvm::ArrayRef<Subject> uncovered) {
  std::map<std::string, std::string> types;
  for (const Subject &subject : uncovered)
    types[subject.op] += " " + subject.type;
  for (const auto &[op, list] : types)
    out << "NO CASE for " << llvm::StringRef(op + list).rtrim() << "\n";
}

/// Such as "add (3), mul (1)"; a case counts for its first op.
static std::string listOps(const Report &report, CaseOutcome outcome) {
  std::map<std::string, size_t> counts;
  for (const CaseResult &result : report.results)
    if (result.verdict.outcome == outcome)
      ++counts[result.of->subjects.front().op];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[op, count] : counts)
    parts.push_back(formatv("{0} ({1})", op, count));
  return llvm::join(parts, ", ");
}

void Console::printSummary(const Report &report, const RunOptions &options) {
  eraseProgress();
  printUncovered(out, report.uncovered);
  out << formatv("{0} on {1} ({2}), level {3}, seed {4}\n", options.backend,
                 report.device, report.driver,
                 static_cast<int>(options.suite.level), options.suite.seed);
  for (Track track : {Track::Integer, Track::Float}) {
    std::map<CaseOutcome, size_t> counts;
    uint64_t values = 0;
    for (const auto &[of, verdict] : report.results)
      if (of->track == track) {
        ++counts[verdict.outcome];
        values += verdict.checked;
      }
    if (!counts.empty())
      out << formatv("  {0} track: {1} passed, {2} failed, {3} unsupported; "
                     "{4} values checked\n",
                     getName(track), counts[CaseOutcome::Passed],
                     counts[CaseOutcome::Failed],
                     counts[CaseOutcome::Unsupported], values);
  }
  for (CaseOutcome outcome : {CaseOutcome::Unsupported, CaseOutcome::Failed})
    if (report.count(outcome) != 0)
      out << formatv("  {0}: {1}\n", getName(outcome),
                     listOps(report, outcome));
  if (report.skipped != 0)
    out << formatv("  stopped early: {0} cases were not run\n", report.skipped);
  out.flush();
}

Status conform::finishPrinting() {
  llvm::outs().flush();
  std::error_code failure = llvm::outs().error();
  llvm::outs().clear_error();
  if (!failure)
    return {};
  return Error{ErrorCode::IoError,
               "cannot write the file: " + failure.message(),
               {"<stdout>"}};
}
