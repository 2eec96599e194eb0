#include "backends/BackendKind.h"
#include "backends/Capabilities.h"
#include "backends/lowering/Kernels.h"
#include "backends/schedule/Host.h"
#include "backends/schedule/Passes.h"
#include "dialects/Diagnostics.h"
#include "dialects/Permissions.h"
#include "dialects/fuse/Fuse.h"
#include "ir/Module.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace vyre;

bool vyre::shouldVerifyStages() {
  const char *setting = std::getenv("VYRE_VERIFY");
  return setting && StringRef(setting) == "1";
}

std::vector<NamedPass> BackendKind::getPipeline(const Target &target) const {
  auto shared = [](StringRef step, StringRef description, const auto &run) {
    return NamedPass{("vyre-" + step).str(), description.str(), run,
                     addKernelDialects};
  };
  auto own = [&](StringRef step, StringRef description, auto run) {
    return shared(
        getName() + "-" + step.str(), description,
        [run, target](ModuleOp module) { return run(module, target); });
  };
  NamedPass tidy =
      shared("simplify-indices", "Simplify all but floats", simplifyIndices);

  std::vector<NamedPass> passes{own(
      "check-capabilities", "Refuse what the device lacks", checkCapabilities)};
  llvm::append_range(passes, getNeutralPasses());
  llvm::append_range(
      passes,
      std::vector<NamedPass>{
          shared("skip-zeroing", "Mark the buffers that need no zeroing",
                 markOverwrittenAllocs),
          shared("lower-checks", "Record failures, and raise them on the host",
                 lowerChecks),
          own("decompose", "Reduce the forms to map, reduce and dispatch",
              decomposeForms),
          shared("place-nans", "Canonicalise NaNs where they can be seen",
                 placeCanonicalNans),
          shared("lower-accesses", "Fold views and check bounds",
                 lowerAccesses),
          tidy,
          shared("hoist-bounds", "Test bounds once for a whole form",
                 hoistBounds),
          own("schedule", "Map the forms to workgroups and lanes",
              scheduleForms),
          tidy,
          shared("prune-nans", "Keep the NaNs whose bits are never seen",
                 pruneCanonicalNans),
          own("outline", "Separate the kernels from the host's steps",
              outlineKernels),
          own("batch-loads", "Issue the loads of many trips at once",
              batchLoads),
          own("legalize-floats", "Replace what the device cannot do exactly",
              [](ModuleOp module, const Target &device) {
                return legalizeFloats(module, device.floats);
              }),
          tidy,
          own("lower-kernels", "Rewrite kernels in arith, math and scf",
              lowerKernels),
      });
  for (NamedPass pass : getLoweringPasses(target)) {
    pass.argument = "vyre-" + getName() + "-" + pass.argument;
    passes.push_back(std::move(pass));
  }
  return passes;
}

Result<plan::Plan> BackendKind::compile(const Program &program,
                                        std::string_view entry,
                                        const Target &target,
                                        const PipelineEditor &edit) const {
  // LLVM folds some constants with the host's arithmetic.
  DefaultFloatMode floatMode;
  VYRE_LET(prepared, prepareEntry(program, entry));
  // With `flush`, the schedule need not allow for guards on subnormals.
  Target allowed = target;
  if (isAllowed(*prepared.module, Permission::Flush))
    allowed.floats.f32.subnormals = allowed.floats.f64.subnormals = true;
  std::vector<NamedPass> passes = getPipeline(allowed);
  if (edit)
    edit(passes);

  ModuleOp module = *prepared.module;
  PassManager manager(module.getContext());
  manager.enableVerifier(shouldVerifyStages());
  for (NamedPass &pass : passes)
    manager.addPass(createPass(std::move(pass)));
  DiagnosticCollector diagnostics(module.getContext());
  if (failed(manager.run(module)))
    return diagnostics.takeError(ErrorCode::Internal);

  plan::Plan plan = buildPlan(prepared.function);
  plan.backend = getName();
  plan.signature = std::move(prepared.signature);
  plan.remarks = diagnostics.takeRemarks();
  VYRE_TRY(emit(module, target, plan));
  return plan;
}
