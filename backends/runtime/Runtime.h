// What the compiler needs of the runtime: to open a device, and to turn a Plan
// into an Executable on it.

#ifndef VYRE_BACKENDS_RUNTIME_RUNTIME_H
#define VYRE_BACKENDS_RUNTIME_RUNTIME_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/Plan.h"

#include <vyre/Executable.h>

namespace vyre {

class Device;

/// `threads` of 0 means one per processor that the process may use.
Result<std::shared_ptr<Device>> openCpuDevice(unsigned threads);

/// These load their driver at run time, and fail with `NoDevice` without one.
/// Ordinals count usable devices, real GPUs first.
Result<std::shared_ptr<Device>> openVulkanDevice(unsigned ordinal);
Result<std::shared_ptr<Device>> openCudaDevice(unsigned ordinal);

/// A device that works in the caller's `CUcontext` and `CUstream`. Null means
/// the thread's current context, and its default stream.
Result<std::shared_ptr<Device>> adoptCudaDevice(void *context, void *stream);

const DeviceInfo &getInfo(const Device &device);

/// As the functions `allocate`, `wrap` and `wait` of `Backend`.
Result<Buffer> allocateOn(const std::shared_ptr<Device> &device, DataType type,
                          std::vector<int64_t> shape);
Result<Buffer> wrapOn(const std::shared_ptr<Device> &device, DataType type,
                      std::vector<int64_t> shape, void *address,
                      std::vector<int64_t> strides,
                      std::shared_ptr<void> owner);
Status waitFor(Device &device);

/// Loads the Plan's constants onto the device. A GPU's driver compiles each
/// kernel when it is first launched.
Result<std::unique_ptr<Executable>> loadPlan(plan::Plan plan,
                                             std::shared_ptr<Device> device);

/// The time that the driver took, whenever it was, to compile the kernels that
/// `invocation` has launched. It is 0 for one that is not of a Plan.
double getDriverCompileMilliseconds(const Invocation &invocation);

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_RUNTIME_H
