// Malformed upstream text that MLIR's parsers and verifiers crash on, or
// accept.

#include "ir/Screen.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Program.h>

using namespace vyre;
using namespace vyre::test;

/// `op` stands on line 7, and `after` starts on line 9.
static std::string wrap(const std::string &op, const std::string &after = "") {
  return R"(!F = f32 !A = memref<4x!F> !M = memref<4x4xf32> !K = memref<4xi32>
#id = affine_map<(i) -> (i)> #none = affine_map<(i, j, k) -> ()>
#each = "parallel" #good = {indexing_maps = [#id], iterator_types = [#each]}
#exp = #linalg.elementwise_kind<exp>
func.func @f(%a: !A, %m: !M, %k: !K, %b: memref<4xi1>, %s: memref<f32>,
             %x: !F, %i: index) {
)" + op + "\nreturn }\n" +
         after;
}

static void expectRefusal(const std::string &op, const std::string &words,
                          ErrorCode code = ErrorCode::SyntaxError) {
  INFO(op);
  for (const std::string &part : {words, std::string("f:7:")}) {
    expectError(Program::parse(wrap(op), "f"), code, part);
    expectError(screenParts(wrap(op), "f", ""), code, part);
  }
}

static std::string generic(const std::string &traits) {
  return "linalg.generic " + traits +
         " outs(%a : !A) { ^bb0(%p: f32): linalg.yield %p : f32 }";
}

TEST_CASE("the iterator types of linalg.generic must be strings") {
  expectValue(Program::parse(wrap(generic("#good")), "f"));
  for (std::string type :
       {"1", "[#each]", "#id", "#linalg.iterator_type<parallel>"})
    expectRefusal(generic("{indexing_maps = [#id], iterator_types = [#each, " +
                          type + "]}"),
                  "iterator type in quotes");
}

TEST_CASE("what a parser would cast without a check is refused") {
  expectRefusal("linalg.fill <1> ins(%x : f32) outs(%a : !A)", "properties");
  expectRefusal("linalg.map { arith.negf } ins(%x : !F) outs(%a : !A)",
                "memref type");
  expectRefusal("linalg.reduce { arith.addf } dimensions = [0]", "an output");
  expectRefusal("%r = memref.generic_atomic_rmw %a[%i] : f32 { ^bb0(%p: f32): "
                "memref.atomic_yield %p : f32 }",
                "memref type");
  expectRefusal("%r = memref.alloc() {a = array<index: 1>} : !A", "not index");
}

TEST_CASE("linalg.elementwise needs the types of its kind") {
  expectValue(Program::parse(
      wrap("linalg.elementwise kind = #exp ins(%a : !A) outs(%a : !A)"), "f"));
  for (std::string rest :
       {"#exp ins(%k : !K)",
        "#linalg.elementwise_kind<add> ins(%a, %k : !A, !K)",
        "#linalg.elementwise_kind<div_unsigned> ins(%a, %a : !A, !A)",
        "#linalg.elementwise_kind<sub> ins(%b, %b : memref<4xi1>, "
        "memref<4xi1>)"})
    expectRefusal("linalg.elementwise kind = " + rest + " outs(%a : !A)",
                  "these types", ErrorCode::InvalidProgram);
}

TEST_CASE("a batched product needs types that it can multiply") {
  for (std::string op : {"batch_matmul", "batch_reduce_matmul"})
    expectRefusal("linalg." + op + " ins(%i, %i : index, index) outs(%m : !M)",
                  "this type", ErrorCode::InvalidProgram);
}

TEST_CASE("the bounds of an affine loop need their operands") {
  std::string text = R"(func.func @f() {
    "affine.for"() <{lowerBoundMap = affine_map<(i) -> (i)>, step = 1 : index,
      upperBoundMap = affine_map<(i) -> (i)>,
      operandSegmentSizes = array<i32: 0, 0, 0>}> ({
      ^bb0(%j: index): affine.yield }) : () -> ()
    return })";
  expectError(Program::parse(text, "f"), ErrorCode::InvalidProgram,
              "an operand for each input");
  expectError(screenParts(text, "f", ""), ErrorCode::InvalidProgram,
              "an operand for each input");
}

TEST_CASE("a name, a location or a frontend's attribute may spell any op") {
  expectValue(Program::parse(R"(
    func.func @"tensor.fill"(%x: f32)
        attributes {a.b = #a.op<tensor.empty>, a.c = #a.type<array<index>>} {
      return loc("tensor.fill_"("m.py":3:1))
    })",
                             "f"));
}

TEST_CASE("a resource or an affine dimension may spell any op") {
  std::string text = R"(
    memref.global constant @w : memref<1xf32> = dense_resource<tensor.weight>
    #map = affine_map<(tensor.i)[linalg.map] -> (tensor.i + linalg.map)>
    #set = affine_set<(tensor.i) : (tensor.i >= 0, tensor.i <= 4)>
    {-# dialect_resources: {builtin: {tensor.weight: "0x040000000000803F"}} #-}
    func.func @f() {
      %w = memref.get_global @w : memref<1xf32>
  )";
  expectValue(Program::parse(text + "return }", "f"));
  expectError(Program::parse(text + "tensor.pad %w }", "f"),
              ErrorCode::UnknownOp, "'tensor.pad' has no counterpart");
}

TEST_CASE("an op that is never imported is refused before its parser runs") {
  for (std::string op : {"linalg.pack", "affine.dma_start", "tensor.pad"})
    expectRefusal(op + " %a", "no counterpart", ErrorCode::UnknownOp);
  expectRefusal(R"("tensor.pad"(%a) : (!A) -> ())", "no counterpart",
                ErrorCode::UnknownOp);
  expectValue(Program::parse(
      wrap("%r = memref.alloc() {tensor.a, tensor.b = 1} : !A"), "f"));
}

TEST_CASE("what a verifier would assume is checked first") {
  for (std::string maps : {"", "#id", "#none, #none, #none"})
    expectRefusal("linalg.matmul indexing_maps = [" + maps +
                      "] ins(%m, %m : !M, !M) outs(%m : !M)",
                  "an indexing map", ErrorCode::InvalidProgram);
  expectRefusal("linalg.dot {linalg.memoized_indexing_maps = [1]} "
                "ins(%a, %a : !A, !A) outs(%s : memref<f32>)",
                "not its maps", ErrorCode::InvalidProgram);
  expectRefusal("%r = scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> "
                "f32 { scf.reduce(%x : f32) { scf.reduce.return %x : f32 } }",
                "2 arguments", ErrorCode::InvalidProgram);
}

TEST_CASE("an affine loop needs a positive step") {
  for (std::string loop : {"affine.for %j = 0 to 4 step 0 {}",
                           "affine.parallel (%j) = (0) to (4) step (0) {}"})
    expectError(Program::parse(wrap(loop), "f"), ErrorCode::InvalidProgram,
                "positive step");
}

TEST_CASE("a blob's alignment is a small power of 2") {
  auto parse = [](const std::string &alignment) {
    return Program::parse(wrap("", "{-# dialect_resources: {builtin: {a: \"0x" +
                                       alignment + "01\"}} #-}"),
                          "f");
  };
  expectValue(parse("40000000"));
  for (std::string alignment : {"00000000", "00000080"})
    expectError(parse(alignment), ErrorCode::SyntaxError, "f:9:");
}
