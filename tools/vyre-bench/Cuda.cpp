#include "tools/vyre-bench/Cuda.h"

#include "backends/runtime/SharedLibrary.h"
#include "backends/runtime/cuda/Driver.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::cuda;

static constexpr const char *emptyKernel = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry empty() { ret; }
)";

/// Makes the first device's primary context current, until the last copy of the
/// pointer goes. What is made in it lasts until `nvvm` closes.
static Result<std::shared_ptr<Driver>> enterContext() {
  VYRE_LET(driver, Driver::open());
  DeviceHandle device = 0;
  ContextHandle context = nullptr;
  VYRE_TRY(driver.check(driver.deviceGet(&device, 0), "find a device"));
  VYRE_TRY(driver.check(driver.devicePrimaryCtxRetain(&context, device),
                        "open the device"));
  VYRE_TRY(driver.check(driver.ctxPushCurrent(context), "enter a context"));
  return std::shared_ptr<Driver>(new Driver(driver), [device](Driver *owned) {
    ContextHandle popped = nullptr;
    owned->ctxPopCurrent(&popped);
    owned->devicePrimaryCtxRelease(device);
    delete owned;
  });
}

Result<std::function<Status()>> bench::prepareRawLaunch() {
  VYRE_LET(driver, enterContext());
  ModuleHandle module = nullptr;
  FunctionHandle kernel = nullptr;
  StreamHandle stream = nullptr;
  VYRE_TRY(driver->check(
      driver->moduleLoadDataEx(&module, emptyKernel, 0, nullptr, nullptr),
      "load an empty kernel"));
  VYRE_TRY(driver->check(driver->moduleGetFunction(&kernel, module, "empty"),
                         "find the empty kernel"));
  VYRE_TRY(driver->check(driver->streamCreate(&stream, nonBlockingStream),
                         "create a stream"));
  return [driver = driver, kernel, stream]() -> Status {
    Code code = driver->launchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream,
                                     nullptr, nullptr);
    if (code == Code::Success)
      code = driver->streamSynchronize(stream);
    return driver->check(code, "run the empty kernel");
  };
}

Result<double> bench::getCudaMemoryInUse() {
  VYRE_LET(driver, enterContext());
  VYRE_LET(library, SharedLibrary::open("libcuda.so.1", "the CUDA driver"));
  Code (*getInfo)(size_t *free, size_t *total) = nullptr;
  VYRE_TRY(library.find("cuMemGetInfo_v2", getInfo));
  size_t free = 0, total = 0;
  VYRE_TRY(driver->check(getInfo(&free, &total), "measure its memory"));
  return static_cast<double>(total - free);
}
