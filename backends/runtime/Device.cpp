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
