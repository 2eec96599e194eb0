#include "conform/runner/SupportMatrix.h"

#include "dialects/Registry.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;

static constexpr llvm::StringLiteral preamble = R"(# Support matrix

`vyre-conform matrix` writes this page from the certificates in `spec/certificates`; see
[Conformance](conformance.md). A cell is **yes** if every case of the op passed at every type,
**no** if the backend refused them all, and otherwise lists the types at which it refused some.

)";

static std::string describeCell(const Certificate &certificate,
                                llvm::StringRef op) {
  std::set<std::string> failed, refused, partial;
  size_t seen = 0;
  bool hasPassed = false;
  for (const CertificateEntry &entry : certificate.entries) {
    if (entry.subject.op != op)
      continue;
    ++seen;
    hasPassed |= entry.passed != 0;
    std::string type = entry.subject.type.empty() ? "any" : entry.subject.type;
    if (entry.getOutcome() == CaseOutcome::Failed)
      failed.insert(type);
    else if (entry.unsupported != 0)
      (entry.passed == 0 ? refused : partial).insert(type);
  }
  if (seen == 0)
    return "not run";
  if (!failed.empty())
    return "**FAILS** on " + llvm::join(failed, ", ");
  if (!hasPassed)
    return "no";
  std::string cell = "yes";
  if (!refused.empty())
    cell += "; not on " + llvm::join(refused, ", ");
  if (!partial.empty())
    cell += "; within limits on " + llvm::join(partial, ", ");
  return cell;
}

std::string
conform::formatSupportMatrix(llvm::ArrayRef<Certificate> certificates) {
  std::string text = preamble.str();
  text += "| Column | Device | Driver | Spec | Level | Outcome |\n"
          "| --- | --- | --- | --- | --- | --- |\n";
  std::string heading = "| Op | Category |";
  std::string rule = "| --- | --- |";
  for (auto [number, each] : llvm::enumerate(certificates)) {
    std::string column = formatv("{0}. `{1}`", number + 1, each.backend);
    text +=
        formatv("| {0} | {1} | {2} | {3} | {4} | {5} |\n", column, each.device,
                each.driver, each.spec, static_cast<int>(each.options.level),
                each.hasPassed() ? "passed" : "**FAILED**");
    heading += " " + column + " |";
    rule += " --- |";
  }
  text += "\n" + heading + "\n" + rule + "\n";
  for (const OpInfo &op : getRegistry()) {
    text += formatv("| `{0}` | {1} |", op.name,
                    op.category == Category::C ? "C" : "A");
    for (const Certificate &certificate : certificates)
      text += " " + describeCell(certificate, op.name) + " |";
    text += "\n";
  }
  return text;
}
