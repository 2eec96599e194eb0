#include "conform/fuzz/Judge.h"

#include "conform/outputs/Outputs.h"
#include "conform/reference/Reference.h"
#include "dialects/Diagnostics.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/IR/Verifier.h"

using namespace vyre;
using namespace vyre::conform;

/// Far above what a generated program takes, but shrinking can make a loop
/// endless.
static constexpr uint64_t stepLimit = 200'000'000;

using Runner =
    llvm::function_ref<Result<std::vector<Buffer>>(std::span<const Buffer>)>;

static Outcome observe(const Signature &signature,
                       std::span<const Buffer> inputs, Runner run) {
  VYRE_LET(arguments, placeArguments(inputs));
  Result<std::vector<Buffer>> results = run(arguments.getBuffers());
  if (std::optional<size_t> position = arguments.findBrokenGuard())
    return Error{ErrorCode::ResultMismatch,
                 "memory outside '" + signature.parameters[*position].name +
                     "' was written"};
  VYRE_TRY(results);
  return getOutputs(signature, arguments.getBuffers(), *results);
}

static Outcome observeReference(const Entry &entry,
                                std::span<const Buffer> inputs) {
  return observe(entry.signature, inputs, [&](std::span<const Buffer> given) {
    return interpret(entry.function, given, stepLimit);
  });
}

/// `stage` is left at the one that failed.
static Status judge(const Sample &sample, const Backend &backend,
                    std::string &stage, Judgement &judgement) {
  stage = generatorStage;
  VYRE_LET(program, Program::parse(sample.program, "program.mlir"));
  VYRE_LET(entry, prepareEntry(program, {}));
  std::vector<Outcome> expected;
  for (const std::vector<Buffer> &inputs : sample.runs) {
    const Outcome &outcome =
        expected.emplace_back(observeReference(entry, inputs));
    if (!outcome && outcome.error().code != ErrorCode::CheckFailed)
      return outcome.error();
  }

  for (const NamedPass &pass : getNeutralPasses()) {
    stage = pass.argument;
    DiagnosticCollector diagnostics(entry.context.get());
    mlir::OperationFingerPrint before(*entry.module);
    if (failed(pass.run(*entry.module)) || failed(mlir::verify(*entry.module)))
      return diagnostics.takeError(ErrorCode::Internal);
    if (before == mlir::OperationFingerPrint(*entry.module))
      continue;
    for (auto [inputs, outcome] : llvm::zip_equal(sample.runs, expected))
      VYRE_TRY(compareOutcomes(observeReference(entry, inputs), outcome,
                               "the program after " + stage));
  }

  stage = backendStage;
  VYRE_LET(executable, backend.compile(program, {}));
  std::string digests;
  for (auto [inputs, outcome] : llvm::zip_equal(sample.runs, expected)) {
    Outcome actual =
        observe(entry.signature, inputs, [&](std::span<const Buffer> given) {
          return executable->run(given);
        });
    VYRE_TRY(compareOutcomes(actual, outcome,
                             "backend '" + backend.getName() + "'"));
    digests += (actual ? hashOutputs(*actual) : actual.error().str()) + "\n";
    ++judgement.runs;
    judgement.failedChecks += !actual;
  }
  judgement.hash = hashText(digests);
  return {};
}

Judgement conform::judgeSample(const Sample &sample, const Backend &backend) {
  Judgement judgement;
  std::string stage;
  if (Status status = judge(sample, backend, stage, judgement); !status)
    judgement.fault = {stage, status.error().code, status.error().str()};
  return judgement;
}
