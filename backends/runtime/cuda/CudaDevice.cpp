// An NVIDIA GPU: through its primary context, which the application may share,
// or through the application's own context and stream.

#include "backends/runtime/Runtime.h"
#include "backends/runtime/cuda/CudaModule.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <array>

using namespace vyre;
using namespace vyre::cuda;

/// Every driver takes 4 KiB of kernel parameters.
static constexpr uint32_t maxParameters = 4096 / sizeof(uint64_t);

namespace {
class CudaDevice final : public Device {
public:
  explicit CudaDevice(const Driver &driver) : context{driver} {}
  ~CudaDevice() override {
    zero = {};
    if (!isPrimary)
      return;
    if (context.stream)
      context.call(&Driver::streamDestroy, context.stream);
    context.driver.devicePrimaryCtxRelease(handle);
  }

  Status open(unsigned ordinal);
  Status adopt(ContextHandle given, StreamHandle stream);

  const DeviceInfo &getInfo() const override { return info; }
  Result<Memory> allocate(size_t size) override;
  Result<Memory> wrap(uint64_t address, size_t size,
                      std::shared_ptr<void> owner) override;
  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override;
  Stream *getTransferStream() override { return transfers.get(); }
  Status wait() override { return context.wait(); }

private:
  Status describe();
  Status start();
  Result<uint32_t> getAttribute(DeviceAttribute attribute) const;

  Context context;
  DeviceHandle handle = 0;
  /// Whether it has retained the primary context, and so owns the stream.
  bool isPrimary = false;
  DeviceInfo info;
  Limits limits;
  Function zero;
  std::unique_ptr<Stream> transfers;
};
} // namespace

Result<uint32_t> CudaDevice::getAttribute(DeviceAttribute attribute) const {
  const Driver &driver = context.driver;
  int value = 0;
  VYRE_TRY(driver.check(driver.deviceGetAttribute(&value, attribute, handle),
                        "describe the device"));
  return static_cast<uint32_t>(value);
}

Status CudaDevice::describe() {
  const Driver &driver = context.driver;
  std::array<char, 256> name{};
  VYRE_TRY(
      driver.check(driver.deviceGetName(name.data(), name.size() - 1, handle),
                   "name the device"));
  int version = 0;
  VYRE_TRY(driver.check(driver.driverGetVersion(&version), "give its version"));
  VYRE_LET(major, getAttribute(DeviceAttribute::ComputeCapabilityMajor));
  VYRE_LET(minor, getAttribute(DeviceAttribute::ComputeCapabilityMinor));
  VYRE_LET(warpSize, getAttribute(DeviceAttribute::WarpSize));
  VYRE_LET(threads, getAttribute(DeviceAttribute::MaxThreadsPerBlock));
  VYRE_LET(shared, getAttribute(DeviceAttribute::MaxSharedMemoryPerBlock));
  VYRE_LET(grid, getAttribute(DeviceAttribute::MaxGridX));
  VYRE_LET(optIn, getAttribute(DeviceAttribute::MaxSharedMemoryPerBlockOptIn));

  limits = {grid, optIn, version};
  info.name = name.data();
  info.driver = "CUDA " + std::to_string(version / 1000) + "." +
                std::to_string(version % 1000 / 10);
  info.computeCapability = major * 10 + minor;
  info.subgroupSize = warpSize;
  info.maxWorkgroupSize = threads;
  info.maxWorkgroupBytes = shared;
  info.maxBufferBytes = INT64_MAX;
  // The other half is left for scalars.
  info.maxKernelBuffers = maxParameters / 2;
  info.hasAtomics64 = true;
  info.hasWorkgroupAtomics64 = true;
  info.hasAtomicAddF32 = true;
  info.hasAtomicAddF64 = info.computeCapability >= 60;
  info.hasTensorF16 = info.computeCapability >= 70;
  info.hasTensorBF16 = info.computeCapability >= 80;
  info.hasWarpgroupMma = info.computeCapability == 90 && version >= 12000;
  return {};
}

Status CudaDevice::start() {
  transfers = createStream(context, limits.maxGroups, {});
  VYRE_LET(function, loadFunction(context, info, getZeroKernel()));
  zero = std::move(function);
  return {};
}

Status CudaDevice::open(unsigned ordinal) {
  const Driver &driver = context.driver;
  int count = 0;
  VYRE_TRY(driver.check(driver.deviceGetCount(&count), "count its devices"));
  if (ordinal >= static_cast<unsigned>(count))
    return describeMissingDevice("CUDA", ordinal, count);
  VYRE_TRY(driver.check(driver.deviceGet(&handle, static_cast<int>(ordinal)),
                        "find the device"));
  VYRE_TRY(describe());
  VYRE_TRY(driver.check(driver.devicePrimaryCtxRetain(&context.handle, handle),
                        "open " + info.name));
  isPrimary = true;
  StreamHandle stream = nullptr;
  VYRE_TRY(context.require("create a stream", &Driver::streamCreate, &stream,
                           nonBlockingStream));
  context.stream = stream;
  return start();
}

Status CudaDevice::adopt(ContextHandle given, StreamHandle stream) {
  const Driver &driver = context.driver;
  if (!given)
    VYRE_TRY(driver.check(driver.ctxGetCurrent(&given), "find the context"));
  if (!given)
    return Error{
        ErrorCode::InvalidArgument,
        "no CUDA context was given, and none is current on this thread"};
  // Each thread would take this for a stream of its own, and so lose the order.
  if (reinterpret_cast<uintptr_t>(stream) == perThreadStream)
    return Error{ErrorCode::InvalidArgument,
                 "CUDA's per-thread stream cannot be adopted; create one"};
  context.handle = given;
  context.stream = stream;
  ContextHandle owner = nullptr;
  VYRE_TRY(context.require("find the stream's context", &Driver::streamGetCtx,
                           stream, &owner));
  if (owner != given)
    return Error{ErrorCode::InvalidArgument,
                 "the CUDA stream belongs to another context"};
  VYRE_TRY(context.require("find the context's device", &Driver::ctxGetDevice,
                           &handle));
  VYRE_TRY(describe());
  return start();
}

Result<Memory> CudaDevice::allocate(size_t size) {
  Address address = 0;
  VYRE_TRY(context.require("allocate " + std::to_string(size) + " bytes",
                           &Driver::memAlloc, &address, size));
  auto release = [this, address](void *) {
    context.drain();
    context.call(&Driver::memFree, address);
  };
  return Memory{address, size, std::shared_ptr<void>(this, release)};
}

Result<Memory> CudaDevice::wrap(uint64_t address, size_t size,
                                std::shared_ptr<void> owner) {
  // A kernel that touched any other address would ruin the whole context.
  auto isReachable = [&](Address byte) {
    Address seen = 0;
    return context.call(&Driver::pointerGetAttribute, &seen,
                        PointerAttribute::DevicePointer,
                        byte) == Code::Success &&
           seen == byte;
  };
  if (size != 0 && !(isReachable(address) && isReachable(address + size - 1)))
    return Error{ErrorCode::InvalidArgument,
                 info.name + " cannot reach " + std::to_string(size) +
                     " bytes at that address",
                 {},
                 {{"for ordinary host memory, use Buffer::wrap"}}};
  if (!owner)
    return Memory{address, size};
  auto release = [this, owner = std::move(owner)](void *) mutable {
    context.drain();
    owner.reset();
  };
  return Memory{address, size, std::shared_ptr<void>(this, std::move(release))};
}

Result<std::unique_ptr<Module>> CudaDevice::load(const plan::Plan &plan) {
  return createModule(context, info, limits, zero, plan);
}

Result<std::shared_ptr<Device>> vyre::openCudaDevice(unsigned ordinal) {
  DefaultFloatMode floatMode;
  VYRE_LET(driver, Driver::open());
  auto device = std::make_shared<CudaDevice>(driver);
  VYRE_TRY(device->open(ordinal));
  return device;
}

Result<std::shared_ptr<Device>> vyre::adoptCudaDevice(void *context,
                                                      void *stream) {
  DefaultFloatMode floatMode;
  VYRE_LET(driver, Driver::open());
  auto device = std::make_shared<CudaDevice>(driver);
  VYRE_TRY(device->adopt(static_cast<ContextHandle>(context),
                         static_cast<StreamHandle>(stream)));
  return device;
}
