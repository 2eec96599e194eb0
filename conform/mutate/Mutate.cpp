#include "conform/mutate/Mutate.h"

#include "backends/BackendKind.h"
#include "ir/core/Try.h"

#include "mlir/IR/Verifier.h"

#include <sys/mman.h>

using namespace vyre;
using namespace vyre::conform;

namespace {
/// What the one worker process tells its parent, even if it then crashes.
struct Tally {
  volatile bool hasStruck;
  /// Set while a compile is under way, and left set by one that goes wrong.
  volatile bool isCompiling;
  volatile bool hasBrokenCompile;
};

class Mutant : public Backend {
public:
  Mutant(std::unique_ptr<Backend> inner, Tally &tally)
      : inner(std::move(inner)), tally(tally) {}

  std::string getName() const override { return inner->getName(); }
  std::string getDeviceName() const override { return inner->getDeviceName(); }
  std::string getDriverVersion() const override {
    return inner->getDriverVersion();
  }
  bool supports(const OpQuery &query) const override {
    return inner->supports(query);
  }

  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    if (tally.isCompiling)
      tally.hasBrokenCompile = true;
    tally.isCompiling = true;
    auto executable = inner->compile(program, options);
    tally.isCompiling = !executable && executable.error().code !=
                                           ErrorCode::UnsupportedByBackend;
    return executable;
  }

private:
  std::unique_ptr<Backend> inner;
  Tally &tally;
};
} // namespace

static Result<std::shared_ptr<Tally>> createTally() {
  void *memory = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return Error{ErrorCode::OutOfMemory, "cannot share memory with a worker"};
  return std::shared_ptr<Tally>(
      new (memory) Tally(), [](Tally *tally) { munmap(tally, sizeof(Tally)); });
}

static mlir::LogicalResult strike(const InjectedFault &fault, Tally &tally,
                                  mlir::ModuleOp module) {
  // Listed first, so that the fault is not offered the ops that it creates.
  std::vector<mlir::Operation *> ops;
  module.walk([&](mlir::Operation *op) { ops.push_back(op); });
  if (llvm::count_if(ops, fault.inject) == 0)
    return mlir::success();
  tally.hasStruck = true;
  return mlir::verify(module);
}

static Result<std::unique_ptr<Backend>>
openMutant(const InjectedFault &fault, Tally &tally,
           const DeviceOptions &options) {
  auto edit = [&fault, &tally](std::vector<NamedPass> &passes) {
    auto before = llvm::find_if(passes, [&](const NamedPass &pass) {
      return pass.argument.ends_with("-" + fault.after);
    });
    if (before != passes.end())
      passes.insert(std::next(before),
                    {fault.name, "Inject a fault", [&](mlir::ModuleOp module) {
                       return strike(fault, tally, module);
                     }});
  };
  for (const BackendKind *kind : getBackendKinds())
    if (kind->getName() == fault.backend) {
      VYRE_LET(inner, kind->open(options, edit));
      return std::make_unique<Mutant>(std::move(inner), tally);
    }
  return Error{ErrorCode::InvalidArgument,
               "there is no compiling backend '" + fault.backend + "'"};
}

/// The first case that fails, if any.
static Result<std::optional<CaseResult>>
findFailure(const Suite &suite, const RunOptions &options) {
  VYRE_LET(report, runSuite(suite, options));
  for (CaseResult &result : report.results)
    if (result.verdict.outcome == CaseOutcome::Failed)
      return std::move(result);
  return std::nullopt;
}

static Result<std::optional<CaseResult>> hunt(const InjectedFault &fault,
                                              const Suite &suite,
                                              const RunOptions &options) {
  if (options.suite.ops.empty() && options.suite.types.empty()) {
    RunOptions likely = options;
    likely.suite.ops = {fault.likelyOp};
    if (!fault.likelyType.empty())
      likely.suite.types = {fault.likelyType};
    if (auto failure = findFailure(suite, likely); failure && *failure)
      return failure;
  }
  return findFailure(suite, options);
}

Result<Mutation> conform::tryFault(const InjectedFault &fault,
                                   const Suite &suite, RunOptions options) {
  VYRE_LET(tally, createTally());
  options.backend = fault.backend;
  options.jobs = 1;
  options.maxFailures = 1;
  RunOptions mutated = options;
  mutated.open = [&](const DeviceOptions &device) {
    return openMutant(fault, *tally, device);
  };
  VYRE_LET(failure, hunt(fault, suite, mutated));
  if (!tally->hasStruck)
    return Mutation{Fate::Void, "it changed no program"};
  if (!failure)
    return Mutation{Fate::Survived};
  const std::string &name = failure->of->name;
  if (tally->isCompiling || tally->hasBrokenCompile)
    return Mutation{Fate::Void, "it breaks the compiler in " + name + ": " +
                                    failure->verdict.message};

  options.suite.names = {name};
  VYRE_LET(control, findFailure(suite, options));
  if (control)
    return Mutation{Fate::Void, control->of->name + " fails without it too"};
  return Mutation{Fate::Caught, name};
}

Result<std::vector<InjectedFault>> conform::listFaults() {
  VYRE_LET(faults, listScalarFaults());
  llvm::append_range(faults, listStructuralFaults());
  return std::move(faults);
}
