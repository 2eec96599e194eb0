// An NVIDIA GPU, through its primary context, which the application may share.

#include "backends/runtime/Device.h"
#include "backends/runtime/Runtime.h"
#include "backends/runtime/cuda/Driver.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>

using namespace vyre;
using namespace vyre::cuda;

/// Every driver takes 4 KiB of kernel parameters.
static constexpr uint32_t maxParameters = 4096 / sizeof(uint64_t);

namespace {
class CudaDevice final : public Device {
public:
  CudaDevice(const Driver &driver, DeviceHandle handle)
      : driver(driver), handle(handle) {}
  ~CudaDevice() override {
    if (context)
      driver.devicePrimaryCtxRelease(handle);
  }

  Status open();
  const DeviceInfo &getInfo() const override { return info; }
  Result<Memory> allocate(size_t size) override;
  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override;

  int64_t getMaxGroups() const { return maxGroups; }

  /// Calls an entry point with the context current, and then puts back the
  /// context that the thread had.
  template <typename Function, typename... Arguments>
  Code call(Function Driver::*function, Arguments... arguments) const {
    if (Code pushed = driver.ctxPushCurrent(context); pushed != Code::Success)
      return pushed;
    Code code = (driver.*function)(arguments...);
    ContextHandle popped = nullptr;
    driver.ctxPopCurrent(&popped);
    return code;
  }

  /// The same, where a failure is an error saying that `action` failed.
  template <typename Function, typename... Arguments>
  Status require(std::string_view action, Function Driver::*function,
                 Arguments... arguments) const {
    return driver.check(call(function, arguments...), action);
  }

private:
  Result<uint32_t> getAttribute(DeviceAttribute attribute) const;

  Driver driver;
  DeviceHandle handle;
  ContextHandle context = nullptr;
  DeviceInfo info;
  int64_t maxGroups = 0;
};

class CudaModule final : public Module {
public:
  CudaModule(const CudaDevice &device, const plan::Plan &plan)
      : device(device), plan(plan) {}
  ~CudaModule() override {
    if (handle)
      device.call(&Driver::moduleUnload, handle);
  }

  Status load();
  Result<std::unique_ptr<Stream>> createStream() const override;

private:
  Status compile();
  Status findFunction(const plan::Kernel &kernel);

  const CudaDevice &device;
  const plan::Plan &plan;
  ModuleHandle handle = nullptr;
  std::vector<FunctionHandle> functions;
};

class CudaStream final : public Stream {
public:
  CudaStream(const CudaDevice &device, std::span<const plan::Kernel> kernels,
             std::span<const FunctionHandle> functions, StreamHandle handle)
      : device(device), kernels(kernels), functions(functions), handle(handle) {
  }
  ~CudaStream() override { device.call(&Driver::streamDestroy, handle); }

  Status launch(const Launch &launch) override;

  Status zero(const Memory &memory, size_t size) override {
    return device.require("clear memory", &Driver::memsetD8Async, memory.handle,
                          uint8_t{0}, size, handle);
  }

  Status upload(const Memory &memory,
                std::span<const std::byte> source) override {
    VYRE_TRY(device.require("copy to the device", &Driver::memcpyHtoDAsync,
                            memory.handle, source.data(), source.size(),
                            handle));
    return wait();
  }

  Status download(const Memory &memory, size_t offset,
                  std::span<std::byte> destination) override {
    VYRE_TRY(device.require("finish its work and copy from the device",
                            &Driver::memcpyDtoHAsync, destination.data(),
                            memory.handle + offset, destination.size(),
                            handle));
    return wait();
  }

  Status wait() override {
    return device.require("finish its work", &Driver::streamSynchronize,
                          handle);
  }

private:
  const CudaDevice &device;
  std::span<const plan::Kernel> kernels;
  std::span<const FunctionHandle> functions;
  StreamHandle handle;
  std::vector<uint64_t> values;
  std::vector<void *> parameters;
};
} // namespace

Status CudaStream::launch(const Launch &launch) {
  const plan::Kernel &kernel = kernels[launch.kernel];
  values.assign(1, 0);
  for (const Memory *buffer : launch.buffers)
    values.push_back(buffer->handle);
  values.insert(values.end(), launch.scalars.begin(), launch.scalars.end());
  parameters.clear();
  for (uint64_t &value : values)
    parameters.push_back(&value);

  for (int64_t first = 0; first < launch.groups;) {
    int64_t count = std::min(launch.groups - first, device.getMaxGroups());
    // The driver copies the values before the call returns.
    values[0] = first;
    Status launched = device.require(
        "launch the kernel", &Driver::launchKernel, functions[launch.kernel],
        static_cast<unsigned>(count), 1U, 1U, kernel.workgroupSize, 1U, 1U, 0U,
        handle, parameters.data(), nullptr);
    if (!launched)
      return locate(launched.error(), kernel.location);
    first += count;
  }
  return {};
}

Status CudaModule::compile() {
  std::string log(16384, '\0');
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  // An integer option travels in the pointer itself.
  std::array<void *, 2> values{log.data(),
                               reinterpret_cast<void *>(log.size() - 1)};
  ModuleHandle loaded = nullptr;
  Status status = device.require(
      "compile the PTX", &Driver::moduleLoadDataEx, &loaded, plan.ptx.c_str(),
      static_cast<unsigned>(options.size()), options.data(), values.data());
  if (status) {
    handle = loaded;
    return {};
  }
  Error error = locate(status.error(), plan.signature.location);
  log.resize(log.find('\0'));
  if (!log.empty())
    error.notes.push_back({log});
  return error;
}

Status CudaModule::findFunction(const plan::Kernel &kernel) {
  FunctionHandle function = nullptr;
  VYRE_TRY(device.require("find kernel '" + kernel.name + "'",
                          &Driver::moduleGetFunction, &function, handle,
                          kernel.name.c_str()));
  // A kernel that needs many registers fits fewer threads than the device does.
  int limit = 0;
  VYRE_TRY(device.require("describe kernel '" + kernel.name + "'",
                          &Driver::funcGetAttribute, &limit,
                          FunctionAttribute::MaxThreadsPerBlock, function));
  VYRE_TRY(checkWorkgroup(kernel, device.getInfo(), limit));
  functions.push_back(function);
  return {};
}

Status CudaModule::load() {
  for (const plan::Kernel &kernel : plan.kernels)
    if (!std::holds_alternative<plan::PtxKernel>(kernel.code))
      return describeForeignKernel(kernel, device.getInfo());
  if (!plan.kernels.empty())
    VYRE_TRY(compile());
  for (const plan::Kernel &kernel : plan.kernels)
    VYRE_TRY(findFunction(kernel));
  return {};
}

Result<std::unique_ptr<Stream>> CudaModule::createStream() const {
  StreamHandle stream = nullptr;
  VYRE_TRY(device.require("create a stream", &Driver::streamCreate, &stream,
                          nonBlockingStream));
  return std::make_unique<CudaStream>(device, plan.kernels, functions, stream);
}

Result<uint32_t> CudaDevice::getAttribute(DeviceAttribute attribute) const {
  int value = 0;
  VYRE_TRY(driver.check(driver.deviceGetAttribute(&value, attribute, handle),
                        "describe the device"));
  return static_cast<uint32_t>(value);
}

Status CudaDevice::open() {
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

  maxGroups = grid;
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

  ContextHandle retained = nullptr;
  VYRE_TRY(driver.check(driver.devicePrimaryCtxRetain(&retained, handle),
                        "open " + info.name));
  context = retained;
  return {};
}

Result<Memory> CudaDevice::allocate(size_t size) {
  Address address = 0;
  VYRE_TRY(require("allocate " + std::to_string(size) + " bytes",
                   &Driver::memAlloc, &address, size));
  auto release = [this, address](void *) { call(&Driver::memFree, address); };
  return Memory{address, size, std::shared_ptr<void>(this, release)};
}

Result<std::unique_ptr<Module>> CudaDevice::load(const plan::Plan &plan) {
  auto module = std::make_unique<CudaModule>(*this, plan);
  VYRE_TRY(module->load());
  return module;
}

Result<std::shared_ptr<Device>> vyre::openCudaDevice(unsigned ordinal) {
  DefaultFloatMode floatMode;
  VYRE_LET(driver, Driver::open());
  int count = 0;
  VYRE_TRY(driver.check(driver.deviceGetCount(&count), "count its devices"));
  if (ordinal >= static_cast<unsigned>(count))
    return describeMissingDevice("CUDA", ordinal, count);
  DeviceHandle handle = 0;
  VYRE_TRY(driver.check(driver.deviceGet(&handle, static_cast<int>(ordinal)),
                        "find the device"));
  auto device = std::make_shared<CudaDevice>(driver, handle);
  VYRE_TRY(device->open());
  return device;
}
