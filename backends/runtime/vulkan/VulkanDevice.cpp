#include "backends/runtime/Runtime.h"
#include "backends/runtime/vulkan/VulkanStream.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <tuple>

using namespace vyre;
using namespace vyre::vulkan;

namespace {
class VulkanModule final : public Module {
public:
  VulkanModule(const Context &context, DeferredFaults &faults,
               std::vector<Pipeline> pipelines)
      : context(context), faults(faults), pipelines(std::move(pipelines)) {}

  Status prepare(uint32_t kernel) override {
    return pipelines[kernel].prepare(context);
  }
  Result<std::unique_ptr<Stream>> createStream() const override {
    return vulkan::createStream(context, faults, pipelines);
  }

private:
  const Context &context;
  DeferredFaults &faults;
  std::vector<Pipeline> pipelines;
};

/// An allocation that work in the queue, and any recording, may name.
struct Block {
  Block(const Context &context, Allocation allocation)
      : context(context), allocation(std::move(allocation)) {}
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block() {
    // A lost device stays lost, so the next call reports it.
    std::ignore = context.drain();
    context.advanceGeneration();
  }

  const Context &context;
  Allocation allocation;
};

class VulkanDevice final : public Device {
public:
  explicit VulkanDevice(std::unique_ptr<Context> given)
      : context(std::move(given)), faults(context->getAdapter().info) {}

  Status open() {
    VYRE_LET(stream, createStream(*context, faults, {}));
    transfers = std::move(stream);
    return {};
  }

  const DeviceInfo &getInfo() const override {
    return context->getAdapter().info;
  }

  uint64_t getAddress(const Memory &) const override { return 0; }

  Result<Memory> allocate(size_t size) override {
    VYRE_LET(allocation, context->allocate(size, Residence::Device));
    auto handle = reinterpret_cast<uintptr_t>(allocation.buffer.get());
    return Memory{handle, size,
                  std::make_shared<Block>(*context, std::move(allocation))};
  }

  Result<Memory> wrap(uint64_t, size_t, std::shared_ptr<void>) override {
    return Error{ErrorCode::UnsupportedByBackend,
                 "a Vulkan device's memory has no address to wrap",
                 {},
                 {{"use Backend::allocate, or Buffer::wrap for host memory"}}};
  }

  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override {
    std::vector<Pipeline> pipelines;
    for (const plan::Kernel &kernel : plan.kernels) {
      VYRE_LET(pipeline, Pipeline::create(*context, kernel));
      pipelines.push_back(std::move(pipeline));
    }
    return std::make_unique<VulkanModule>(*context, faults,
                                          std::move(pipelines));
  }

  Status wait() override {
    VYRE_TRY(context->drain());
    return faults.take();
  }

  Stream *getTransferStream() override { return transfers.get(); }

private:
  std::unique_ptr<Context> context;
  DeferredFaults faults;
  std::unique_ptr<Stream> transfers;
};
} // namespace

Result<std::shared_ptr<Device>> vyre::openVulkanDevice(unsigned ordinal) {
  // A software driver's threads inherit the mode of the one that starts them.
  DefaultFloatMode floatMode;
  VYRE_LET(context, Context::open(ordinal));
  auto device = std::make_shared<VulkanDevice>(std::move(context));
  VYRE_TRY(device->open());
  return device;
}
