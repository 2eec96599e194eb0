#include "backends/floats/Probe.h"

#include "conform/reference/Reference.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "tests/backends/floats/FaultyDevice.h"
#include "tests/ir/core/Expect.h"

using namespace vyre;
using namespace vyre::test;

TEST_CASE("the probe finds what each modelled device gets right") {
  for (const FaultyDevice &device : getFaultyDevices()) {
    INFO(std::string(device.name));
    FloatTraits found = expectValue(probeFloats(
        [&](const Program &program, std::span<const Buffer> arguments) {
          OwnedModule owned = copyModule(program);
          REQUIRE(succeeded(inlineCalls(*owned.module)));
          injectFaults(*owned.module, device);
          return interpret(owned.module->lookupSymbol<FuncOp>("main"),
                           arguments);
        }));
    CHECK((found.f32 == device.traits.f32));
    CHECK((found.f64 == device.traits.f64));
  }
}

TEST_CASE("the probe grants nothing to a device that writes nothing") {
  FloatTraits found =
      expectValue(probeFloats([](const Program &, std::span<const Buffer>) {
        return Result<std::vector<Buffer>>(std::vector<Buffer>());
      }));
  CHECK((found == FloatTraits()));
}

TEST_CASE("the probe passes on the device's error") {
  expectError(probeFloats([](const Program &, std::span<const Buffer>) {
                return Result<std::vector<Buffer>>(
                    Error{ErrorCode::NoDevice, "unplugged"});
              }),
              ErrorCode::NoDevice, "unplugged");
}
