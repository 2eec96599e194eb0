#include "conform/runner/JUnit.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;

static std::string escape(llvm::StringRef text) {
  // XML cannot hold most control characters, even as references.
  std::string plain = text.str();
  std::ranges::replace_if(
      plain, [](char c) { return !llvm::isPrint(c) && c != '\n'; }, '?');
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(plain, stream);
  return escaped;
}

static std::string formatCase(llvm::StringRef group, llvm::StringRef name,
                              const CaseVerdict &verdict) {
  std::string start = formatv(R"(  <testcase classname="{0}" name="{1}")",
                              escape(group), escape(name));
  if (verdict.outcome == CaseOutcome::Passed)
    return start + "/>\n";
  llvm::StringRef message = verdict.message;
  return formatv("{0}>\n    <{1} message=\"{2}\">{3}</{1}>\n  </testcase>\n",
                 start,
                 verdict.outcome == CaseOutcome::Failed ? "failure" : "skipped",
                 escape(message.split('\n').first), escape(message));
}

std::string conform::formatJUnit(const Report &report,
                                 const std::string &backend) {
  std::string text = formatv(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"vyre-conform {0}\" tests=\"{1}\" failures=\"{2}\" "
      "skipped=\"{3}\">\n",
      escape(backend), report.results.size() + report.uncovered.size(),
      report.count(CaseOutcome::Failed) + report.uncovered.size(),
      report.count(CaseOutcome::Unsupported));
  for (const auto &[of, verdict] : report.results)
    text +=
        formatCase(backend + "." + of->subjects.front().op, of->name, verdict);
  for (const Subject &subject : report.uncovered)
    text += formatCase(
        backend + "." + subject.op, subject.str(),
        {.outcome = CaseOutcome::Failed, .message = "it has no case"});
  return text + "</testsuite>\n";
}
