#include "tools/vyre-run/Run.h"

#include "ir/core/File.h"
#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"
#include "tools/timing/Timing.h"
#include "tools/vyre-run/Arguments.h"
#include "tools/vyre-run/Compile.h"
#include "tools/vyre-run/Deadline.h"
#include "tools/vyre-run/Destinations.h"
#include "tools/vyre-run/Report.h"

#include <vyre/Plugin.h>

#include <iostream>

using namespace vyre;
using namespace vyre::run;
using conform::Outcome;

namespace {
/// An invocation that has been run once.
struct FirstRun {
  std::unique_ptr<Invocation> invocation;
  /// The arguments and then the results, as that run left them.
  std::vector<Buffer> values;
  std::vector<conform::Output> outputs;
};
} // namespace

static void printRemark(const Note &remark) {
  std::string place = remark.location.str();
  std::cerr << place << (place.empty() ? "" : ": ")
            << "remark: " << remark.message << '\n';
}

static Result<FirstRun> runOnce(const Executable &executable,
                                std::vector<Buffer> values, bool showsRemarks,
                                bool willRunAgain) {
  VYRE_LET(invocation, executable.bind(values));
  Status status = invocation->run();
  if (showsRemarks)
    llvm::for_each(invocation->getRemarks(), printRemark);
  VYRE_TRY(status);
  VYRE_LET(results, invocation->collect());
  size_t argumentCount = values.size();
  llvm::append_range(values, results);

  const Signature &signature = executable.getSignature();
  std::vector<conform::Output> outputs = conform::getOutputs(
      signature, std::span(values).first(argumentCount), results);
  if (willRunAgain)
    for (conform::Output &output : outputs) {
      VYRE_LET(copy, output.buffer.clone());
      values[output.position] = output.buffer = copy;
    }
  return FirstRun{std::move(invocation), std::move(values), std::move(outputs)};
}

static Outcome getOutcome(const Result<FirstRun> &run) {
  VYRE_TRY(run);
  return run->outputs;
}

static Outcome runReference(const Options &options, const Program &program,
                            std::span<const Buffer> arguments) {
  VYRE_LET(reference, compileFor("reference", program, options.compile,
                                 {.stepLimit = options.device.stepLimit}));
  VYRE_LET(copies, conform::copyBuffers(arguments));
  return getOutcome(runOnce(*reference.executable, std::move(copies),
                            /*showsRemarks=*/true, /*willRunAgain=*/false));
}

/// Standard output is for people, unless a file was sent there.
static Status print(const Destinations &destinations, const std::string &text) {
  if (!destinations.usesStandardOutput)
    return writeFileAtomically("-", text);
  std::cerr << text;
  return {};
}

/// Adds the last of the files. What follows is not held to the deadline.
static Status addReport(OutputFiles &files, const Options &options,
                        const Report &report, Deadline &deadline) {
  if (!options.report.empty())
    VYRE_TRY(files.add(options.report, formatAsJson(report)));
  deadline.lift();
  return {};
}

Status run::runCommand(const Options &options) {
  Deadline deadline(options.timeoutSeconds);
  for (const std::string &plugin : options.plugins)
    VYRE_TRY(loadPlugin(plugin));
  VYRE_LET(loaded, Program::load(options.program));
  VYRE_LET(allowed, loaded.allow(options.permissions));
  VYRE_LET(profiles, readProfiles(options));
  VYRE_LET(program, selectAsAsked(options, profiles, allowed));
  VYRE_TRY(options.tailoring.enforce(program, {&options.compile.entry, 1}));
  VYRE_LET(signature, program.getSignature(options.compile.entry));
  VYRE_LET(destinations, findDestinations(options, signature));
  VYRE_LET(arguments,
           readArguments(signature, options.arguments, options.seed));
  Result<Lifting> lifting = Lifting();
  if (options.explain || !options.report.empty() || options.requireLifted)
    lifting = explainLifting(program, options.compile.entry);
  VYRE_TRY(lifting);
  if (options.explain)
    VYRE_TRY(print(destinations, lifting->str()));
  if (options.requireLifted)
    VYRE_TRY(lifting->requireAll());
  VYRE_LET(compiled, compileAsAsked(options, profiles, program, arguments));
  if (options.explain)
    VYRE_TRY(print(destinations, compiled.executable->explain()));

  Report report{.backend = compiled.backend,
                .device = compiled.device,
                .compileMilliseconds = compiled.milliseconds,
                .lifting = *lifting};
  if (options.check || !options.report.empty()) {
    VYRE_LET(reason, program.findNondeterminism(options.compile.entry));
    report.isDeterministic = !reason;
    if (reason && options.check)
      printRemark({"the program is not deterministic, so a backend may differ "
                   "from the reference: " +
                       reason->message,
                   reason->location});
  }

  // The reference goes first, so that a program it finds invalid, which might
  // hang a device, never reaches one.
  std::optional<Outcome> expected;
  if (options.check) {
    expected = runReference(options, program, arguments);
    if (!*expected && expected->error().code != ErrorCode::CheckFailed)
      return expected->error();
  }
  Result<FirstRun> first = runOnce(*compiled.executable, arguments,
                                   !options.check, options.repeat != 0);
  Status agreement;
  if (expected) {
    agreement = conform::compareOutcomes(getOutcome(first), *expected,
                                         "backend '" + compiled.backend + "'");
    report.matchesReference = static_cast<bool>(agreement);
  }
  if (!first)
    return agreement ? first.error() : agreement.error();
  report.outputs = first->outputs;
  report.dispatches = first->invocation->getDispatchCount();
  OutputFiles files;
  if (!agreement) {
    VYRE_TRY(addReport(files, options, report, deadline));
    VYRE_TRY(files.commit());
    return agreement;
  }

  if (options.repeat != 0) {
    Result<double> median =
        measureMedian([&] { return first->invocation->run(); }, options.repeat);
    if (!median) {
      Error error = median.error();
      error.notes.push_back({"the first run succeeded; each run of --repeat "
                             "sees what the one before wrote"});
      return error;
    }
    report.medianMilliseconds = *median;
  }
  if (!options.trace.empty())
    VYRE_TRY(files.add(options.trace, compiled.placed->getTrace()));
  for (const Save &save : destinations.saves)
    VYRE_TRY(files.addNpy(save.path, first->values[save.position]));
  VYRE_TRY(addReport(files, options, report, deadline));
  // Printing can fail too, and the old files must then be left.
  VYRE_TRY(print(destinations, formatForPeople(report)));
  return files.commit();
}
