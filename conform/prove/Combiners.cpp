#include "conform/prove/Combiners.h"

#include "dialects/Diagnostics.h"
#include "dialects/SourceLibrary.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::prove;

/// Calls can grow a combiner exponentially, and nest beyond the host's stack.
static constexpr size_t maxStepCount = 50'000;
static constexpr unsigned maxDepth = 200;

using Terms = SmallVector<TermId, 2>;

namespace {
/// What all the combiners of a module share.
struct Callees {
  SymbolTableCollection symbols;
  SourceLibrary compositions;
};

/// Runs a combiner on terms, and so states one law of it. A failure's message
/// says why the law cannot be stated.
class Tracer {
public:
  Tracer(Region &combiner, Callees &callees)
      : combiner(combiner), callees(callees) {}

  Result<Equation> stateAssociative() && {
    Terms x = addOperand("x");
    Terms y = addOperand("y");
    Terms z = addOperand("z");
    VYRE_LET(xy, combine(x, y));
    VYRE_LET(yz, combine(y, z));
    return equate(combine(xy, z), combine(x, yz));
  }

  Result<Equation> stateCommutative() && {
    Terms x = addOperand("x");
    Terms y = addOperand("y");
    return equate(combine(x, y), combine(y, x));
  }

private:
  using Bindings = DenseMap<Value, TermId>;

  static Error giveUp(const Twine &reason) {
    return {ErrorCode::LimitExceeded, reason.str()};
  }

  Result<Equation> equate(Result<Terms> left, Result<Terms> right) {
    VYRE_TRY(left);
    VYRE_TRY(right);
    equation.left = *left;
    equation.right = *right;
    return std::move(equation);
  }

  Terms addOperand(const std::string &name) {
    Terms terms;
    OperandRange results = getYielded(combiner);
    for (auto [position, result] : llvm::enumerate(results))
      terms.push_back(equation.addVariable(
          {results.size() == 1 ? name : name + std::to_string(position),
           getDataType(result)}));
    return terms;
  }

  Result<Terms> combine(Terms left, const Terms &right) {
    left.append(right);
    return traceCall(combiner, left, 0);
  }

  Result<Terms> traceCall(Region &body, ArrayRef<TermId> arguments,
                          unsigned depth) {
    Bindings bindings;
    for (auto [argument, term] : llvm::zip(body.getArguments(), arguments))
      bindings[argument] = term;
    return traceRegion(body, bindings, depth);
  }

  Result<Terms> traceRegion(Region &region, Bindings &bindings,
                            unsigned depth) {
    for (Operation &op : region.front().without_terminator()) {
      if (++stepCount > maxStepCount || depth > maxDepth)
        return giveUp("it is too large");
      VYRE_LET(results, traceOp(&op, bindings, depth + 1));
      for (auto [result, term] : llvm::zip_equal(op.getResults(), results))
        bindings[result] = term;
    }
    return lookup(getYielded(region), bindings);
  }

  Result<Terms> traceOp(Operation *op, Bindings &bindings, unsigned depth) {
    const OpInfo &info = *lookupOp(op);
    if (!llvm::all_of(op->getOperandTypes(), isScalarType))
      return giveUp("'" + info.name + "' uses a buffer");
    if (auto constant = dyn_cast<ConstOp>(op))
      return Terms{addOuterValue(constant)};
    Terms operands = lookup(op->getOperands(), bindings);
    if (hasModel(info))
      return Terms{apply(info, operands, getDataType(op->getResult(0)))};
    if (auto call = dyn_cast<CallOp>(op))
      return traceCall(getCallee(call, callees.symbols).getBody(), operands,
                       depth);
    if (auto branch = dyn_cast<IfOp>(op))
      return traceBranch(branch, operands.front(), bindings, depth);
    if (info.isScalar() && !info.composition.empty())
      return traceComposition(info, getTypeOf(op), operands, depth);
    return giveUp("the prover does not read '" + info.name + "'");
  }

  Result<Terms> traceBranch(IfOp branch, TermId condition, Bindings &bindings,
                            unsigned depth) {
    VYRE_LET(whenTrue, traceRegion(branch.getThenRegion(), bindings, depth));
    VYRE_LET(whenFalse, traceRegion(branch.getElseRegion(), bindings, depth));
    Terms results;
    for (auto [x, y] : llvm::zip_equal(whenTrue, whenFalse))
      results.push_back(apply(*lookupOp(Opcode::Select), {condition, x, y},
                              equation.terms[x].type));
    return results;
  }

  /// A failure names the user's op, and nothing in its definition.
  Result<Terms> traceComposition(const OpInfo &info, DataType type,
                                 ArrayRef<TermId> operands, unsigned depth) {
    if (FuncOp definition = callees.compositions.lookup(info, type))
      if (Result<Terms> terms =
              traceCall(definition.getBody(), operands, depth))
        return terms;
    return giveUp("the prover cannot expand '" + info.name + "'");
  }

  Terms lookup(ValueRange values, const Bindings &bindings) {
    Terms terms;
    for (Value value : values) {
      auto bound = bindings.find(value);
      terms.push_back(bound != bindings.end() ? bound->second
                                              : addOuterValue(value));
    }
    return terms;
  }

  /// Equal terms are shared, up to the declared commutativity of an op. So the
  /// two sides of a symmetric combiner are one term, however much arithmetic
  /// it holds, and a solver sees that at once.
  TermId apply(const OpInfo &info, Terms operands, DataType result) {
    if (info.hasLaw(AlgebraicLaw::Commutative,
                    equation.terms[operands.back()].type))
      llvm::sort(operands);
    auto [known, isNew] =
        applications.try_emplace({info.opcode, result, operands});
    if (isNew)
      known->second = equation.addApply(info.opcode, operands, result);
    return known->second;
  }

  TermId addConstant(DataType type, uint64_t bits) {
    auto [known, isNew] = constants.try_emplace({type, bits});
    if (isNew)
      known->second = equation.addConstant(type, bits);
    return known->second;
  }

  /// A value that is the same in every run of the combiner.
  TermId addOuterValue(Value value) {
    auto [known, isNew] = outerValues.try_emplace(value);
    if (!isNew)
      return known->second;
    DataType type = getDataType(value);
    if (std::optional<uint64_t> bits = getConstantBits(value))
      return known->second = addConstant(type, *bits);
    return known->second = equation.addVariable({nameOuterValue(value), type});
  }

  static std::string nameOuterValue(Value value) {
    if (auto function =
            dyn_cast<FuncOp>(value.getParentRegion()->getParentOp()))
      for (BlockArgument parameter : function.getParameterValues())
        if (parameter == value)
          return "%" + function.getParameter(parameter.getArgNumber())
                           .getParameterName()
                           .str();
    unsigned line = toLocation(value.getLoc()).line;
    return line == 0 ? "an outer value"
                     : "the value from line " + std::to_string(line);
  }

  Region &combiner;
  Callees &callees;
  Equation equation;
  Bindings outerValues;
  std::map<std::pair<DataType, uint64_t>, TermId> constants;
  std::map<std::tuple<Opcode, DataType, Terms>, TermId> applications;
  size_t stepCount = 0;
};
} // namespace

static Region *getCombiner(Operation *op) {
  Region *combiner =
      TypeSwitch<Operation *, Region *>(op)
          .Case<ReduceOp, ScanOp, ContractOp, ScatterOp, PairwiseOp>(
              [](auto form) { return &form.getCombiner(); })
          .Default([](Operation *) { return nullptr; });
  return combiner && !combiner->empty() ? combiner : nullptr;
}

Result<std::vector<CombinerReport>>
prove::proveCombiners(const Program &program, const ProverOptions &options) {
  OwnedModule owned = copyModule(program);
  MLIRContext *context = owned.context.get();
  DiagnosticCollector diagnostics(context);
  if (failed(applyPermissions(*owned.module)))
    return diagnostics.takeError(ErrorCode::Internal);

  Callees callees{{}, SourceLibrary::getCompositions(context)};
  std::vector<CombinerReport> reports;
  // Two for each report.
  std::vector<Result<Equation>> laws;
  owned.module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (Region *combiner = getCombiner(op)) {
      reports.push_back(
          {lookupOp(op)->name.str(), toLocation(op->getLoc()), {}, {}});
      laws.push_back(Tracer(*combiner, callees).stateAssociative());
      laws.push_back(Tracer(*combiner, callees).stateCommutative());
    }
  });

  std::vector<const Equation *> equations;
  for (const Result<Equation> &law : laws)
    if (law)
      equations.push_back(&*law);
  std::vector<Verdict> verdicts = decide(equations, options);

  auto law = laws.begin();
  auto verdict = verdicts.begin();
  auto takeFinding = [&](const std::string &name) -> Finding {
    const Result<Equation> &stated = *law++;
    if (!stated)
      return {name, Outcome::Unknown, stated.error().message};
    return makeFinding(name, *stated, *verdict++);
  };
  for (CombinerReport &report : reports) {
    report.associative = takeFinding("associative");
    report.commutative = takeFinding("commutative");
  }
  return reports;
}
