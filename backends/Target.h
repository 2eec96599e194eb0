#ifndef VYRE_BACKENDS_TARGET_H
#define VYRE_BACKENDS_TARGET_H

#include "backends/floats/Legalize.h"
#include "backends/runtime/DeviceInfo.h"

namespace vyre {

/// The cheapest way to a float `min` or `max` that a target gets right.
enum class Extremes : uint8_t {
  /// Choices between bits, in which a driver finds no `min` of its own.
  Bits,
  /// Choices between floats.
  Choices,
  /// IEEE 754's `minimum` and `maximum` on `f32`.
  Native,
};

/// The parameters that a backend gives to the shared passes.
struct Target {
  /// The backend's name.
  std::string name;
  /// A GPU runs a workgroup's invocations at once. A CPU runs a workgroup on
  /// one thread, several iterations at a time in vector lanes.
  bool isGpu = false;
  unsigned lanes = 1;
  unsigned vectorRegisters = 16;
  /// The CPU threads that work is cut up for. Any number may run it.
  int64_t threads = 1;
  /// Whether a workgroup may wait for one with a lower id.
  bool startsGroupsInOrder = false;
  /// Whether neighbouring accesses of a stated alignment become one.
  bool mergesAccesses = false;
  /// The most private memory that one kernel may declare, lanes included.
  uint64_t maxPrivateBytes = 0;
  DeviceInfo device = {};
  FloatTraits floats = {};
  Extremes extremes = Extremes::Bits;
  /// Whether the lowering hides from LLVM that a float's bits come from it.
  bool hidesBitcasts = false;
  /// Whether the SPIR-V becomes shader source. Not every language has the id of
  /// a subgroup, or an index of 64 bits.
  bool isForSource = false;

  bool hasAsyncCopies() const { return device.computeCapability >= 80; }
  /// Whether a multiply-add is one instruction, with no guard.
  bool hasNativeFloats() const {
    return floats.f32.subnormals && floats.f32.fma;
  }
};

} // namespace vyre

#endif // VYRE_BACKENDS_TARGET_H
