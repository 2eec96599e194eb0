#ifndef VYRE_BACKENDS_RUNTIME_DEVICEINFO_H
#define VYRE_BACKENDS_RUNTIME_DEVICEINFO_H

#include <cstdint>
#include <string>

namespace vyre {

/// What a device says of itself. The compiler derives its target from this.
struct DeviceInfo {
  std::string name;
  std::string driver;

  /// Invocations in a subgroup, if the device can shuffle and ballot in full
  /// subgroups of a known size; else 0.
  uint32_t subgroupSize = 0;
  uint32_t maxWorkgroupSize = 0;
  uint64_t maxWorkgroupBytes = 0;
  uint64_t maxBufferBytes = 0;
  /// The buffers that one dispatch may name.
  uint32_t maxKernelBuffers = 0;

  /// Atomics on 64-bit integers, in device and in workgroup memory.
  bool hasAtomics64 = false;
  bool hasWorkgroupAtomics64 = false;
  /// Atomic add on floats, in both kinds of memory.
  bool hasAtomicAddF32 = false;
  bool hasAtomicAddF64 = false;
  /// A subgroup can multiply 16 x 16 tiles of this type into f32.
  bool hasTensorF16 = false;
  bool hasTensorBF16 = false;

  /// CUDA: the compute capability, as in 90 for sm_90.
  uint32_t computeCapability = 0;
  /// CUDA: whether the device and its driver take `sm_90a`, and so `wgmma`.
  bool hasWarpgroupMma = false;
  /// Vulkan: the float controls that may be requested for both f32 and f64.
  bool canPreserveSignedZeroInfNan = false;
  bool canRoundToNearestEven = false;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_DEVICEINFO_H
