#include "conform/prove/Prove.h"

#include "conform/cases/Values.h"
#include "conform/reference/Scalar.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::conform;
using namespace vyre::prove;

static constexpr unsigned randomSampleCount = 32;

Finding prove::makeFinding(std::string claim, const Equation &equation,
                           const Verdict &verdict) {
  return {std::move(claim), verdict.outcome,
          verdict.outcome == Outcome::Refuted
              ? describeCounterexample(equation, verdict.counterexample)
              : verdict.basis};
}

static std::string describe(const Law &law) {
  return formatv("{0} : {1}, {2}", law.op->name, getName(law.type), law.name);
}

static std::string describe(const Rule &rule) {
  std::string text = formatv("{0} : {1}", rule.statement, getName(rule.t));
  if (rule.u != DataType::NonExhaustive)
    text += formatv(", {0}", getName(rule.u));
  return text;
}

template <typename Claim>
static std::vector<Finding> proveAll(ArrayRef<Claim> claims,
                                     const ProverOptions &options) {
  auto equations =
      map_to_vector(claims, [](const Claim &claim) { return &claim.equation; });
  std::vector<Finding> findings;
  for (auto [claim, verdict] : zip_equal(claims, decide(equations, options)))
    findings.push_back(makeFinding(describe(claim), claim.equation, verdict));
  return findings;
}

std::vector<Finding> prove::proveLaws(ArrayRef<Law> laws,
                                      const ProverOptions &options) {
  return proveAll(laws, options);
}

std::vector<Finding> prove::proveRules(ArrayRef<Rule> rules,
                                       const ProverOptions &options) {
  return proveAll(rules, options);
}

static uint64_t evaluate(const OpInstance &instance, const Sample &sample) {
  return evaluateScalar(instance.op->opcode, instance.type, instance.result,
                        sample);
}

/// Asks whether the model gives the reference's result on all the samples.
static Query encodeSamples(const OpInstance &instance, ArrayRef<Sample> samples,
                           ModelSource models) {
  Equation equation;
  for (const Sample &sample : samples) {
    SmallVector<TermId, 3> operands;
    for (auto [position, bits] : enumerate(sample))
      operands.push_back(
          equation.addConstant(instance.getOperandType(position), bits));
    equation.left.push_back(
        equation.addApply(instance.op->opcode, operands, instance.result));
    equation.right.push_back(
        equation.addConstant(instance.result, evaluate(instance, sample)));
  }
  return encode(equation, models);
}

/// Finds by bisection the first sample on which a wrong model shows.
static std::string describeMismatch(const OpInstance &instance,
                                    const Solver &solver,
                                    const ProverOptions &options) {
  std::vector<Sample> samples = getSamples(instance, randomSampleCount);
  ArrayRef<Sample> suspects = samples;
  while (suspects.size() > 1) {
    ArrayRef<Sample> half = suspects.take_front(suspects.size() / 2);
    Query query = encodeSamples(instance, half, options.models);
    bool agrees =
        ask(solver, query, options.timeout)[0].outcome == Outcome::Proved;
    suspects = agrees ? suspects.drop_front(half.size()) : half;
  }
  SmallVector<std::string> operands;
  for (auto [position, bits] : enumerate(suspects.front()))
    operands.push_back(describeValue(instance.getOperandType(position), bits));
  return formatv(
      "in {0}, the operands {1} do not give the reference's {2}",
      solver.getName(), join(operands, ", "),
      describeValue(instance.result, evaluate(instance, suspects.front())));
}

std::vector<Finding> prove::checkModels(ArrayRef<OpInstance> instances,
                                        const ProverOptions &options) {
  std::vector<Query> queries;
  std::vector<Finding> findings;
  for (const OpInstance &instance : instances) {
    queries.push_back(encodeSamples(
        instance, getSamples(instance, randomSampleCount), options.models));
    findings.push_back(
        {"the model of " + instance.str(), Outcome::Unknown, noSolver.str()});
  }
  // A solver's own arithmetic may be at fault, so each must agree.
  std::vector<bool> hasFailed(instances.size());
  SmallVector<StringRef> names;
  for (const Solver &solver : options.solvers) {
    names.push_back(solver.getName());
    std::vector<Verdict> verdicts = ask(solver, queries, options.timeout);
    for (auto [k, verdict] : enumerate(verdicts)) {
      if (hasFailed[k])
        continue;
      hasFailed[k] = verdict.outcome != Outcome::Proved;
      findings[k].outcome = verdict.outcome;
      if (verdict.outcome == Outcome::Refuted)
        findings[k].detail = describeMismatch(instances[k], solver, options);
      else
        findings[k].detail =
            hasFailed[k] ? verdict.basis : join(names, " and ");
    }
  }
  return findings;
}
