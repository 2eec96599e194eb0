// A model of a device that gets wrong all that its traits allow it to.

#ifndef VYRE_TESTS_BACKENDS_FLOATS_FAULTYDEVICE_H
#define VYRE_TESTS_BACKENDS_FLOATS_FAULTYDEVICE_H

#include "backends/floats/Legalize.h"

namespace vyre::test {

/// Where a device without `subnormals` flushes.
enum class Flushing : uint8_t {
  Everywhere,
  Operands,
  Results,
  /// At about half of the places, and not the same ones in equal ops.
  Erratically,
};

struct FaultyDevice {
  const char *name;
  FloatTraits traits;
  Flushing flushing = Flushing::Everywhere;
};

/// Devices that between them reach every rule.
llvm::ArrayRef<FaultyDevice> getFaultyDevices();

/// Whether the op is lowered to a float instruction, and not to work on bits.
bool isFloatInstruction(mlir::Operation *op);

/// Rewrites a module so that the reference computes what `device` would.
void injectFaults(mlir::ModuleOp module, const FaultyDevice &device);

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_FLOATS_FAULTYDEVICE_H
