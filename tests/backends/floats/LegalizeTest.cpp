// Each case legalises a program for a device, makes the instructions that
// remain as faulty as the device may be, and compares with the reference.

#include "backends/floats/Legalize.h"

#include "conform/reference/Reference.h"
#include "conform/reference/Scalar.h"
#include "dialects/Permissions.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "tests/backends/floats/FaultyDevice.h"
#include "tests/backends/floats/Formula.h"
#include "tests/ir/core/Expect.h"

#include "mlir/IR/Verifier.h"

#include <set>

using namespace mlir;
using namespace vyre;
using namespace vyre::test;

static OwnedModule legalize(const Program &program, const FloatTraits &traits) {
  OwnedModule owned = copyModule(program);
  REQUIRE(succeeded(inlineCalls(*owned.module)));
  REQUIRE(succeeded(legalizeFloats(*owned.module, traits)));
  REQUIRE(succeeded(verify(*owned.module)));
  return owned;
}

static bool isLowerable(Operation *op) {
  const OpInfo *info = lookupOp(op);
  if (!isFloatInstruction(op))
    return !isa<CallOp>(op) && (!info || info->composition.empty());
  return info->opcode != Opcode::Rem && info->opcode != Opcode::Round &&
         !isa<Float16Type, BFloat16Type>(op->getOperand(0).getType()) &&
         !isa<Float16Type, BFloat16Type>(op->getResult(0).getType());
}

static size_t countOps(ModuleOp module,
                       function_ref<bool(Operation *)> counts) {
  size_t total = 0;
  module.walk([&](Operation *op) { total += counts(op); });
  return total;
}

/// The results, with NaNs made canonical.
static Bits run(ModuleOp module, const Formula &formula, const Buffer &rows) {
  Buffer results = makeBuffer(formula.result, {rows.getShape()[0]});
  expectValue(interpret(module.lookupSymbol<FuncOp>("main"),
                        std::array{rows, results}));
  Bits bits = getBits(results);
  if (isFloat(formula.result)) {
    reference::ScalarFunction canonicalize(Opcode::Canonicalize,
                                           formula.result);
    for (uint64_t &each : bits)
      each = canonicalize(each);
  }
  return bits;
}

static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

static void checkOnEveryDevice(const Formula &formula) {
  Program program = parse(formula);
  Buffer rows = makeRows(formula);
  Bits expected = run(*copyModule(program).module, formula, rows);
  std::set<std::string> tried;
  for (const FaultyDevice &device : getFaultyDevices()) {
    // The 16-bit types reach these devices through the sequences of f32.
    if (getBitWidth(formula.type) <= 16 &&
        device.flushing != Flushing::Everywhere)
      continue;
    INFO(describe(formula), "; device: ", std::string(device.name));
    OwnedModule owned = legalize(program, device.traits);
    CHECK(countOps(*owned.module, std::not_fn(isLowerable)) == 0);
    injectFaults(*owned.module, device);
    if (!tried.insert(print(*owned.module)).second)
      continue;
    checkResults(rows, run(*owned.module, formula, rows), expected);
  }
}

static size_t countGuards(const Formula &formula) {
  FloatSupport flushes{false, true, true, true, true};
  return countOps(*legalize(parse(formula), {flushes, flushes}).module,
                  llvm::IsaPred<IfOp>);
}

TEST_CASE("every primitive float op is exact on every device") {
  llvm::for_each(getOpFormulas(), checkOnEveryDevice);
}

TEST_CASE("every cast to or from a float is exact on every device") {
  llvm::for_each(getCastFormulas(), checkOnEveryDevice);
}

TEST_CASE("the modelled devices do spoil an op that is left to them") {
  const FaultyDevice &device = getFaultyDevices()[1];
  REQUIRE(device.traits == FloatTraits());
  for (DataType type : {DataType::F32, DataType::F64})
    for (const char *name :
         {"add", "mul", "div", "sqrt", "fma", "floor", "lt", "max"}) {
      INFO(std::string(name), " on ", getName(type));
      Formula formula = getFormula(*lookupOp(name), type);
      OwnedModule owned = copyModule(parse(formula));
      Buffer rows = makeRows(formula);
      Bits expected = run(*owned.module, formula, rows);
      injectFaults(*owned.module, device);
      CHECK((run(*owned.module, formula, rows) != expected));
    }
}

TEST_CASE("a guard is left out only where flushing cannot matter") {
  struct Case {
    const char *text;
    size_t guards;
  };
  static const Case cases[] = {
      {"%k = const 1.5 : !T  %r = add %x, %k : !T", 0},
      {"%k = const 0.0 : !T  %r = add %x, %k : !T", 1},
      {"%k = const 1.5 : !T  %r = mul %x, %k : !T", 1},
      {"%k = const 1.5 : !T  %r = fma %x, %k, %k : !T", 0},
      {"%k = const 1.5 : !T  %r = fma %x, %y, %k : !T", 1},
      {"%k = const 1.5 : !T  %r = fma %x, %k, %y : !T", 1},
      {"%a = floor %x : !T  %b = ceil %y : !T  %r = mul %a, %b : !T", 0},
      {"%a = floor %x : !T  %r = mul %a, %y : !T", 1},
      {"%k = const 0.25 : !T  %a = sub %x, %k : !T  %r = mul %a, %a : !T", 0},
      {"%k = const 0.25 : !T  %a = fma %x, %k, %k : !T "
       "%b = fma %a, %x, %k : !T  %r = fma %b, %x, %k : !T",
       0},
      {"%k = const 0.25 : !T  %a = fma %y, %k, %k : !T "
       "%r = fma %a, %x, %k : !T",
       1},
  };
  for (const Case &each : cases)
    for (DataType type : {DataType::F32, DataType::F64}) {
      INFO(std::string(each.text));
      Formula formula{each.text, 2, type};
      CHECK(countGuards(formula) == each.guards);
      checkOnEveryDevice(formula);
    }
}

TEST_CASE("a run of arithmetic is right on both sides of its one test") {
  // Constants bring ordinary operands near each threshold.
  for (const char *scale : {"1.0", "0x2b000000", "0x2b800000", "0x0c000000"})
    for (const char *run : {
             "%a = mul %s, %y : f32  %r = add %a, %z : f32",
             "%a = mul %s, %s : f32  %b = mul %a, %y : f32  %r = sub %b, %a : "
             "f32",
             "%a = fma %s, %y, %z : f32  %r = fma %a, %s, %z : f32",
             "%a = sub %s, %y : f32  %b = add %a, %z : f32  %r = mul %b, %b : "
             "f32",
             "%a = max %s, %y : f32  %t = lt %a, %z : f32 "
             "%r = select %t, %a, %z : f32",
             "%a = mul %s, %y : f32  %b = div %a, %z : f32  %r = mul %b, %s : "
             "f32",
         })
      checkOnEveryDevice(
          {llvm::formatv("%k = const {0} : f32  %s = mul %x, %k : f32  {1}",
                         scale, run),
           3, DataType::F32});
}

TEST_CASE("a run of arithmetic takes one branch where nothing is tiny") {
  FloatSupport flushes{false, true, true, true, true};
  Formula formula{"%a = mul %x, %y : f32  %b = add %a, %z : f32 "
                  "%c = fma %b, %b, %a : f32  %r = max %c, %x : f32",
                  3, DataType::F32};
  CHECK(countOps(*legalize(parse(formula), {flushes, flushes}).module,
                 [](Operation *op) {
                   return isa<IfOp>(op) && !op->getParentOfType<IfOp>();
                 }) == 1);
}

TEST_CASE("small and large constants keep the guards that they need") {
  for (const char *constant :
       {"0x00000001", "0x00800000", "0x0c000000", "0x0c800000", "0x0d000000",
        "0x18800000", "0x19000000", "0x7f000000", "inf"})
    for (const char *use :
         {"%r = add %x, %k : f32", "%r = fma %x, %k, %k : f32",
          "%h = const 0.5 : f32  %r = fma %x, %h, %k : f32",
          "%h = const 0.5 : f32  %r = fma %x, %k, %h : f32",
          "%less = lt %x, %k : f32  %r = select %less, %x, %k : f32"})
      checkOnEveryDevice(
          {llvm::formatv("%k = const {0} : f32  {1}", constant, use), 1,
           DataType::F32});
}

TEST_CASE("an IEEE device keeps its own instructions") {
  for (const char *name : {"add", "mul", "div", "sqrt", "fma", "lt", "min"}) {
    Program program = parse(getFormula(*lookupOp(name), DataType::F32));
    CHECK(print(*legalize(program, FloatTraits::ieee()).module) ==
          print(*copyModule(program).module));
  }
}

TEST_CASE("flush drops the guards against subnormals, and no others") {
  auto isUnchanged = [](const char *name) {
    Program program =
        expectValue(parse(getFormula(*lookupOp(name), DataType::F32))
                        .allow(std::array{Permission::Flush}));
    return print(*legalize(program, {}).module) ==
           print(*copyModule(program).module);
  };
  CHECK(isUnchanged("add"));
  CHECK(isUnchanged("mul"));
  CHECK(isUnchanged("max"));
  CHECK_FALSE(isUnchanged("div"));
  CHECK_FALSE(isUnchanged("fma"));
}

TEST_CASE("f16 and bf16 take no branch on an IEEE device") {
  for (DataType type : {DataType::F16, DataType::BF16})
    for (const char *name : {"add", "div", "sqrt", "fma", "lt", "round"}) {
      Program program = parse(getFormula(*lookupOp(name), type));
      CHECK(countOps(*legalize(program, FloatTraits::ieee()).module,
                     llvm::IsaPred<IfOp, WhileOp>) == 0);
    }
}
