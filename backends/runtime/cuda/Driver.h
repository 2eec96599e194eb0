// The part of the CUDA driver API that vyre uses, declared here so that the
// build needs no toolkit.

#ifndef VYRE_BACKENDS_RUNTIME_CUDA_DRIVER_H
#define VYRE_BACKENDS_RUNTIME_CUDA_DRIVER_H

#include <vyre/Error.h>

namespace vyre::cuda {

using ContextHandle = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;
using StreamHandle = struct OpaqueStream *;
using GraphHandle = struct OpaqueGraph *;
using GraphExecHandle = struct OpaqueGraphExec *;
using NodeHandle = struct OpaqueNode *;
using DeviceHandle = int;
using Address = unsigned long long;

// The driver's enums are as wide as an int.
enum class Code : int {
  Success = 0,
  OutOfMemory = 2,
  DeviceUnavailable = 46,
  NoBinaryForGpu = 209,
  JitCompilerNotFound = 221,
  UnsupportedPtxVersion = 222,
  JitCompilationDisabled = 223,
  LaunchOutOfResources = 701,
};

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxGridX = 5,
  MaxSharedMemoryPerBlock = 8,
  WarpSize = 10,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  MaxSharedMemoryPerBlockOptIn = 97,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  MaxDynamicSharedBytes = 8,
};

enum class PointerAttribute : int {
  DevicePointer = 3,
  RangeStart = 11,
  RangeSize = 12,
};

enum class CaptureMode : int { Global = 0, Relaxed = 2 };

enum class CaptureStatus : int { None = 0, Active = 1 };

enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

/// A stream that does not wait for the application's default stream.
inline constexpr unsigned nonBlockingStream = 1;

/// The handle that names a different stream on each thread.
inline constexpr uintptr_t perThreadStream = 2;

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
  FunctionHandle function = nullptr;
  unsigned gridX = 1, gridY = 1, gridZ = 1;
  unsigned blockX = 1, blockY = 1, blockZ = 1;
  unsigned dynamicSharedBytes = 0;
  void **parameters = nullptr;
  void **extra = nullptr;
};

/// Each member is the entry point whose name adds "cu", as of CUDA 11.
struct Driver {
  Code (*init)(unsigned flags);
  Code (*driverGetVersion)(int *version);
  Code (*getErrorName)(Code code, const char **name);
  Code (*getErrorString)(Code code, const char **text);

  Code (*deviceGetCount)(int *count);
  Code (*deviceGet)(DeviceHandle *device, int ordinal);
  Code (*deviceGetName)(char *name, int room, DeviceHandle device);
  Code (*deviceGetAttribute)(int *value, DeviceAttribute attribute,
                             DeviceHandle device);
  Code (*devicePrimaryCtxRetain)(ContextHandle *context, DeviceHandle device);
  Code (*devicePrimaryCtxRelease)(DeviceHandle device);
  Code (*ctxGetCurrent)(ContextHandle *context);
  Code (*ctxGetDevice)(DeviceHandle *device);
  Code (*ctxPushCurrent)(ContextHandle context);
  Code (*ctxPopCurrent)(ContextHandle *context);

  Code (*moduleLoadDataEx)(ModuleHandle *module, const void *image,
                           unsigned optionCount, JitOption *options,
                           void **values);
  Code (*moduleUnload)(ModuleHandle module);
  Code (*moduleGetFunction)(FunctionHandle *function, ModuleHandle module,
                            const char *name);
  Code (*funcGetAttribute)(int *value, FunctionAttribute attribute,
                           FunctionHandle function);
  Code (*funcSetAttribute)(FunctionHandle function, FunctionAttribute attribute,
                           int value);

  Code (*memAlloc)(Address *address, size_t size);
  Code (*memFree)(Address address);
  Code (*pointerGetAttribute)(void *value, PointerAttribute attribute,
                              Address address);
  Code (*memcpyHtoDAsync)(Address to, const void *from, size_t size,
                          StreamHandle stream);
  Code (*memcpyDtoHAsync)(void *to, Address from, size_t size,
                          StreamHandle stream);
  Code (*memsetD8Async)(Address to, unsigned char value, size_t size,
                        StreamHandle stream);

  Code (*streamCreate)(StreamHandle *stream, unsigned flags);
  Code (*streamDestroy)(StreamHandle stream);
  Code (*streamGetCtx)(StreamHandle stream, ContextHandle *context);
  Code (*streamIsCapturing)(StreamHandle stream, CaptureStatus *status);
  Code (*threadExchangeStreamCaptureMode)(CaptureMode *mode);
  Code (*streamSynchronize)(StreamHandle stream);
  Code (*launchKernel)(FunctionHandle function, unsigned gridX, unsigned gridY,
                       unsigned gridZ, unsigned blockX, unsigned blockY,
                       unsigned blockZ, unsigned dynamicSharedBytes,
                       StreamHandle stream, void **parameters, void **extra);

  /// Whether the driver, of CUDA 11.4 or later, has the functions below.
  bool hasGraphs;
  Code (*graphCreate)(GraphHandle *graph, unsigned flags);
  Code (*graphDestroy)(GraphHandle graph);
  Code (*graphAddKernelNode)(NodeHandle *node, GraphHandle graph,
                             const NodeHandle *dependencies, size_t count,
                             const KernelNode *description);
  Code (*graphInstantiateWithFlags)(GraphExecHandle *instance,
                                    GraphHandle graph,
                                    unsigned long long flags);
  Code (*graphExecDestroy)(GraphExecHandle instance);
  Code (*graphExecKernelNodeSetParams)(GraphExecHandle instance,
                                       NodeHandle node,
                                       const KernelNode *description);
  Code (*graphLaunch)(GraphExecHandle instance, StreamHandle stream);

  /// Loads and initialises the driver. Fails with `NoDevice`.
  static Result<Driver> open();

  /// Success, or an error saying that the driver could not do `action`.
  Status check(Code code, std::string_view action) const {
    return code == Code::Success ? Status() : describe(code, action);
  }
  Error describe(Code code, std::string_view action) const;
};

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_DRIVER_H
