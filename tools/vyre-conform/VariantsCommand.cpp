// Variants that all agree with the default agree with each other, so each is
// compared with what the reference makes of that.

#include "tools/vyre-conform/VariantsCommand.h"

#include "conform/outputs/Outputs.h"
#include "conform/reference/NumberFormat.h"
#include "ir/Module.h"
#include "ir/core/Try.h"
#include "tools/vyre-run/Arguments.h"

#include <vyre/Variants.h>
#include <vyre/dyn/Tree.h>

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace vyre;
using namespace vyre::conform;

/// Empty, single, odd, and beyond a block of each order of accumulation.
static constexpr int64_t trialSizes[] = {0, 1, 2, 7, 33, 257, 1031, 4099};
/// A function of scalars alone has no sizes to vary, and is quick.
static constexpr int64_t scalarTrials = 256;
/// The reference is slow, and the work may be the product of all the sizes.
static constexpr double mostWork = 1 << 17;

namespace {
struct Trial {
  /// The options that repeat it.
  std::string description;
  std::vector<Buffer> arguments;
  Outcome expected = std::vector<Output>();
};
} // namespace

/// It may be a count of trips, and so stays small.
static int64_t drawInteger(DataType type, std::mt19937_64 &engine) {
  return static_cast<int64_t>(engine() % 128) - (isSigned(type) ? 32 : 0);
}

/// Values of --arg in which the free sizes count up from `least`, so that
/// mistaking one for another shows. Nothing if that is too much work.
static std::vector<std::string> spellArguments(const Signature &signature,
                                               int64_t least,
                                               std::mt19937_64 &engine) {
  std::map<std::string, int64_t> named;
  int64_t next = least;
  double work = 1;
  auto takeSize = [&] {
    work *= static_cast<double>(least);
    return next++;
  };
  std::vector<std::string> values;
  for (const Parameter &parameter : signature.parameters) {
    std::vector<std::string> sizes;
    for (const Dimension &axis : parameter.shape) {
      if (!axis.name.empty() && !named.contains(axis.name))
        named[axis.name] = takeSize();
      sizes.push_back(std::to_string(axis.size           ? *axis.size
                                     : axis.name.empty() ? takeSize()
                                                         : named[axis.name]));
    }
    if (parameter.isBuffer || !isInteger(parameter.type))
      values.push_back("random:" + llvm::join(sizes, "x"));
    else if (parameter.type == DataType::Index)
      values.push_back(std::to_string(takeSize()));
    else
      values.push_back(std::to_string(
          least < 2 ? least : drawInteger(parameter.type, engine)));
  }
  return work <= mostWork || least < 2 ? values : std::vector<std::string>();
}

/// Brings the elements of integer buffers from 0 up to `bound`, since those
/// that are positions would otherwise all be out of bounds.
static void narrowIntegers(std::span<const Buffer> arguments, uint64_t bound) {
  for (const Buffer &buffer : arguments)
    if (isInteger(buffer.getType()) && buffer.getRank() != 0)
      for (int64_t i = 0; i < buffer.getElementCount(); ++i)
        buffer.setBits(i, buffer.getBits(i) % (bound + 1));
}

static Result<std::vector<Trial>> makeTrials(const VariantsRequest &request,
                                             const Signature &signature) {
  std::vector<Trial> trials;
  auto add = [&](const std::vector<std::string> &values,
                 uint64_t seed) -> Status {
    VYRE_LET(arguments, run::readArguments(signature, values, seed));
    std::string description = "--entry " + signature.name;
    for (const std::string &value : values)
      description += " --arg " + value;
    trials.push_back({description + " --seed " + std::to_string(seed),
                      std::move(arguments)});
    return {};
  };
  if (!request.arguments.empty() || signature.parameters.empty()) {
    VYRE_TRY(add(request.arguments, request.seed));
    return trials;
  }
  std::mt19937_64 engine(request.seed);
  if (llvm::all_of(signature.parameters,
                   [](const auto &each) { return each.shape.empty(); })) {
    for (int64_t number = 0; number < scalarTrials; ++number)
      if (auto values = spellArguments(signature, number, engine);
          !values.empty())
        VYRE_TRY(add(values, request.seed + number));
    return trials;
  }
  bool hasIntegers = llvm::any_of(signature.parameters, [](const auto &each) {
    return isInteger(each.type) && !each.shape.empty();
  });
  std::vector<std::string> last;
  for (int64_t size : trialSizes) {
    std::vector<std::string> values = spellArguments(signature, size, engine);
    if (values.empty() || values == std::exchange(last, values))
      continue;
    VYRE_TRY(add(values, request.seed));
    if (!hasIntegers)
      continue;
    VYRE_TRY(add(values, request.seed));
    narrowIntegers(trials.back().arguments, size);
    trials.back().description +=
        ", with integer elements modulo " + std::to_string(size + 1);
  }
  return trials;
}

/// Gives `actual` the expected bits wherever it is near enough to them.
static void forgive(const Buffer &actual, const Buffer &expected,
                    double tolerance) {
  const auto &format = reference::NumberFormat::get(expected.getType());
  if (!format.isFloat() || !llvm::equal(actual.getShape(), expected.getShape()))
    return;
  double largest = 0;
  for (int64_t i = 0; i < expected.getElementCount(); ++i)
    if (double value = format.toReal(expected.getBits(i)); std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  for (int64_t i = 0; i < expected.getElementCount(); ++i)
    if (double gap = std::abs(format.toReal(actual.getBits(i)) -
                              format.toReal(expected.getBits(i)));
        std::isfinite(gap) && gap <= tolerance * largest)
      actual.setBits(i, expected.getBits(i));
}

static Status compare(const Outcome &actual, const Outcome &expected,
                      double tolerance, const std::string &subject) {
  // Each variant has checks of its own, in other places and words.
  if (!actual && !expected && actual.error().code == ErrorCode::CheckFailed &&
      actual.error().checkCode == expected.error().checkCode)
    return {};
  if (actual && expected && tolerance > 0)
    for (auto [x, y] : llvm::zip(*actual, *expected))
      forgive(x.buffer, y.buffer, tolerance);
  return compareOutcomes(actual, expected, subject);
}

static Error blameTrial(Error error, const Trial &trial) {
  error.notes.push_back({"for " + trial.description});
  return error;
}

namespace {
/// Compares the variants of one function, in runs of one entry.
struct Comparison {
  const VariantsRequest &request;
  const Program &program;
  std::string function;
  std::string entry;
  std::vector<Trial> trials = {};

  Result<std::unique_ptr<Executable>>
  compile(const Backend &backend, const std::string &variant) const {
    VYRE_LET(selected, selectVariants(program, {{function, variant}}));
    return backend.compile(selected, {.entry = entry});
  }
  Status runDefault(const Backend &reference);
  Status check(const Backend &backend, const std::string &variant) const;
};
} // namespace

Status Comparison::runDefault(const Backend &reference) {
  VYRE_LET(executable, compile(reference, "default"));
  VYRE_LET(made, makeTrials(request, executable->getSignature()));
  trials = std::move(made);
  for (Trial &trial : trials) {
    trial.expected = runOnCopies(*executable, trial.arguments);
    if (!trial.expected &&
        trial.expected.error().code != ErrorCode::CheckFailed)
      return blameTrial(trial.expected.error(), trial);
  }
  if (llvm::any_of(trials, [](Trial &trial) { return bool(trial.expected); }))
    return {};
  Error error = blameTrial(trials.back().expected.error(), trials.back());
  error.notes.push_back(
      {"no run has outputs to compare; give --arg values that pass"});
  return error;
}

Status Comparison::check(const Backend &backend,
                         const std::string &variant) const {
  VYRE_LET(executable, compile(backend, variant));
  for (const Trial &trial : trials)
    if (Status agreed =
            compare(runOnCopies(*executable, trial.arguments), trial.expected,
                    request.tolerance, "variant '" + variant + "'");
        !agreed)
      return blameTrial(agreed.error(), trial);
  return {};
}

namespace {
struct Tally {
  size_t compared = 0;
  size_t failed = 0;
  /// That of the first failure, unless that was a refusal and another was not.
  std::optional<ErrorCode> code;

  void add(const std::string &heading, const Status &status, size_t runs) {
    ++compared;
    if (status) {
      llvm::outs() << heading << ": agrees in " << runs << " run"
                   << (runs == 1 ? "\n" : "s\n");
      return;
    }
    ++failed;
    llvm::outs() << heading << ": FAILED\n" << status.error().str() << '\n';
    if (!code || code == ErrorCode::UnsupportedByBackend)
      code = status.error().code;
  }
};
} // namespace

/// Whether running the entry can run the function.
static Result<bool> reaches(const Comparison &comparison) {
  VYRE_LET(entry, copyEntry(comparison.program, comparison.entry));
  return entry.module->lookupSymbol(comparison.function) != nullptr;
}

Status conform::variantsCommand(const VariantsRequest &request) {
  VYRE_LET(loaded, Program::load(request.program));
  VYRE_LET(program, loaded.allow(request.permissions));
  VYRE_LET(reference, openBackend("reference"));
  VYRE_LET(backend, openBackend(request.backend, request.device));
  bool isReference = request.backend == "reference";
  bool hasEntry = !request.entry.empty() || !request.arguments.empty();
  std::map<std::string, std::vector<std::string>> variants;
  for (const dyn::Function &function : dyn::inspect(program).functions)
    if (function.variant)
      variants[function.variant->function].push_back(function.variant->name);

  Tally tally;
  for (const auto &[function, names] : variants) {
    Comparison comparison{request, program, function,
                          hasEntry ? request.entry : function};
    VYRE_LET(isReached, reaches(comparison));
    if (!isReached) {
      llvm::outs() << '@' << function << ": not reached by the entry\n";
      continue;
    }
    VYRE_TRY(comparison.runDefault(*reference));
    auto check = [&](const Backend &on, const std::string &name) {
      Status status = comparison.check(on, name);
      tally.add("@" + comparison.function + " " + name + " on " + on.getName(),
                status, comparison.trials.size());
      return bool(status);
    };
    if (!isReference)
      check(*backend, "default");
    // One that the reference finds invalid might hang a device.
    for (const std::string &name : names)
      if (check(*reference, name) && !isReference)
        check(*backend, name);
  }
  if (tally.compared == 0)
    return Error{ErrorCode::InvalidArgument,
                 "there is no variant to compare",
                 {request.program}};
  if (!tally.code)
    return {};
  return Error{*tally.code, llvm::formatv("{0} of {1} comparisons failed",
                                          tally.failed, tally.compared)};
}
