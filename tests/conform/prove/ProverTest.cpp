#include "conform/prove/Prove.h"
#include "conform/reference/Scalar.h"

#include <doctest/doctest.h>

#include <bit>
#include <set>

using namespace vyre;
using namespace vyre::prove;
using enum DataType;

static Law state(Opcode opcode, AlgebraicLaw kind, DataType type,
                 std::vector<llvm::StringRef> arguments = {}) {
  Result<Law> law =
      stateLaw(*lookupOp(opcode), {kind, {type}, std::move(arguments)}, type);
  REQUIRE(law);
  return *law;
}

static Equation parse(const char *text, DataType type) {
  Result<Equation> equation = parseEquation(text, type);
  REQUIRE(equation);
  return *equation;
}

/// Asks the solvers, with no search by the reference beforehand.
static Verdict solveOne(const Equation &equation,
                        const ProverOptions &options = {}) {
  return solve(&equation, options).front();
}

/// Options for each solver on its own.
static std::vector<ProverOptions> getEachSolver() {
  std::vector<ProverOptions> each;
  for (const Solver &solver : findSolvers())
    each.push_back({.solvers = {solver}});
  REQUIRE_FALSE(each.empty());
  return each;
}

TEST_CASE("declaring f32 add associative fails with a counterexample") {
  Law law = state(Opcode::Add, AlgebraicLaw::Associative, F32);
  Finding finding = proveLaws(law, {}).front();
  CHECK(finding.claim == "add : f32, associative");
  CHECK(finding.outcome == Outcome::Refuted);
  CHECK(finding.detail.starts_with("x = "));

  Verdict verdict = solveOne(law.equation);
  REQUIRE(verdict.outcome == Outcome::Refuted);
  auto add = [](uint64_t x, uint64_t y) {
    return evaluateScalar(Opcode::Add, F32, F32, std::array{x, y});
  };
  const std::vector<uint64_t> &v = verdict.counterexample;
  CHECK(add(add(v[0], v[1]), v[2]) != add(v[0], add(v[1], v[2])));
}

TEST_CASE("x * 1 -> x is refuted by a NaN that is not the canonical one") {
  for (const ProverOptions &options : getEachSolver()) {
    Verdict verdict = solveOne(parse("mul(x, 1) -> x", F32), options);
    REQUIRE(verdict.outcome == Outcome::Refuted);
    auto bits = static_cast<uint32_t>(verdict.counterexample[0]);
    CHECK(std::isnan(std::bit_cast<float>(bits)));
    CHECK(bits != 0x7fc00000);
  }
}

TEST_CASE("a rule that fails on one value alone is refuted by that value") {
  struct Row {
    const char *rule;
    DataType type;
    uint64_t culprit;
  };
  for (const Row &row : {
           Row{"add(x, 0) -> canonicalize(x)", F32, 0x80000000},
           Row{"add(x, 0) -> canonicalize(x)", F16, 0x8000},
           Row{"ne(x, 123456789012) -> true", U64, 123456789012},
           Row{"ne(x, 0xfedc) -> true", U16, 0xfedc},
           Row{"gt(abs(x), 0) -> true if lt(x, 0)", I64, uint64_t{1} << 63},
       }) {
    CAPTURE(row.rule);
    Equation equation = parse(row.rule, row.type);
    std::vector<uint64_t> expected{row.culprit};
    CHECK(decide(&equation, {}).front().counterexample == expected);
    for (const ProverOptions &options : getEachSolver())
      CHECK(solveOne(equation, options).counterexample == expected);
  }
}

TEST_CASE("the bits of a computed NaN are the canonical ones") {
  for (const ProverOptions &options : getEachSolver()) {
    CHECK(solveOne(parse("neg(canonicalize(x)) -> 0xffc00000 if ne(x, x)", F32),
                   options)
              .outcome == Outcome::Proved);
    CHECK(solveOne(parse("neg(canonicalize(x)) -> canonicalize(neg(x))", F32),
                   options)
              .outcome == Outcome::Refuted);
  }
}

TEST_CASE("every kind of law can fail") {
  using enum AlgebraicLaw;
  std::vector<Law> laws = {
      state(Opcode::Sub, Commutative, I32),
      state(Opcode::AddSat, Associative, I32),
      state(Opcode::Sub, Identity, I32, {"0", "both"}),
      state(Opcode::Add, Identity, F32, {"-0.0", "right"}),
      state(Opcode::Rem, Absorbing, I32, {"0", "both"}),
      state(Opcode::Min, Idempotent, F32),
      state(Opcode::Neg, Idempotent, I32),
      state(Opcode::Abs, Involution, I32),
      state(Opcode::Sub, SelfInverse, F32, {"0"}),
      state(Opcode::Shl, Distributive, I32, {"xor", "both"}),
      state(Opcode::Min, DeMorgan, I32, {"neg", "max"}),
      state(Opcode::Add, Monotone, U32, {"both"}),
      state(Opcode::SubSat, Monotone, I32, {"both"}),
      state(Opcode::Abs, Bounded, I32, {"0", "highest"}),
      state(Opcode::Clz, Bounded, U32, {"0", "31"}),
  };
  for (const Finding &finding : proveLaws(laws, {})) {
    CAPTURE(finding.claim);
    CHECK(finding.outcome == Outcome::Refuted);
  }
}

TEST_CASE("a law that does not suit its op cannot be stated") {
  const OpInfo &add = *lookupOp(Opcode::Add);
  CHECK_FALSE(stateLaw(add, {AlgebraicLaw::Involution, {}, {}}, I32));
  CHECK_FALSE(stateLaw(add, {AlgebraicLaw::Identity, {}, {"both"}}, I32));
  CHECK_FALSE(
      stateLaw(add, {AlgebraicLaw::Identity, {}, {"nan", "both"}}, I32));
  CHECK_FALSE(stateLaw(add, {AlgebraicLaw::Commutative, {}, {}}, Bool));
  CHECK_FALSE(stateLaw(*lookupOp(Opcode::Eq),
                       {AlgebraicLaw::Associative, {}, {}}, I32));
}

TEST_CASE("without a working solver only a small domain is proved") {
  std::vector<Law> laws = {state(Opcode::Add, AlgebraicLaw::Commutative, U8),
                           state(Opcode::Add, AlgebraicLaw::Commutative, U16)};
  OpInstance add{lookupOp(Opcode::Add), U8, U8};
  for (const ProverOptions &options : {
           ProverOptions{.solvers = {}},
           ProverOptions{.solvers = {{SolverKind::Z3, "tests/no-such-solver"}}},
       }) {
    std::vector<Finding> findings = proveLaws(laws, options);
    CHECK(findings[0].outcome == Outcome::Proved);
    CHECK(findings[1].outcome == Outcome::Unknown);
    CHECK(checkModels(add, options).front().outcome == Outcome::Unknown);
  }
}

TEST_CASE("a timeout is not a proof") {
  Equation hard = parse("add(mul(div(x, y), y), rem(x, y)) -> x", I64);
  Verdict verdict = solveOne(hard, {.timeout = std::chrono::milliseconds(1)});
  CHECK(verdict.outcome == Outcome::Unknown);
  CHECK(verdict.basis.ends_with("ran out of time"));
}

TEST_CASE("a query that a solver rejects does not disturb its batch") {
  Query broken{"(assert (no-such-function))(assert false)"};
  std::vector<Query> queries;
  for (const char *text : {"neg(x) -> x", "not(not(x)) -> x"})
    for (DataType type : {I8, I16, I32, I64}) {
      queries.push_back(encode(parse(text, type)));
      broken.text += "\n";
      queries.push_back(broken);
    }
  for (const ProverOptions &options : getEachSolver()) {
    std::vector<Verdict> verdicts =
        ask(options.solvers[0], queries, options.timeout);
    for (size_t k = 0; k < verdicts.size(); k += 2) {
      CHECK(verdicts[k].outcome ==
            (k < 8 ? Outcome::Refuted : Outcome::Proved));
      CHECK(verdicts[k + 1].outcome == Outcome::Unknown);
    }
  }
}

/// Plausible mistakes: SMT-LIB's own meaning, and the other rule for ties.
static OpModel getWrongModel(Opcode opcode, DataType type, DataType result) {
  if (opcode == Opcode::Div)
    return {"(bvudiv x y)"};
  if (opcode == Opcode::Shl)
    return {"(bvshl x y)"};
  if (opcode == Opcode::Neg)
    return {"(fp.neg x)", true, true};
  return getModel(opcode == Opcode::Round ? Opcode::RoundEven : opcode, type,
                  result);
}

TEST_CASE("a wrong model is caught") {
  std::vector<OpInstance> instances = {{lookupOp(Opcode::Div), U32, U32},
                                       {lookupOp(Opcode::Shl), U32, U32},
                                       {lookupOp(Opcode::Neg), F32, F32},
                                       {lookupOp(Opcode::Round), F32, F32}};
  for (const Finding &finding : checkModels(instances, {}))
    CHECK(finding.outcome == Outcome::Proved);
  std::vector<Finding> findings =
      checkModels(instances, {.models = getWrongModel});
  for (const Finding &finding : findings)
    CHECK(finding.outcome == Outcome::Refuted);
  CHECK(findings[0].detail.ends_with(
      "0 (0x00000000) do not give the reference's 0 (0x00000000)"));
}

TEST_CASE("a counterexample counts only if the reference confirms it") {
  Verdict verdict =
      solveOne(parse("div(x, 0) -> 0", U32), {.models = getWrongModel});
  CHECK(verdict.outcome == Outcome::Unknown);
  CHECK(verdict.basis.starts_with("the reference rejects"));
}

TEST_CASE("no op has two laws of one name at one type") {
  std::set<std::tuple<const OpInfo *, DataType, std::string>> seen;
  for (const Law &law : getLaws()) {
    CAPTURE(law.statement);
    CHECK(seen.emplace(law.op, law.type, law.name).second);
  }
}
