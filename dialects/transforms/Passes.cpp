#include "dialects/transforms/Passes.h"

#include "dialects/fuse/Fuse.h"
#include "dialects/lift/Lift.h"

using namespace mlir;
using namespace vyre;

namespace {
class FunctionPass : public PassWrapper<FunctionPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FunctionPass)

  explicit FunctionPass(NamedPass info) : info(std::move(info)) {}

  StringRef getName() const override { return info.argument; }
  StringRef getArgument() const override { return info.argument; }
  StringRef getDescription() const override { return info.description; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<VyreDialect>();
    if (info.addDialects)
      info.addDialects(registry);
  }

  void runOnOperation() override {
    if (failed(info.run(getOperation())))
      signalPassFailure();
  }

private:
  NamedPass info;
};
} // namespace

std::unique_ptr<Pass> vyre::createPass(NamedPass info) {
  return std::make_unique<FunctionPass>(std::move(info));
}

std::vector<NamedPass> vyre::getNeutralPasses() {
  return {
      {"vyre-apply-permissions", "Carry out 'reassociate' and 'contract'",
       applyPermissions},
      {"vyre-inline", "Inline calls and expand compositions", inlineCalls},
      {"vyre-simplify", "Fold, rewrite, share and erase values", simplify},
      {"vyre-lift", "Find the parallel forms in loops", liftLoops},
      {"vyre-fuse", "Merge loops, and remove their temporaries", fuseForms},
  };
}
