// Greedy shrinking: try each edit at each op, keep whatever still fails, and
// repeat until nothing does. Every edit lowers the count of ops that are not
// constants, of parameters, of results or of elements, so it ends.

#include "conform/fuzz/Shrink.h"

#include "dialects/Builder.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Inline.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/IR/Iterators.h"

using namespace vyre;
using namespace vyre::conform;
using mlir::Operation;
using mlir::Value;

/// Changes the module at an op, or returns false.
using Edit = bool (*)(Operation *);

/// Erases an op, and gives its users constants.
template <uint64_t Bits>
static bool replaceByConstants(Operation *op) {
  if (Bits != 0 && op->use_empty())
    return false;
  IrBuilder builder(op);
  for (Value result : op->getResults()) {
    if (result.use_empty())
      continue;
    if (llvm::isa<BufferType>(result.getType()))
      return false;
    result.replaceAllUsesWith(builder.constant(getDataType(result), Bits));
  }
  op->erase();
  return true;
}

template <unsigned Position>
static bool replaceByOperand(Operation *op) {
  if (op->getNumResults() != 1 || Position >= op->getNumOperands() ||
      op->getOperand(Position).getType() != op->getResult(0).getType())
    return false;
  op->getResult(0).replaceAllUsesWith(op->getOperand(Position));
  op->erase();
  return true;
}

/// Runs one region once, on zeros, in place of its op.
template <unsigned Position>
static bool replaceByRegion(Operation *op) {
  if (Position >= op->getNumRegions() || op->getRegion(Position).empty())
    return false;
  mlir::Region &region = op->getRegion(Position);
  if (!op->use_empty() &&
      !llvm::equal(getYielded(region).getTypes(), op->getResultTypes()))
    return false;
  IrBuilder builder(op);
  Values zeros;
  for (Value argument : region.getArguments())
    zeros.push_back(builder.constant(getDataType(argument), 0));
  Values yielded = builder.inlineRegion(region, zeros);
  if (!op->use_empty())
    op->replaceAllUsesWith(yielded);
  op->erase();
  return true;
}

static bool replaceByCallee(Operation *op) {
  mlir::SymbolTableCollection symbols;
  auto call = llvm::dyn_cast<CallOp>(op);
  if (call)
    inlineFunction(op, getCallee(call, symbols), /*isBuiltIn=*/false);
  return static_cast<bool>(call);
}

static constexpr Edit edits[] = {replaceByConstants<0>, replaceByConstants<1>,
                                 replaceByOperand<0>,   replaceByOperand<1>,
                                 replaceByOperand<2>,   replaceByRegion<0>,
                                 replaceByRegion<1>,    replaceByCallee};

/// Last and outermost first, since erasing those takes the most with them.
static std::vector<Operation *> listOps(mlir::ModuleOp module) {
  std::vector<Operation *> ops;
  module.getBody()->walk([&](Operation *op) {
    if (!llvm::isa<FuncOp, ConstOp, YieldOp, ConditionOp, ReturnOp>(op))
      ops.push_back(op);
  });
  std::ranges::reverse(ops);
  return ops;
}

static void eraseDeadCode(mlir::ModuleOp module, FuncOp entry) {
  module.getBody()->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [](Operation *op) {
        if (mlir::isOpTriviallyDead(op))
          op->erase();
      });
  llvm::SetVector<FuncOp> reached = getReachableFunctions(entry);
  for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>()))
    if (!reached.contains(function))
      function.erase();
}

static bool eraseResult(FuncOp function, size_t position) {
  Operation *end = function.getBody().front().getTerminator();
  end->eraseOperand(position);
  function.setReturnTypesAttr(mlir::Builder(function).getTypeArrayAttr(
      llvm::to_vector(end->getOperandTypes())));
  return true;
}

/// Fails if the parameter is used, or is the last to name a size that is.
static bool eraseParameter(FuncOp function, size_t position) {
  mlir::Builder builder(function);
  mlir::Block &body = function.getBody().front();
  llvm::SmallVector<mlir::BlockArgument> oldSizes(function.getNamedSizes());
  llvm::SetVector<size_t> kept;
  llvm::SmallVector<mlir::Attribute> parameters, names;
  for (auto [i, old] :
       llvm::enumerate(function.getParameters().getAsRange<ParameterAttr>())) {
    if (i == position)
      continue;
    // Sizes are numbered in order of first use.
    llvm::SmallVector<int64_t> shape(old.getShape());
    for (int64_t &size : shape)
      if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size)) {
        kept.insert(*named);
        size = ParameterAttr::encodeNamedSize(llvm::find(kept, *named) -
                                              kept.begin());
      }
    parameters.push_back(ParameterAttr::get(
        builder.getContext(), old.getParameterName(), old.getAccessValue(),
        old.getStrided(), builder.getDenseI64ArrayAttr(shape),
        old.getSignless()));
  }
  for (size_t named : kept) {
    names.push_back(function.getSizeNames()[named]);
    oldSizes[named].replaceAllUsesWith(
        body.addArgument(builder.getIndexType(), function.getLoc()));
  }
  oldSizes.push_back(body.getArgument(position));
  for (mlir::BlockArgument gone : oldSizes) {
    if (!gone.use_empty())
      return false;
    body.eraseArgument(gone.getArgNumber());
  }
  function.setParametersAttr(builder.getArrayAttr(parameters));
  function.setSizeNamesAttr(builder.getArrayAttr(names));
  return true;
}

/// The arguments with one named size cut down.
static Result<std::vector<Buffer>> crop(const Signature &signature,
                                        std::vector<Buffer> arguments,
                                        const std::string &name, int64_t size) {
  for (auto [parameter, buffer] : llvm::zip(signature.parameters, arguments)) {
    std::vector<int64_t> shape(buffer.getShape().begin(),
                               buffer.getShape().end());
    for (auto [dimension, each] : llvm::zip(parameter.shape, shape))
      if (dimension.name == name)
        each = size;
    VYRE_LET(
        corner,
        Buffer::wrap(buffer.getType(), shape, buffer.getBytes().data(),
                     {buffer.getStrides().begin(), buffer.getStrides().end()},
                     std::make_shared<Buffer>(buffer)));
    VYRE_LET(cropped, buffer.isDense() ? corner.clone() : corner);
    buffer = cropped;
  }
  return arguments;
}

namespace {
class Shrinker {
public:
  using Clock = std::chrono::steady_clock;

  Shrinker(Sample sample, llvm::function_ref<bool(const Sample &)> stillFails,
           Clock::time_point deadline)
      : best(std::move(sample)), stillFails(stillFails), deadline(deadline) {}

  Sample run() &&;

private:
  bool hasTime() const { return Clock::now() < deadline; }
  bool attempt(Sample candidate);
  bool attemptEdit(llvm::function_ref<bool(mlir::ModuleOp, FuncOp)> edit,
                   std::vector<std::vector<Buffer>> runs);
  Signature getSignature() const { return *program->getSignature(); }
  bool shrinkOps();
  bool shrinkSignature();
  void shrinkInputs();

  Sample best;
  std::optional<Program> program;
  llvm::function_ref<bool(const Sample &)> stillFails;
  Clock::time_point deadline;
  bool erasesDeadCode = true;
};
} // namespace

bool Shrinker::attempt(Sample candidate) {
  if (!hasTime() || !stillFails(candidate))
    return false;
  best = std::move(candidate);
  return true;
}

bool Shrinker::attemptEdit(
    llvm::function_ref<bool(mlir::ModuleOp, FuncOp)> edit,
    std::vector<std::vector<Buffer>> runs) {
  OwnedModule copy = copyModule(*program);
  auto entry = copy.module->lookupSymbol<FuncOp>("main");
  if (!hasTime() || !edit(*copy.module, entry))
    return false;
  if (erasesDeadCode)
    eraseDeadCode(*copy.module, entry);
  Result<Program> edited = createProgram(*copy.module);
  if (!edited || !attempt({edited->print(), std::move(runs)}))
    return false;
  program = *edited;
  return true;
}

bool Shrinker::shrinkOps() {
  bool hasShrunk = false;
  for (size_t position = 0;
       hasTime() && position < listOps(*copyModule(*program).module).size();) {
    bool isKept = llvm::any_of(edits, [&](Edit edit) {
      return attemptEdit(
          [&](mlir::ModuleOp module, FuncOp) {
            return edit(listOps(module)[position]);
          },
          best.runs);
    });
    hasShrunk |= isKept;
    position += !isKept;
  }
  return hasShrunk;
}

bool Shrinker::shrinkSignature() {
  bool hasShrunk = false;
  for (size_t i = getSignature().results.size(); i-- != 0;)
    hasShrunk |= attemptEdit(
        [&](mlir::ModuleOp, FuncOp entry) { return eraseResult(entry, i); },
        best.runs);
  for (size_t i = getSignature().parameters.size(); i-- != 0;) {
    std::vector<std::vector<Buffer>> runs = best.runs;
    for (std::vector<Buffer> &arguments : runs)
      arguments.erase(arguments.begin() + i);
    hasShrunk |= attemptEdit(
        [&](mlir::ModuleOp, FuncOp entry) { return eraseParameter(entry, i); },
        runs);
  }
  return hasShrunk;
}

void Shrinker::shrinkInputs() {
  if (best.runs.size() != 1)
    return;
  Signature signature = getSignature();
  for (auto [i, parameter] : llvm::enumerate(signature.parameters)) {
    if (Result<Buffer> dense = best.runs[0][i].clone();
        dense && !best.runs[0][i].isDense()) {
      Sample candidate = best;
      candidate.runs[0][i] = *dense;
      attempt(std::move(candidate));
    }
    for (auto [axis, dimension] : llvm::enumerate(parameter.shape))
      for (int64_t size = 1;
           !dimension.name.empty() && size < best.runs[0][i].getShape()[axis];
           size = 4 * size + 1)
        if (auto cropped = crop(signature, best.runs[0], dimension.name, size))
          attempt({best.program, {*cropped}});
  }
}

Sample Shrinker::run() && {
  for (size_t i = 0; best.runs.size() > 1 && i < best.runs.size(); ++i)
    attempt({best.program, {best.runs[i]}});
  Result<Program> parsed = Program::parse(best.program, "program.mlir");
  if (!parsed)
    return std::move(best);
  program = *parsed;

  // A fault may need dead code, so the second round leaves that to the edits.
  for (bool erases : {true, false}) {
    erasesDeadCode = erases;
    shrinkSignature();
    while (shrinkOps() && shrinkSignature()) {
    }
    shrinkInputs();
  }
  return std::move(best);
}

Sample conform::shrink(Sample sample,
                       llvm::function_ref<bool(const Sample &)> stillFails,
                       std::chrono::seconds time) {
  return Shrinker(std::move(sample), stillFails, Shrinker::Clock::now() + time)
      .run();
}
