// Buffers in a device's memory. Runtime.h has the functions that make them.

#ifndef VYRE_BACKENDS_RUNTIME_RESIDENT_H
#define VYRE_BACKENDS_RUNTIME_RESIDENT_H

#include "backends/runtime/Device.h"

namespace vyre {

/// A buffer of the block's first bytes, which keeps it and the device alive. It
/// is an ordinary host buffer if the device uses host memory.
Result<Buffer> makeResident(const std::shared_ptr<Device> &device,
                            Memory memory, DataType type,
                            std::vector<int64_t> shape,
                            std::vector<int64_t> strides = {});

/// Null unless the memory is this device's.
const Memory *findBlock(const DeviceMemory &memory, const Device &device);

/// The error for a buffer that is larger than the device allows.
Error describeOversize(size_t size, std::string_view subject,
                       const DeviceInfo &device);

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_RESIDENT_H
