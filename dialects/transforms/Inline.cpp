// Inlines bottom-up: a function is flattened once, in place, and then copied to
// each of its call sites.

#include "dialects/transforms/Inline.h"

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/Sizes.h"
#include "dialects/SourceLibrary.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Passes.h"
#include "dialects/transforms/Tags.h"

using namespace mlir;
using namespace vyre;

/// Inlining can grow a program exponentially; this bounds time and memory.
static constexpr size_t maxInlinedOps = 4'000'000;

std::string vyre::describeSizeMismatch(FuncOp callee, unsigned parameter,
                                       unsigned axis) {
  ParameterAttr declared = callee.getParameter(parameter);
  int64_t size = declared.getShape()[axis];
  std::optional<size_t> named = ParameterAttr::decodeNamedSize(size);
  return llvm::formatv(
      "axis {0} of '{1}' does not have the size {2} that '{3}' declares", axis,
      declared.getParameterName().getValue(),
      named ? cast<StringAttr>(callee.getSizeNames()[*named]).str()
            : std::to_string(size),
      callee.getSymName());
}

/// The values of the callee's named sizes, after checks that the buffers agree.
static Values bindSizes(IrBuilder &builder, FuncOp callee,
                        ValueRange operands) {
  Values named(callee.getSizeNames().size());
  for (auto [position, operand] : llvm::enumerate(operands))
    for (auto [axis, declared] :
         llvm::enumerate(callee.getParameter(position).getShape())) {
      if (declared == ParameterAttr::anySize)
        continue;
      Value actual = getSize(builder, operand, axis);
      std::optional<size_t> name = ParameterAttr::decodeNamedSize(declared);
      if (name && !named[*name])
        named[*name] = actual;
      Value expected = name ? named[*name] : builder.index(declared);
      std::optional<int64_t> constant = getConstantIndex(actual);
      if (actual != expected &&
          !(constant && constant == getConstantIndex(expected)))
        CheckOp::create(builder, builder.apply(Opcode::Eq, {actual, expected}),
                        0, describeSizeMismatch(callee, position, axis));
    }
  return named;
}

/// Replaces `op` by a copy of the callee's body, and returns the calls in it.
static SmallVector<CallOp> copyBody(Operation *op, FuncOp callee,
                                    bool isBuiltIn) {
  IrBuilder builder(op);
  Values arguments =
      concat(op->getOperands(), bindSizes(builder, callee, op->getOperands()));
  Operation *before = op->getPrevNode();
  op->replaceAllUsesWith(builder.inlineRegion(callee.getBody(), arguments));

  SmallVector<CallOp> calls;
  for (Operation *copy = op->getPrevNode(); copy != before;
       copy = copy->getPrevNode())
    copy->walk([&](Operation *nested) {
      if (isBuiltIn)
        nested->setLoc(op->getLoc());
      if (isBuiltIn && isa<ForOp, WhileOp>(nested))
        setTag(nested, Tag::Settled);
      if (auto call = dyn_cast<CallOp>(nested))
        calls.push_back(call);
    });
  op->erase();
  return calls;
}

void vyre::inlineFunction(Operation *op, FuncOp callee, bool isBuiltIn) {
  for (CallOp call : copyBody(op, callee, isBuiltIn))
    inlineFunction(call,
                   SymbolTable::lookupNearestSymbolFrom<FuncOp>(
                       callee, call.getCalleeAttr()),
                   isBuiltIn);
}

namespace {
class Inliner {
public:
  Inliner(MLIRContext *context, bool keepsScalars)
      : compositions(SourceLibrary::getCompositions(context)),
        keepsScalars(keepsScalars) {}

  /// Flattens `root` and all that it reaches, with no recursion on the host's
  /// stack.
  LogicalResult flatten(FuncOp root);

  llvm::DenseSet<Operation *> called;

private:
  using Site = std::pair<Operation *, FuncOp>;
  FailureOr<SmallVector<Site>> findSites(FuncOp function);

  SourceLibrary compositions;
  bool keepsScalars;
  SymbolTableCollection symbols;
  /// The op count of each flattened function.
  llvm::DenseMap<Operation *, size_t> sizes;
  size_t inlinedOps = 0;
};
} // namespace

FailureOr<SmallVector<Inliner::Site>> Inliner::findSites(FuncOp function) {
  SmallVector<Site> sites;
  function.walk([&](Operation *op) {
    const OpInfo *info = lookupOp(op);
    if (auto call = dyn_cast<CallOp>(op))
      sites.emplace_back(op, getCallee(call, symbols));
    else if (info && !info->composition.empty() &&
             !(keepsScalars && info->isScalar()))
      sites.emplace_back(op, compositions.lookup(*info, getTypeOf(op)));
  });
  if (llvm::any_of(sites, [](const Site &site) { return !site.second; }))
    return failure();
  return sites;
}

LogicalResult Inliner::flatten(FuncOp root) {
  SmallVector<FuncOp> pending{root};
  while (!pending.empty()) {
    FuncOp function = pending.back();
    if (sizes.contains(function)) {
      pending.pop_back();
      continue;
    }
    FailureOr<SmallVector<Site>> sites = findSites(function);
    if (failed(sites))
      return failure();
    for (auto [op, callee] : *sites)
      if (!sizes.contains(callee))
        pending.push_back(callee);
    if (pending.back() != function)
      continue;

    for (auto [op, callee] : *sites) {
      inlinedOps += sizes[callee];
      if (inlinedOps > maxInlinedOps)
        return emitCodedError(op->getLoc(), ErrorCode::LimitExceeded)
               << "inlining this call takes the program beyond "
               << maxInlinedOps << " ops";
      called.insert(callee);
      inlineFunction(op, callee, !isa<CallOp>(op));
    }
    size_t size = 0;
    function.walk([&](Operation *) { ++size; });
    sizes[function] = size;
  }
  return success();
}

static LogicalResult inlineModule(ModuleOp module, bool keepsScalars) {
  resolveDeclarations(module);
  Inliner inliner(module.getContext(), keepsScalars);
  for (FuncOp function : module.getOps<FuncOp>())
    if (failed(inliner.flatten(function)))
      return failure();
  for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>()))
    if (inliner.called.contains(function))
      function.erase();
  return success();
}

LogicalResult vyre::inlineCalls(ModuleOp module) {
  return inlineModule(module, /*keepsScalars=*/false);
}

LogicalResult vyre::inlineAllButScalars(ModuleOp module) {
  return inlineModule(module, /*keepsScalars=*/true);
}
