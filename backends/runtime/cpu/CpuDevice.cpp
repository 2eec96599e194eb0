// The host as a device. Kernels work on the caller's memory, and each launch
// has ended when it returns.

#include "backends/runtime/Device.h"
#include "backends/runtime/Runtime.h"
#include "backends/runtime/cpu/Loader.h"
#include "backends/runtime/cpu/Processor.h"
#include "backends/runtime/cpu/Workers.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <cstring>

using namespace vyre;
using namespace vyre::cpu;

/// A kernel whose workgroups are the bytes to clear.
static void zeroBytes(const uint64_t *arguments, int64_t first, int64_t end) {
  std::memset(reinterpret_cast<std::byte *>(arguments[0]) + first, 0,
              end - first);
}

namespace {
class CpuStream final : public Stream {
public:
  CpuStream(std::span<plan::NativeKernel *const> kernels, Workers &workers)
      : kernels(kernels), workers(workers) {}

  Status launch(const Launch &launch) override {
    arguments.clear();
    for (const Memory *buffer : launch.buffers)
      arguments.push_back(buffer->handle);
    arguments.insert(arguments.end(), launch.scalars.begin(),
                     launch.scalars.end());
    return workers.run(kernels[launch.kernel], arguments.data(), launch.groups,
                       launch.grain);
  }

  Status zero(const Memory &memory, size_t size) override {
    constexpr int64_t bytesWorthAThread = 1 << 20;
    return workers.run(zeroBytes, &memory.handle, static_cast<int64_t>(size),
                       bytesWorthAThread);
  }

  Status upload(const Memory &memory, size_t offset,
                std::span<const std::byte> source) override {
    std::ranges::copy(source, memory.getHostAddress() + offset);
    return {};
  }

  Status download(const Memory &memory, size_t offset,
                  std::span<std::byte> destination) override {
    std::copy_n(memory.getHostAddress() + offset, destination.size(),
                destination.begin());
    return {};
  }

private:
  std::span<plan::NativeKernel *const> kernels;
  Workers &workers;
  std::vector<uint64_t> arguments;
};

class CpuModule final : public Module {
public:
  CpuModule(LoadedCode code, Workers &workers)
      : code(std::move(code)), workers(workers) {}

  Result<std::unique_ptr<Stream>> createStream() const override {
    return std::make_unique<CpuStream>(code.kernels, workers);
  }

private:
  LoadedCode code;
  Workers &workers;
};

class CpuDevice final : public Device {
public:
  explicit CpuDevice(unsigned threads) : workers(threads) {
    info.name = getProcessorName();
    info.driver =
        std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    info.maxWorkgroupSize = 1024;
    info.maxWorkgroupBytes = 1 << 20;
    info.maxBufferBytes = INT64_MAX;
    info.maxKernelBuffers = UINT32_MAX;
    info.hasAtomics64 = true;
    info.hasWorkgroupAtomics64 = true;
  }

  const DeviceInfo &getInfo() const override { return info; }
  bool usesHostMemory() const override { return true; }

  Result<Memory> allocate(size_t size) override {
    VYRE_LET(block,
             Buffer::allocate(DataType::U8, {static_cast<int64_t>(size)}));
    return Memory{reinterpret_cast<uintptr_t>(block.getBytes().data()), size,
                  std::make_shared<Buffer>(block)};
  }

  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override {
    VYRE_LET(code, loadCode(plan, info));
    return std::make_unique<CpuModule>(std::move(code), workers);
  }

private:
  DeviceInfo info;
  Workers workers;
};
} // namespace

Result<std::shared_ptr<Device>> vyre::openCpuDevice(unsigned threads) {
  // More would only use up memory for their stacks.
  unsigned limit = std::max(1024U, countProcessors());
  if (threads > limit)
    return Error{ErrorCode::InvalidArgument,
                 std::to_string(threads) + " threads are above the limit of " +
                     std::to_string(limit)};
  return std::make_shared<CpuDevice>(threads == 0 ? countProcessors()
                                                  : threads);
}
