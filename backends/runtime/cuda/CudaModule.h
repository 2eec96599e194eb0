#ifndef VYRE_BACKENDS_RUNTIME_CUDA_CUDAMODULE_H
#define VYRE_BACKENDS_RUNTIME_CUDA_CUDAMODULE_H

#include "backends/runtime/cuda/CudaStream.h"

namespace vyre::cuda {

/// What a device and its driver allow, beyond `DeviceInfo`.
struct Limits {
  uint32_t maxGroups = 0;
  uint32_t maxDynamicSharedBytes = 0;
  /// As in 12040 for CUDA 12.4.
  int driverVersion = 0;
};

/// Has the driver compile a `PtxKernel`. `context` must outlive the result.
Result<Function> loadFunction(const Context &context, const DeviceInfo &info,
                              const plan::Kernel &kernel);

/// Refuses what the device is known not to run, and compiles nothing yet. All
/// the references must outlive the module.
Result<std::unique_ptr<Module>> createModule(const Context &context,
                                             const DeviceInfo &info,
                                             const Limits &limits,
                                             const Function &zero,
                                             const plan::Plan &plan);

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_CUDAMODULE_H
