#include "backends/runtime/Runtime.h"
#include "backends/runtime/vulkan/VulkanStream.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::vulkan;

namespace {
class VulkanModule final : public Module {
public:
  VulkanModule(const Context &context, std::vector<Pipeline> pipelines)
      : context(context), pipelines(std::move(pipelines)) {}

  Result<std::unique_ptr<Stream>> createStream() const override {
    return vulkan::createStream(context, pipelines);
  }

private:
  const Context &context;
  std::vector<Pipeline> pipelines;
};

class VulkanDevice final : public Device {
public:
  explicit VulkanDevice(std::unique_ptr<Context> context)
      : context(std::move(context)) {}

  const DeviceInfo &getInfo() const override {
    return context->getAdapter().info;
  }

  uint64_t getAddress(const Memory &) const override { return 0; }

  Result<Memory> allocate(size_t size) override {
    VYRE_LET(allocation, context->allocate(size, Residence::Device));
    auto handle = reinterpret_cast<uintptr_t>(allocation.buffer.get());
    return Memory{handle, size,
                  std::make_shared<Allocation>(std::move(allocation))};
  }

  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override {
    std::vector<Pipeline> pipelines;
    for (const plan::Kernel &kernel : plan.kernels) {
      VYRE_LET(pipeline, Pipeline::create(*context, kernel));
      pipelines.push_back(std::move(pipeline));
    }
    return std::make_unique<VulkanModule>(*context, std::move(pipelines));
  }

private:
  std::unique_ptr<Context> context;
};
} // namespace

Result<std::shared_ptr<Device>> vyre::openVulkanDevice(unsigned ordinal) {
  // A software driver's threads inherit the mode of the one that starts them.
  DefaultFloatMode floatMode;
  VYRE_LET(context, Context::open(ordinal));
  return std::make_shared<VulkanDevice>(std::move(context));
}
