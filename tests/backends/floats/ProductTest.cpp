// No tool compiles for a flushing device that is not at hand, so this sets up
// the target itself.

#include "backends/BackendKind.h"
#include "dialects/Builder.h"
#include "tests/ir/core/Expect.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::test;

static constexpr std::string_view product = R"(
vyre.func @main(%a: f32[%m, %k], %b: f32[%k, %n], %c: write f32[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%i, %j) in (%m, %n) {
    %total = for %t = %c0 to %k carry(%sum = %zero : f32) {
      %left = load %a[%i, %t] : f32
      %right = load %b[%t, %j] : f32
      %next = fma %left, %right, %sum : f32
      yield %next : f32
    }
    store %total, %c[%i, %j] : f32
  }
})";

TEST_CASE("an f32 product has steps with no guard on a device that flushes") {
  Target target = getSpirvKind().getNominalTarget();
  target.floats = FloatTraits::ieee();
  target.floats.f32.subnormals = false;

  // A guard would stand between one step of a sum and the next.
  size_t unguarded = 0;
  auto count = [&](ModuleOp module) {
    module.walk([&](Operation *op) {
      unguarded += getOpcode(op) == Opcode::Fma &&
                   getOpcode(op->getOperand(2).getDefiningOp()) == Opcode::Fma;
    });
    // The later passes would only take time.
    return failure();
  };
  auto edit = [&](std::vector<NamedPass> &passes) {
    for (NamedPass &pass : passes)
      if (pass.argument == "vyre-spirv-lower-kernels")
        pass.run = count;
  };
  CHECK_FALSE(getSpirvKind().compile(
      expectValue(Program::parse(product, "product")), "main", target, edit));
  // The largest tile has 8 x 8 sums an invocation, and 16 steps at a time.
  CHECK(unguarded >= 8 * 8 * 15);
}
