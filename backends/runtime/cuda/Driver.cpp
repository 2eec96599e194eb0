#include "backends/runtime/cuda/Driver.h"

#include "backends/runtime/SharedLibrary.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::cuda;

Result<Driver> Driver::open() {
  VYRE_LET(library, SharedLibrary::open("libcuda.so.1", "the CUDA driver"));
  Driver driver{};
  Status status;
  auto find = [&](const char *name, auto &function) {
    if (status)
      status = library.find(name, function);
  };
  // A suffix names one signature for ever. The plain name is the oldest, which
  // in some cases takes 32-bit addresses.
  find("cuInit", driver.init);
  find("cuDriverGetVersion", driver.driverGetVersion);
  find("cuGetErrorName", driver.getErrorName);
  find("cuGetErrorString", driver.getErrorString);
  find("cuDeviceGetCount", driver.deviceGetCount);
  find("cuDeviceGet", driver.deviceGet);
  find("cuDeviceGetName", driver.deviceGetName);
  find("cuDeviceGetAttribute", driver.deviceGetAttribute);
  find("cuDevicePrimaryCtxRetain", driver.devicePrimaryCtxRetain);
  find("cuDevicePrimaryCtxRelease_v2", driver.devicePrimaryCtxRelease);
  find("cuCtxGetCurrent", driver.ctxGetCurrent);
  find("cuCtxGetDevice", driver.ctxGetDevice);
  find("cuCtxPushCurrent_v2", driver.ctxPushCurrent);
  find("cuCtxPopCurrent_v2", driver.ctxPopCurrent);
  find("cuModuleLoadDataEx", driver.moduleLoadDataEx);
  find("cuModuleUnload", driver.moduleUnload);
  find("cuModuleGetFunction", driver.moduleGetFunction);
  find("cuFuncGetAttribute", driver.funcGetAttribute);
  find("cuFuncSetAttribute", driver.funcSetAttribute);
  find("cuMemAlloc_v2", driver.memAlloc);
  find("cuMemFree_v2", driver.memFree);
  find("cuPointerGetAttribute", driver.pointerGetAttribute);
  find("cuMemcpyHtoDAsync_v2", driver.memcpyHtoDAsync);
  find("cuMemcpyDtoHAsync_v2", driver.memcpyDtoHAsync);
  find("cuMemsetD8Async", driver.memsetD8Async);
  find("cuStreamCreate", driver.streamCreate);
  find("cuStreamDestroy_v2", driver.streamDestroy);
  find("cuStreamGetCtx", driver.streamGetCtx);
  find("cuStreamIsCapturing", driver.streamIsCapturing);
  find("cuThreadExchangeStreamCaptureMode",
       driver.threadExchangeStreamCaptureMode);
  find("cuStreamSynchronize", driver.streamSynchronize);
  find("cuLaunchKernel", driver.launchKernel);
  VYRE_TRY(status);
  find("cuGraphCreate", driver.graphCreate);
  find("cuGraphDestroy", driver.graphDestroy);
  find("cuGraphAddKernelNode", driver.graphAddKernelNode);
  find("cuGraphInstantiateWithFlags", driver.graphInstantiateWithFlags);
  find("cuGraphExecDestroy", driver.graphExecDestroy);
  find("cuGraphExecKernelNodeSetParams", driver.graphExecKernelNodeSetParams);
  find("cuGraphLaunch", driver.graphLaunch);
  driver.hasGraphs = static_cast<bool>(status);

  if (Status started = driver.check(driver.init(0), "start"); !started)
    return Error{ErrorCode::NoDevice, started.error().message};
  return driver;
}

static ErrorCode classify(Code code) {
  switch (code) {
  case Code::OutOfMemory:
    return ErrorCode::OutOfMemory;
  case Code::DeviceUnavailable:
  case Code::JitCompilerNotFound:
  case Code::JitCompilationDisabled:
    return ErrorCode::NoDevice;
  case Code::NoBinaryForGpu:
  case Code::UnsupportedPtxVersion:
  case Code::LaunchOutOfResources:
    return ErrorCode::UnsupportedByBackend;
  default:
    return ErrorCode::DeviceFault;
  }
}

Error Driver::describe(Code code, std::string_view action) const {
  const char *name = nullptr;
  const char *text = nullptr;
  getErrorName(code, &name);
  getErrorString(code, &text);
  return Error{classify(code),
               "the CUDA driver cannot " + std::string(action) + ": " +
                   (text ? text : "unknown error") + " (" +
                   (name ? name : std::to_string(static_cast<int>(code))) +
                   ")"};
}
