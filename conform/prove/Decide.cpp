#include "conform/prove/Decide.h"

#include "conform/cases/Values.h"
#include "conform/reference/Scalar.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::conform;
using namespace vyre::prove;
using std::chrono::milliseconds;

/// Up to this many bits of variables, every value is tried.
static constexpr unsigned maxExhaustiveBits = 16;
static constexpr unsigned sampleCount = 1024;
/// Each solver gets this long before either gets the whole timeout.
static constexpr milliseconds firstTimeout(15'000);

using TermValues = SmallVector<uint64_t, 32>;

static TermValues evaluateTerms(const Equation &equation,
                                ArrayRef<uint64_t> variables) {
  TermValues values;
  for (const Term &term : equation.terms) {
    if (term.kind == Term::Kind::Apply) {
      SmallVector<uint64_t, 3> operands;
      for (TermId operand : term.operands)
        operands.push_back(values[operand]);
      values.push_back(evaluateScalar(
          term.opcode, equation.getOperandType(term), term.type, operands));
    } else {
      values.push_back(term.kind == Term::Kind::Variable ? variables[term.value]
                                                         : term.value);
    }
  }
  return values;
}

bool prove::holdsInReference(const Equation &equation,
                             ArrayRef<uint64_t> variables) {
  TermValues values = evaluateTerms(equation, variables);
  if (equation.condition && !values[*equation.condition])
    return true;
  return all_of(zip_equal(equation.left, equation.right), [&](auto sides) {
    return values[std::get<0>(sides)] == values[std::get<1>(sides)];
  });
}

std::string prove::describeCounterexample(const Equation &equation,
                                          ArrayRef<uint64_t> variables) {
  SmallVector<std::string> bindings;
  for (auto [variable, bits] : zip_equal(equation.variables, variables))
    bindings.push_back(variable.name + " = " +
                       describeValue(variable.type, bits));
  TermValues values = evaluateTerms(equation, variables);
  auto describeSide = [&](ArrayRef<TermId> side) {
    auto describeTerm = [&](TermId id) {
      return describeValue(equation.terms[id].type, values[id]);
    };
    std::string text = join(map_to_vector(side, describeTerm), ", ");
    return side.size() == 1 ? text : "[" + text + "]";
  };
  return formatv("{0} gives {1} on the left and {2} on the right",
                 join(bindings, ", "), describeSide(equation.left),
                 describeSide(equation.right));
}

/// Runs the reference on every value of the variables, or on samples.
static Verdict search(const Equation &equation) {
  unsigned domainBits = 0;
  for (const Variable &variable : equation.variables)
    domainBits += getBitWidth(variable.type);
  bool isExhaustive = domainBits <= maxExhaustiveBits;

  Random random(0, "counterexamples");
  std::vector<uint64_t> values(equation.variables.size());
  unsigned count = isExhaustive ? 1U << domainBits : sampleCount;
  for (unsigned trial = 0; trial < count; ++trial) {
    uint64_t rest = trial;
    for (auto [variable, bits] : zip_equal(equation.variables, values)) {
      unsigned width = getBitWidth(variable.type);
      if (isExhaustive) {
        bits = rest & maxUIntN(width);
        rest >>= width;
      } else {
        // Ordinary values come first, since they make the clearest examples.
        bits = (trial < count / 4 ? drawTame : drawAny)(variable.type, random);
      }
    }
    if (!holdsInReference(equation, values))
      return {Outcome::Refuted, "reference", values};
  }
  if (isExhaustive)
    return {Outcome::Proved, "exhaustion"};
  return {};
}

/// cvc5 is far better where floats are rounded, and z3 is faster elsewhere.
static bool suits(const Solver &solver, const Query &query) {
  bool rounds = any_of(
      ArrayRef<StringRef>{"RNE", "RNA", "RTN", "RTP", "RTZ"},
      [&](StringRef mode) { return StringRef(query.text).contains(mode); });
  return rounds == (solver.kind == SolverKind::Cvc5);
}

std::vector<Verdict> prove::solve(ArrayRef<const Equation *> equations,
                                  const ProverOptions &options) {
  std::vector<Query> queries;
  for (const Equation *equation : equations)
    queries.push_back(encode(*equation, options.models));
  std::vector<Verdict> verdicts(equations.size(),
                                {Outcome::Unknown, noSolver.str()});

  auto askOpen = [&](const Solver &solver, bool suited, milliseconds timeout) {
    std::vector<size_t> open;
    std::vector<Query> asked;
    for (auto [position, query] : enumerate(queries)) {
      if (verdicts[position].outcome == Outcome::Unknown &&
          suits(solver, query) == suited) {
        open.push_back(position);
        asked.push_back(query);
      }
    }
    for (auto [position, verdict] :
         zip_equal(open, ask(solver, asked, timeout)))
      verdicts[position] = verdict;
  };
  SmallVector<milliseconds, 2> timeouts{options.timeout};
  if (options.timeout > firstTimeout)
    timeouts.insert(timeouts.begin(), firstTimeout);
  for (milliseconds timeout : timeouts)
    for (bool suited : {true, false})
      for (const Solver &solver : options.solvers)
        askOpen(solver, suited, timeout);

  for (auto [equation, verdict] : zip_equal(equations, verdicts))
    if (verdict.outcome == Outcome::Refuted &&
        holdsInReference(*equation, verdict.counterexample))
      verdict = {Outcome::Unknown,
                 "the reference rejects the counterexample of " +
                     verdict.basis};
  return verdicts;
}

std::vector<Verdict> prove::decide(ArrayRef<const Equation *> equations,
                                   const ProverOptions &options) {
  std::vector<Verdict> verdicts(equations.size());
  parallelFor(0, equations.size(),
              [&](size_t k) { verdicts[k] = search(*equations[k]); });

  std::vector<const Equation *> open;
  std::vector<Verdict *> places;
  for (auto [equation, verdict] : zip_equal(equations, verdicts)) {
    if (verdict.outcome == Outcome::Unknown) {
      open.push_back(equation);
      places.push_back(&verdict);
    }
  }
  for (auto [place, verdict] : zip_equal(places, solve(open, options)))
    *place = verdict;
  return verdicts;
}
