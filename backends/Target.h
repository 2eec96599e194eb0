#ifndef VYRE_BACKENDS_TARGET_H
#define VYRE_BACKENDS_TARGET_H

#include "backends/floats/Legalize.h"
#include "backends/runtime/DeviceInfo.h"

namespace vyre {

/// The parameters that a backend gives to the shared passes.
struct Target {
  /// The backend's name.
  std::string name;
  /// A GPU runs a workgroup's invocations at once. A CPU runs a workgroup on
  /// one thread, several iterations at a time in vector lanes.
  bool isGpu = false;
  unsigned lanes = 1;
  /// The most private memory that one kernel may declare, lanes included.
  uint64_t maxPrivateBytes = 0;
  DeviceInfo device = {};
  FloatTraits floats = {};
};

} // namespace vyre

#endif // VYRE_BACKENDS_TARGET_H
