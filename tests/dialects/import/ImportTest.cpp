// Imported scalar ops against MLIR's own constant folder, and the limits on
// upstream text.

#include "dialects/import/Import.h"
#include "conform/reference/Reference.h"
#include "dialects/Literal.h"
#include "ir/Module.h"
#include "tests/ir/core/Expect.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::test;
using llvm::formatv;

static constexpr const char *integerTypes[] = {"i1", "i8", "i32", "i64"};

static std::vector<uint64_t> getEdges(DataType type) {
  std::vector<uint64_t> edges;
  if (isFloat(type)) {
    for (StringRef text : {"0.0", "-0.0", "0.5", "1.0", "-1.0", "2.5", "-3.5",
                           "200.0", "inf", "-inf", "nan"})
      edges.push_back(*parseLiteral(text, type));
    return edges;
  }
  uint64_t mask = llvm::maxUIntN(getBitWidth(type));
  for (int64_t value : {0, 1, 2, 3, 7, -1, -2, -7})
    edges.push_back(value & mask);
  llvm::append_values(edges, mask / 2, mask / 2 + 1);
  return edges;
}

static Attribute toAttribute(Type type, uint64_t bits) {
  APInt value(getBitWidth(getDataType(type)), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), value));
  return IntegerAttr::get(type, value);
}

/// The folder calls the host's libm, so those ops get a `tolerance`.
static bool agrees(Attribute expected, const Buffer &actual, double tolerance) {
  if (auto integer = dyn_cast<IntegerAttr>(expected))
    return integer.getValue().getZExtValue() == actual.getBits();
  auto x = cast<FloatAttr>(expected);
  auto y = cast<FloatAttr>(toAttribute(x.getType(), actual.getBits()));
  return x == y || (x.getValue().isNaN() && y.getValue().isNaN()) ||
         std::abs(x.getValueAsDouble() - y.getValueAsDouble()) <
             tolerance * std::abs(x.getValueAsDouble());
}

/// Runs `op`, which has the operands %a and perhaps %b, on every pair of edge
/// values for which the folder has a result.
static void compareWithFolder(const std::string &op, StringRef a, StringRef b,
                              StringRef results, double tolerance = 0) {
  bool isPair = results.contains(',');
  std::string text = formatv(
      "func.func @f(%a: {0}, %b: {1}) -> ({2}) {{ {3} = {4} return {3} : {2} }",
      a, b, results, isPair ? "%r, %s" : "%r", op);
  INFO(text);
  static MLIRContext context(
      [] {
        DialectRegistry registry;
        addUpstreamDialects(registry);
        return registry;
      }(),
      MLIRContext::Threading::DISABLED);
  auto module = parseSourceString<ModuleOp>(text, &context);
  REQUIRE(module);
  Block &body = module->getBody()->front().getRegion(0).front();
  Entry entry =
      expectValue(prepareEntry(expectValue(Program::parse(text, "op")), ""));

  DataType first = entry.signature.parameters[0].type;
  DataType second = entry.signature.parameters[1].type;
  size_t compared = 0;
  for (uint64_t x : getEdges(first)) {
    for (uint64_t y : getEdges(second)) {
      SmallVector<Attribute> operands{
          toAttribute(body.getArgument(0).getType(), x),
          toAttribute(body.getArgument(1).getType(), y)};
      SmallVector<OpFoldResult> folded;
      // A fold may change the op.
      OwningOpRef<Operation *> copy = body.front().clone();
      if (failed(copy.get()->fold(
              ArrayRef(operands).take_front(copy.get()->getNumOperands()),
              folded)))
        continue;
      std::vector<Buffer> actual = expectValue(
          interpret(entry.function,
                    {{Buffer::scalar(first, x), Buffer::scalar(second, y)}}));
      for (auto [result, buffer] : llvm::zip(folded, actual)) {
        auto expected = dyn_cast<Attribute>(result);
        if (auto operand = dyn_cast<Value>(result))
          expected = operands[cast<BlockArgument>(operand).getArgNumber()];
        if (!isa<IntegerAttr, FloatAttr>(expected))
          continue;
        ++compared;
        if (!agrees(expected, buffer, tolerance))
          FAIL_CHECK(formatv("{0} and {1} give {2:x}, not {3}", operands[0],
                             operands[1], buffer.getBits(), expected)
                         .str());
      }
      if (body.getArgument(1).use_empty())
        break;
    }
  }
  CHECK(compared != 0);
}

static void compareBinary(StringRef name, StringRef type, StringRef results,
                          double tolerance = 0) {
  compareWithFolder(formatv("{0} %a, %b : {1}", name, type), type, type,
                    results, tolerance);
}

static void compareUnary(StringRef name, StringRef type, StringRef result,
                         double tolerance = 0) {
  compareWithFolder(formatv("math.{0} %a : {1}", name, type), type, type,
                    result, tolerance);
}

static void compareCast(StringRef name, StringRef from, StringRef to) {
  compareWithFolder(formatv("arith.{0} %a : {1} to {2}", name, from, to), from,
                    from, to);
}

TEST_CASE("integer ops give what MLIR folds them to, on i1 and index too") {
  for (std::string type : {"i1", "i8", "i64", "index"}) {
    for (std::string name :
         {"addi",  "subi",  "muli",      "divsi",     "divui",
          "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi",
          "minsi", "minui", "maxsi",     "maxui",     "andi",
          "ori",   "xori",  "shli",      "shrsi",     "shrui"})
      compareBinary("arith." + name, type, type);
    for (std::string name :
         {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
      compareBinary("arith.cmpi " + name + ",", type, "i1");
    for (StringRef name : {"absi", "ctlz", "cttz", "ctpop"})
      compareUnary(name, type, type);
    for (StringRef name : {"arith.mulsi_extended", "arith.mului_extended"})
      compareBinary(name, type, type + ", " + type);
    compareWithFolder("arith.addui_extended %a, %b : " + type + ", i1", type,
                      type, type + ", i1");
  }
  compareBinary("math.ipowi", "i32", "i32");
}

TEST_CASE("conversions give what MLIR folds them to") {
  for (auto [i, type] : llvm::enumerate(integerTypes)) {
    for (StringRef wider : llvm::drop_begin(integerTypes, i + 1)) {
      compareCast("extsi", type, wider);
      compareCast("extui", type, wider);
      compareCast("trunci", wider, type);
    }
    for (StringRef name : {"index_cast", "index_castui"}) {
      compareCast(name, type, "index");
      compareCast(name, "index", type);
    }
    for (std::string sign : {"si", "ui"}) {
      compareCast(sign + "tofp", type, "f32");
      compareCast("fpto" + sign, "f32", type);
    }
  }
  compareCast("extf", "f16", "f64");
  compareCast("truncf", "f64", "bf16");
  compareCast("bitcast", "i32", "f32");
}

TEST_CASE("float ops treat NaN and the zeros as MLIR's folder does") {
  for (std::string name : {"addf", "subf", "mulf", "divf", "remf", "minimumf",
                           "maximumf", "minnumf", "maxnumf"})
    compareBinary("arith." + name, "f32", "f32");
  for (std::string name :
       {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
        "uge", "ult", "ule", "une", "uno", "true"})
    compareBinary("arith.cmpf " + name + ",", "f32", "i1");
  compareBinary("math.copysign", "f32", "f32");
  for (StringRef name :
       {"absf", "floor", "ceil", "trunc", "round", "roundeven", "sqrt"})
    compareUnary(name, "f32", "f32");
  for (StringRef name : {"isnan", "isinf", "isfinite", "isnormal"})
    compareUnary(name, "f32", "i1");
}

TEST_CASE("each function of math is the function of that name") {
  for (StringRef name : {"exp", "exp2", "log", "log2", "sin", "cos", "tan",
                         "atan", "tanh", "erf"})
    compareUnary(name, "f64", "f64", 1e-14);
  compareBinary("math.powf", "f64", "f64", 1e-14);
}

static std::string repeat(StringRef piece, size_t count) {
  return llvm::join(std::vector(count, piece), "");
}

TEST_CASE("upstream text that would exhaust the parser's stack is refused") {
  auto expectLimit = [](const std::string &prefix, StringRef words) {
    expectError(Program::parse(prefix + "\nfunc.func @f() { return }", "deep"),
                ErrorCode::LimitExceeded, words);
  };
  for (StringRef open : {"tuple<", "(", "tuple<() -> i1, ", "tuple<)"})
    expectLimit("!t = " + repeat(open, 100'000), "brackets nest");
  for (StringRef step : {"- ", "d0 + ", "d0 * ", "d0 mod ", "2floordiv "})
    expectLimit("#m = affine_map<(d0) -> (" + repeat(step, 100'000),
                "operators");

  std::string chain = "#a0 = 1", doubling = chain;
  for (int i = 0; i < 1000; ++i) {
    chain += formatv(" #a{1} = [#a{0}]", i, i + 1);
    doubling += formatv(" #a{1} = [#a{0}, #a{0}]", i, i + 1);
  }
  expectLimit(chain, "brackets nest");
  expectLimit(doubling, "expands to more than");
}

TEST_CASE("malformed axes of a linalg op are refused before MLIR sees them") {
  auto transpose = [](const std::string &axes) {
    return Program::parse(
        "func.func @f(%x: memref<2x2xf32>, %y: memref<2x2xf32>)\n"
        "    attributes {permutation = 1, dimensions = 2} {\n"
        "  linalg.transpose ins(%x : memref<2x2xf32>) "
        "outs(%y : memref<2x2xf32>)\n  permutation = " +
            axes + "\n  return }",
        "f");
  };
  expectValue(transpose("[ 0x1, // Then the rows.\n 0 ]"));
  for (std::string axes : {"", "1", "[1, 0", "[1 0]", "[1,]", "[i]", "[1.0]",
                           "[9223372036854775808]"})
    expectError(transpose(axes), ErrorCode::SyntaxError, "f:4:3: ");
}

TEST_CASE("a long upstream program is within every limit") {
  std::string text = "#set = affine_set<(d0) : (d0 - 1 <= 0, d0 >= 0)>\n"
                     "func.func @f(%i: index) {\n" +
                     repeat("affine.if affine_set<(d0) : (d0 <= 3)>(%i) { "
                            "affine.if #set(%i) {} }\n",
                            2000) +
                     "return }";
  expectValue(Program::parse(text, "long"));
}

TEST_CASE("names, access and signless types survive text and .vyb") {
  Program program = expectValue(Program::parse(R"(
    func.func @f(%in: memref<?x3xi8>, %0: memref<4xf32, strided<[2]>>,
                 %both: memref<i64>, %n: index) {
      %v = memref.load %both[] : memref<i64>
      memref.store %v, %both[] : memref<i64>
      %x = arith.sitofp %v : i64 to f32
      memref.store %x, %0[%n] : memref<4xf32, strided<[2]>>
      return
    })",
                                               "f.mlir"));
  for (const std::string &bytes : {program.print(), program.encode()})
    CHECK(
        StringRef(expectValue(Program::parse(bytes, "")).print())
            .contains("@f(%in: signless i8[?, 3], %arg1: write strided "
                      "f32[4], %both: read_write signless i64[], %n: index)"));
  CHECK(expectValue(program.getSignature()).parameters[2].location.str() ==
        "f.mlir:3:18");
}
