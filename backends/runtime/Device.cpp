#include "backends/runtime/Device.h"

#include "backends/runtime/Runtime.h"

using namespace vyre;

const DeviceInfo &vyre::getInfo(const Device &device) {
  return device.getInfo();
}

Error vyre::describeForeignKernel(const plan::Kernel &kernel,
                                  const DeviceInfo &device) {
  return {ErrorCode::InvalidArgument,
          "kernel '" + kernel.name + "' was not compiled for a device like " +
              device.name,
          kernel.location};
}

Error vyre::describeMissingDevice(std::string_view driver, unsigned ordinal,
                                  size_t count) {
  std::string message = "there is no usable " + std::string(driver) + " device";
  if (count != 0)
    message += " " + std::to_string(ordinal) + "; the last is " +
               std::to_string(count - 1);
  return {ErrorCode::NoDevice, message};
}

Status vyre::checkWorkgroup(const plan::Kernel &kernel,
                            const DeviceInfo &device, uint32_t limit) {
  if (kernel.workgroupSize > limit)
    return Error{ErrorCode::UnsupportedByBackend,
                 "a workgroup of this kernel has " +
                     std::to_string(kernel.workgroupSize) +
                     " invocations, but " + device.name + " can run " +
                     std::to_string(limit),
                 kernel.location};
  if (kernel.subgroupSize != 0 && kernel.subgroupSize != device.subgroupSize)
    return Error{ErrorCode::UnsupportedByBackend,
                 device.name + " cannot divide a workgroup of " +
                     std::to_string(kernel.workgroupSize) +
                     " into subgroups of " +
                     std::to_string(kernel.subgroupSize),
                 kernel.location};
  return {};
}

Error vyre::locate(Error error, const Location &location) {
  if (error.location == Location())
    error.location = location;
  return error;
}
