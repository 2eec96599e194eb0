#include "backends/floats/Probe.h"

#include "conform/reference/Reference.h"
#include "dialects/Builder.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "tests/backends/floats/FaultyDevice.h"
#include "tests/ir/core/Expect.h"

using namespace vyre;
using namespace vyre::test;

/// Probes the reference, running the probe's program as `spoil` leaves it.
static Result<FloatTraits>
probe(llvm::function_ref<void(mlir::ModuleOp)> spoil) {
  return probeFloats(
      [&](const Program &program, std::span<const Buffer> arguments) {
        OwnedModule owned = copyModule(program);
        REQUIRE(succeeded(inlineCalls(*owned.module)));
        spoil(*owned.module);
        return interpret(owned.module->lookupSymbol<FuncOp>("main"), arguments);
      });
}

TEST_CASE("the probe finds what each modelled device gets right") {
  for (const FaultyDevice &device : getFaultyDevices()) {
    INFO(std::string(device.name));
    FloatTraits found = expectValue(
        probe([&](mlir::ModuleOp module) { injectFaults(module, device); }));
    CHECK((found.f32 == device.traits.f32));
    CHECK((found.f64 == device.traits.f64));
    CHECK(found.zeroConstants);
  }
}

TEST_CASE("the probe finds a compiler that folds x + 0 or x * 0") {
  FloatTraits expected = FloatTraits::ieee();
  expected.zeroConstants = false;
  for (Opcode opcode : {Opcode::Add, Opcode::Mul}) {
    FloatTraits found = expectValue(probe([&](mlir::ModuleOp module) {
      module.walk([&](mlir::Operation *op) {
        if (getOpcode(op) == opcode && getConstantBits(op->getOperand(1)) == 0)
          op->getResult(0).replaceAllUsesWith(
              op->getOperand(opcode == Opcode::Add ? 0 : 1));
      });
    }));
    CHECK((found == expected));
  }
}

TEST_CASE("the probe refuses a device that lacks what every device must have") {
  for (std::string name : {"add", "mul", "floor", "cast"}) {
    Result<FloatTraits> found = probe([&](mlir::ModuleOp module) {
      module.walk([&](mlir::Operation *op) {
        if (op->getName().stripDialect() == name &&
            getDataType(op->getOperand(0)) == DataType::F64)
          op->getResult(0).replaceAllUsesWith(
              IrBuilder(op).constant(getDataType(op->getResult(0)), 0));
      });
    });
    expectError(found, ErrorCode::NoDevice, "'" + name + "' wrong in f64");
  }
}

TEST_CASE("the probe passes on the device's error") {
  expectError(probeFloats([](const Program &, std::span<const Buffer>) {
                return Result<std::vector<Buffer>>(
                    Error{ErrorCode::NoDevice, "unplugged"});
              }),
              ErrorCode::NoDevice, "unplugged");
}
