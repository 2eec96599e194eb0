#include "tools/vyre-conform/Commands.h"

#include "conform/runner/Certificate.h"
#include "conform/runner/JUnit.h"
#include "conform/runner/SupportMatrix.h"
#include "dialects/Registry.h"
#include "ir/core/Try.h"
#include "tools/Outputs.h"
#include "tools/vyre-conform/Console.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;
using llvm::outs;

static Error makeFinding(std::string message) {
  return {ErrorCode::ResultMismatch, std::move(message)};
}

static void printOps(llvm::ArrayRef<const Case *> cases,
                     const SuiteOptions &options) {
  struct Row {
    size_t cases = 0;
    llvm::SetVector<llvm::StringRef> types;
  };
  std::map<std::string, Row> rows;
  for (const Case *each : cases)
    for (const Subject &subject : each->subjects)
      if (options.selects(subject)) {
        ++rows[subject.op].cases;
        rows[subject.op].types.insert(
            llvm::StringRef(subject.type).split(' ').first);
      }
  const char *format = "{0,-24} {1,-8} {2,5}  {3}\n";
  outs() << formatv(format, "op", "category", "cases", "types");
  for (const auto &[name, row] : rows) {
    const OpInfo *op = lookupOp(name);
    const char *category = !op ? "-" : op->category == Category::C ? "C" : "A";
    outs() << formatv(format, name, category, row.cases,
                      llvm::join(row.types, " "));
  }
  outs() << formatv("{0} cases up to level {1}\n", cases.size(),
                    static_cast<int>(options.level));
}

Status conform::listCommand(const SuiteOptions &options, bool listsCases) {
  VYRE_LET(suite, buildSuite(options));
  std::vector<const Case *> cases;
  for (const auto &batch : suite)
    for (const Case &each : batch->getCases())
      if (options.selects(each))
        cases.push_back(&each);
  if (listsCases)
    for (const Case *each : cases)
      outs() << each->name << "\n";
  else
    printOps(cases, options);
  std::vector<Subject> uncovered = findUncovered(suite);
  printUncovered(outs(), uncovered);
  if (!uncovered.empty())
    return makeFinding("some ops have no case");
  return {};
}

/// Runs a suite, and prints its failures as they come and then a summary.
static Result<Report> runAloud(const Suite &suite, RunOptions options,
                               llvm::raw_ostream &out) {
  Console console(out);
  options.observer = std::ref(console);
  VYRE_LET(report, runSuite(suite, options));
  console.printSummary(report, options);
  return std::move(report);
}

/// A folder that cannot be listed is reported when the suite is built.
static std::vector<KeptFile> listInputs(const RunOptions &options) {
  std::vector<KeptFile> inputs;
  inputs.reserve(options.plugins.size());
  for (const std::string &path : options.plugins)
    inputs.push_back({path, "a plugin"});
  std::error_code ignored;
  for (std::filesystem::directory_iterator
           entry(options.suite.vectors, ignored),
       end;
       entry != end; entry.increment(ignored))
    if (entry->path().extension() == ".tsv")
      inputs.push_back({entry->path(), "a file of vectors"});
  return inputs;
}

Status conform::runCommand(const RunOptions &options, const RunFiles &files) {
  std::vector<std::string> paths{files.certificate, files.junit};
  VYRE_TRY(checkOutputs(paths, listInputs(options)));
  VYRE_LET(suite, buildSuite(options.suite));
  // Standard output is for people, unless a file was sent there.
  VYRE_LET(report, runAloud(suite, options,
                            llvm::any_of(paths, isStandardOutput) ? llvm::errs()
                                                                  : outs()));
  VYRE_TRY(finishPrinting());
  Certificate certificate = makeCertificate(report, options);
  certificate.command = files.command;
  OutputFiles outputs;
  if (!files.certificate.empty())
    VYRE_TRY(outputs.add(files.certificate, formatCertificate(certificate)));
  if (!files.junit.empty())
    VYRE_TRY(outputs.add(files.junit, formatJUnit(report, options.backend)));
  VYRE_TRY(outputs.commit());
  if (!report.hasPassed())
    return makeFinding("backend '" + options.backend + "' does not conform");
  return {};
}

Status conform::verifyCommand(const std::string &path, RunOptions options) {
  VYRE_LET(claimed, readCertificate(path));
  if (!claimed.hasPassed())
    return makeFinding(path + " records a failed run");
  std::string vectors = options.suite.vectors;
  options.suite = claimed.options;
  if (!vectors.empty())
    options.suite.vectors = vectors;
  options.backend = claimed.backend;
  options.device.threads = claimed.threads;

  VYRE_LET(suite, buildSuite(options.suite));
  VYRE_LET(report, runAloud(suite, options, outs()));
  std::vector<std::string> departures =
      listDepartures(claimed, makeCertificate(report, options));
  for (const std::string &line : departures)
    outs() << line << "\n";
  if (!departures.empty())
    return makeFinding("the replay does not bear out " + path);
  outs() << formatv("verified: the replay repeats all {0} entries of {1}\n",
                    claimed.entries.size(), path);
  return {};
}

static Result<std::vector<Certificate>>
readCertificates(llvm::ArrayRef<std::string> paths) {
  std::vector<Certificate> certificates;
  for (const std::string &path : paths) {
    VYRE_LET(certificate, readCertificate(path));
    certificates.push_back(std::move(certificate));
  }
  return certificates;
}

Status conform::compareCommand(const std::vector<std::string> &paths) {
  VYRE_LET(certificates, readCertificates(paths));
  bool areEqual = true;
  for (size_t i = 1; i < paths.size(); ++i) {
    VYRE_LET(comparison, compareCertificates(certificates[0], certificates[i]));
    for (const std::string &line : comparison.differences)
      outs() << "DIFFERS " << line << "\n";
    outs() << formatv("{0} and {1}: {2} hashes agree, {3} differ, {4} are of "
                      "cases that only one supports\n",
                      paths[0], paths[i], comparison.agreed,
                      comparison.differences.size(), comparison.incomparable);
    areEqual &= comparison.differences.empty();
  }
  if (!areEqual)
    return makeFinding("the outputs differ");
  return {};
}

Status conform::matrixCommand(const std::vector<std::string> &paths) {
  VYRE_LET(certificates, readCertificates(paths));
  outs() << formatSupportMatrix(certificates);
  return {};
}
