// The proofs cover the rules. These tests cover the code that applies them.

#include "conform/cases/Values.h"
#include "conform/prove/Prove.h"
#include "conform/reference/Scalar.h"
#include "dialects/SourceLibrary.h"
#include "dialects/transforms/Fold.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"

#include <doctest/doctest.h>

using namespace mlir;
using namespace vyre;
using namespace vyre::conform;
using namespace vyre::prove;

TEST_CASE("every primitive of specification 1.0 has a model") {
  for (const OpInfo &op : getRegistry()) {
    CAPTURE(op.name.str());
    if (op.since == SpecVersion{1, 0})
      CHECK(hasModel(op) == (op.isScalar() && op.category == Category::A &&
                             op.composition.empty()));
  }
}

TEST_CASE("the folder agrees with the reference on every modelled op") {
  for (const OpInstance &instance : getModelledInstances()) {
    Opcode opcode = instance.op->opcode;
    if (opcode == Opcode::Sqrt)
      continue;
    for (const Sample &sample : getSamples(instance, 2000)) {
      uint64_t expected =
          evaluateScalar(opcode, instance.type, instance.result, sample);
      if (foldScalar(opcode, instance.type, instance.result, sample) !=
          expected)
        FAIL(instance.str(), " of ", sample.front(), " ... ", sample.back());
    }
  }
}

TEST_CASE("the folder leaves a hardware op alone") {
  CHECK_FALSE(
      foldScalar(Opcode::ApproxExp2, DataType::F32, DataType::F32, {0}));
}

namespace {
/// A module whose values are kept alive by ops of another dialect. Its inputs
/// come from such ops as well.
struct Scratch : OwnedModule {
  Scratch() {
    context->allowUnregisteredDialects();
    module = ModuleOp::create(builder.getLoc());
    builder.setInsertionPointToEnd(module->getBody());
  }

  Value addInput(DataType type, uint64_t bits) {
    OperationState state(builder.getLoc(), "test.input");
    state.addTypes(builder.getType(type));
    Value input = builder.OpBuilder::create(state)->getResult(0);
    inputs[input] = bits;
    return input;
  }

  Operation *keep(ValueRange values) {
    OperationState state(builder.getLoc(), "test.keep");
    state.addOperands(values);
    return builder.OpBuilder::create(state);
  }

  /// Runs the module in the reference, and gives the operands of `kept`.
  std::vector<uint64_t> evaluate(Operation *kept) {
    DenseMap<Value, uint64_t> values = inputs;
    auto getOperands = [&](Operation *op) {
      std::vector<uint64_t> bits;
      for (Value operand : op->getOperands())
        bits.push_back(values.at(operand));
      return bits;
    };
    for (Operation &op : *module->getBody()) {
      if (auto constant = dyn_cast<ConstOp>(op))
        values[constant] = constant.getBits();
      else if (lookupOp(&op))
        values[op.getResult(0)] =
            evaluateScalar(getOpcode(&op), getTypeOf(&op),
                           getDataType(op.getResult(0)), getOperands(&op));
    }
    return getOperands(kept);
  }

  IrBuilder builder{UnknownLoc::get(context.get()), context.get()};
  DenseMap<Value, uint64_t> inputs;
};
} // namespace

/// Variable k is a constant if bit k of `choices` is set.
static Values addVariables(Scratch &scratch, const Equation &equation,
                           unsigned choices, Random &random) {
  Values values;
  for (auto [position, variable] : llvm::enumerate(equation.variables)) {
    uint64_t bits = drawAny(variable.type, random);
    values.push_back((choices >> position) & 1
                         ? scratch.builder.constant(variable.type, bits)
                         : scratch.addInput(variable.type, bits));
  }
  return values;
}

/// `eq` on floats would equate the zeros and tell a NaN from itself.
static Value buildBits(IrBuilder &builder, Value value) {
  DataType type = getDataType(value);
  if (!isFloat(type))
    return value;
  return builder.bitcast(value, getUnsignedType(type));
}

/// A `bool` that says whether the equation holds for these values.
static Value buildVerdict(IrBuilder &builder, const Equation &equation,
                          ValueRange variables) {
  Values values = buildTerms(builder, equation, variables);
  Value holds;
  for (auto [left, right] : llvm::zip_equal(equation.left, equation.right)) {
    Value same = builder.apply(Opcode::Eq, {buildBits(builder, values[left]),
                                            buildBits(builder, values[right])});
    holds = holds ? builder.apply(Opcode::And, {holds, same}) : same;
  }
  if (!equation.condition)
    return holds;
  Value excused = builder.apply(Opcode::Not, values[*equation.condition]);
  return builder.apply(Opcode::Or, {excused, holds});
}

TEST_CASE("simplifying the terms of any law or rule keeps their values") {
  std::vector<const Equation *> equations;
  for (const Law &law : getLaws())
    equations.push_back(&law.equation);
  for (const Rule &rule : getRules())
    equations.push_back(&rule.equation);

  Scratch scratch;
  Random random(0, "simplifier");
  Values terms;
  Values truths;
  for (const Equation *equation : equations)
    for (unsigned choices = 0; choices < 1U << equation->variables.size();
         ++choices) {
      Values variables = addVariables(scratch, *equation, choices, random);
      llvm::append_range(terms,
                         buildTerms(scratch.builder, *equation, variables));
      truths.push_back(buildVerdict(scratch.builder, *equation, variables));
    }
  Operation *keptTerms = scratch.keep(terms);
  CHECK_FALSE(llvm::is_contained(scratch.evaluate(scratch.keep(truths)), 0));

  std::vector<uint64_t> before = scratch.evaluate(keptTerms);
  REQUIRE(succeeded(simplify(*scratch.module)));
  CHECK((scratch.evaluate(keptTerms) == before));
}

TEST_CASE("a verdict tells values apart by their bits") {
  Scratch scratch;
  Equation equation = *parseEquation("add(x, 0) -> x", DataType::F32);
  Values verdicts;
  for (uint64_t bits : {0x0U, 0x7fc00000U, 0x80000000U, 0x7fc00001U})
    verdicts.push_back(buildVerdict(scratch.builder, equation,
                                    scratch.addInput(DataType::F32, bits)));
  CHECK(scratch.evaluate(scratch.keep(verdicts)) ==
        std::vector<uint64_t>{1, 1, 0, 0});
}

TEST_CASE("every rule without a condition fires on its own pattern") {
  Scratch scratch;
  std::vector<std::pair<const Rule *, Operation *>> sides;
  for (const Rule &rule : getRules()) {
    const Equation &equation = rule.equation;
    if (equation.condition)
      continue;
    Values variables;
    for (const Variable &variable : equation.variables)
      variables.push_back(variable.isConstant
                              ? scratch.builder.constant(variable.type, 1)
                              : scratch.addInput(variable.type, 0));
    Values terms = buildTerms(scratch.builder, equation, variables);
    sides.emplace_back(&rule, scratch.keep({terms[equation.left[0]],
                                            terms[equation.right[0]]}));
  }
  REQUIRE(succeeded(simplify(*scratch.module)));
  for (auto [rule, kept] : sides)
    if (kept->getOperand(0) != kept->getOperand(1))
      FAIL_CHECK(rule->statement.str(), " at ", getName(rule->t));
}

TEST_CASE("simplifyIndices rewrites integers, and folds but keeps floats") {
  Scratch scratch;
  IrBuilder &builder = scratch.builder;
  Value one = builder.cast(builder.index(1), DataType::F32);
  Value x = scratch.addInput(DataType::F32, 0);
  Value i = scratch.addInput(DataType::Index, 0);
  Value product = builder.apply(Opcode::Mul, {x, one});
  Value canonical = builder.apply(Opcode::Canonicalize, product);
  Operation *kept = scratch.keep({canonical, builder.apply(Opcode::Mul, i, 1)});

  REQUIRE(succeeded(simplifyIndices(*scratch.module)));
  CHECK(kept->getOperand(0) == canonical);
  CHECK(canonical.getDefiningOp()->getOperand(0) == product);
  CHECK(getConstantBits(product.getDefiningOp()->getOperand(1)) == 0x3f800000);
  CHECK(kept->getOperand(1) == i);
}

TEST_CASE("a chain of 100,000 ops collapses in one run") {
  Scratch scratch;
  Value x = scratch.addInput(DataType::Index, 0);
  Value sum = x;
  for (int step = 0; step < 100'000; ++step)
    sum = scratch.builder.apply(Opcode::Add, sum, step % 2 ? -step + 1 : step);
  Operation *kept = scratch.keep(sum);
  REQUIRE(succeeded(simplify(*scratch.module)));
  CHECK(kept->getOperand(0) == x);
  CHECK(scratch.module->getBody()->getOperations().size() == 2);
}
