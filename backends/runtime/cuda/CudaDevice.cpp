// An NVIDIA GPU: through its primary context, which the application may share,
// or through the application's own context and stream.

#include "backends/runtime/Runtime.h"
#include "backends/runtime/cuda/CudaModule.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <array>

using namespace vyre;
using namespace vyre::cuda;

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
  bool canReach(Address address, size_t size) const;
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
  if (info.computeCapability < 70)
    return Error{
        ErrorCode::NoDevice,
        "backend 'nvvm' needs compute capability 7.0 or later, which " +
            info.name + " lacks"};
  info.subgroupSize = warpSize;
  info.maxWorkgroupSize = threads;
  info.maxWorkgroupBytes = shared;
  info.maxBufferBytes = INT64_MAX;
  // Half of a kernel's parameters, which leaves the rest for scalars.
  info.maxKernelBuffers = 256;
  info.hasAtomics64 = true;
  info.hasWorkgroupAtomics64 = true;
  info.hasAtomicAddF32 = true;
  info.hasAtomicAddF64 = true;
  info.hasTensorF16 = true;
  info.hasTensorBF16 = info.computeCapability >= 80;
  info.hasWarpgroupMma = info.computeCapability == 90 && version >= 12000;
  return {};
}

Status CudaDevice::start() {
  VYRE_TRY(context.refuseCapture());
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
  context.isShared = true;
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

/// Both ends may be the device's while the bytes between are not, so each
/// allocation on the way is tried.
bool CudaDevice::canReach(Address address, size_t size) const {
  auto ask = [&](PointerAttribute attribute, Address byte) -> Address {
    Address value = 0;
    Code code =
        context.call(&Driver::pointerGetAttribute, &value, attribute, byte);
    return code == Code::Success ? value : 0;
  };
  auto isMapped = [&](Address byte) {
    return byte != 0 && ask(PointerAttribute::DevicePointer, byte) == byte;
  };
  Address last = address + size - 1;
  if (last < address || !isMapped(last))
    return false;
  for (Address byte = address; isMapped(byte);) {
    Address end = ask(PointerAttribute::RangeStart, byte) +
                  ask(PointerAttribute::RangeSize, byte);
    // A driver need not know the range of memory that it did not allocate.
    if (end > last || end <= byte)
      return true;
    byte = end;
  }
  return false;
}

Result<Memory> CudaDevice::wrap(uint64_t address, size_t size,
                                std::shared_ptr<void> owner) {
  // A kernel that touched any other address would ruin the whole context.
  if (size != 0 && !canReach(address, size))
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
