// The same operands on real devices, whose compilers may also fold what they
// should not.

#include "conform/reference/Reference.h"
#include "tests/backends/floats/Formula.h"

using namespace vyre;
using namespace vyre::test;

static Bits run(const Backend &backend, const Formula &formula,
                const Buffer &rows) {
  Buffer results = makeBuffer(formula.result, {rows.getShape()[0]});
  auto executable = expectValue(backend.compile(parse(formula), {}));
  expectValue(executable->run(std::array{rows, results}));
  return getBits(results);
}

static void checkOn(const char *name, llvm::ArrayRef<Formula> formulas) {
  Result<std::unique_ptr<Backend>> backend = openBackend(name);
  if (!backend) {
    expectError(backend, ErrorCode::NoDevice);
    MESSAGE(std::string(name), " is ABSENT: ", backend.error().message);
    return;
  }
  registerReferenceBackend();
  std::unique_ptr<Backend> reference = expectValue(openBackend("reference"));
  for (const Formula &formula : formulas) {
    INFO(describe(formula));
    Buffer rows = makeRows(formula);
    checkResults(rows, run(**backend, formula, rows),
                 run(*reference, formula, rows));
  }
}

static void checkOnEveryBackend(llvm::ArrayRef<Formula> formulas) {
  for (const char *name : {"cpu", "spirv", "nvvm"})
    SUBCASE(name) { checkOn(name, formulas); }
}

TEST_CASE("every primitive float op is exact on every backend") {
  checkOnEveryBackend(getOpFormulas());
}

TEST_CASE("every cast to or from a float is exact on every backend") {
  checkOnEveryBackend(getCastFormulas());
}

TEST_CASE("no backend folds a special constant or a repeated operand") {
  std::vector<Formula> formulas;
  for (DataType type : {DataType::F32, DataType::F64}) {
    for (const char *constant : {"0.0", "-0.0", "1.0", "inf"})
      for (const char *use :
           {"add %x, %k", "sub %k, %x", "mul %x, %k", "div %x, %k",
            "div %k, %x", "fma %x, %k, %y", "fma %x, %y, %k", "max %x, %k"})
        formulas.push_back(
            {llvm::formatv("%k = const {0} : !T  %r = {1} : !T", constant, use),
             2, type});
    for (const char *text : {
             "%r = sub %x, %x : !T",
             "%r = div %x, %x : !T",
             "%m = neg %x : !T  %r = add %x, %m : !T",
             "%s = add %x, %y : !T  %r = sub %s, %y : !T",
             "%p = mul %x, %y : !T  %r = add %p, %y : !T",
             "%s = sqrt %x : !T  %r = div %y, %s : !T",
             "%s = sqrt %x : !T  %r = mul %s, %s : !T",
             "%k = const 3.0 : !T  %r = div %x, %k : !T",
             "%t = lt %x, %y : !T  %r = select %t, %x, %y : !T",
             "%t = lt %x, %y : !T  %b = cast %t : bool to !T "
             "%r = mul %x, %b : !T",
             "%m = cast %x : !T to i32  %r = cast %m : i32 to !T",
             "%m = cast %x : !T to f32  %r = cast %m : f32 to !T",
             "%z0 = const 0 : index  %t = lt %i, %z0 : index "
             "%k = cast %t : bool to !T  %r = mul %x, %k : !T",
             "%k = const 0.0 : !T  %r = for %j = %c0 to %c2 "
             "carry(%s = %k : !T) { %t = add %s, %x : !T  yield %t : !T }",
         })
      formulas.push_back({text, 2, type});
    for (const char *one : {"1.0", "-1.0"})
      for (const char *zero : {"0.0", "-0.0"})
        formulas.push_back(
            {llvm::formatv("%a = const {0} : !T  %b = const {1} : !T "
                           "%t = lt %x, %y : !T  %r = select %t, %a, %b : !T",
                           one, zero),
             2, type});
  }
  checkOnEveryBackend(formulas);
}
