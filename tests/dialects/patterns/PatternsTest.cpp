// The fields of a record, and the names of forms that were not lifted.

#include "conform/cases/random/Sample.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Lifting.h>

using namespace vyre;
using namespace vyre::test;

static std::vector<Pattern> findIn(const std::string &text) {
  return expectValue(
             explainLifting(expectValue(Program::parse(text, "f.mlir"))))
      .lifted;
}

TEST_CASE("a record has its operands, sizes, parameters and place as data") {
  std::vector<Pattern> found = findIn(R"(
vyre.func @f(%a: f16[%m, 8], %b: f16[8, %n]) -> f16[?, ?] {
  %c = alloc [%m, %n] : f16
  matmul %a, %b, %c : f16
  return %c : f16[?, ?]
})");
  REQUIRE(found.size() == 1);
  CHECK(found[0].kind == PatternKind::Matmul);
  CHECK(found[0].location.str() == "f.mlir:4:3");
  CHECK(found[0].operands ==
        std::vector<PatternOperand>{
            {"left", "a", DataType::F16, {"f.mlir", 2, 14}},
            {"right", "b", DataType::F16, {"f.mlir", 2, 30}},
            {"output", "", DataType::F16, {"f.mlir", 3, 8}}});
  CHECK(found[0].sizes == std::vector<PatternSize>{{"rows", "m"},
                                                   {"columns", "n"},
                                                   {"depth", "8", 8}});
  CHECK(found[0].parameters ==
        std::vector<PatternParameter>{{"sum", "add"}, {"product", "mul"}});
}

TEST_CASE("a library op is named as what it is") {
  for (auto [op, kind] :
       std::initializer_list<std::pair<std::string, PatternKind>>{
           {"%r = dot %v, %v", PatternKind::Dot},
           {"outer %v, %v, %y", PatternKind::OuterProduct},
           {"batch_matmul %p, %p, %q", PatternKind::BatchMatmul},
           {"head_matmul %p, %p, %q", PatternKind::HeadMatmul},
           {"softmax %x, %y", PatternKind::Softmax},
           {"rms_norm %x, %v, %e, %y", PatternKind::RmsNorm},
           {"layer_norm %x, %v, %w, %e, %y", PatternKind::LayerNorm},
           {"swiglu %x, %z, %y", PatternKind::SwiGlu}}) {
    INFO(op);
    bool returns = op.starts_with('%');
    std::vector<Pattern> found =
        findIn("vyre.func @f(%x: f32[%n, %n], %z: f32[%n, %n], %v: f32[%n], "
               "%w: f32[%n], %e: f32, "
               "%y: write f32[%n, %n], %p: f32[%n, %n, %n], %q: write f32[%n, "
               "%n, %n]) -> f32 {" +
               op + " : f32 return " + (returns ? "%r" : "%e") + " : f32 }");
    REQUIRE(found.size() == 1);
    CHECK(getName(found[0].kind) == getName(kind));
  }
}

TEST_CASE("every record of a random program has a kind and a place") {
  size_t count = 0;
  for (uint64_t number = 0; number < 150; ++number) {
    INFO(number);
    for (const Pattern &pattern :
         findIn(expectValue(conform::generateSample(1, number)).program)) {
      ++count;
      CHECK(getName(pattern.kind) != "Unknown");
      CHECK(pattern.location.line != 0);
    }
  }
  CHECK(count != 0);
}
