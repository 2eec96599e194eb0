// Work is recorded into one command buffer, with a barrier before each command,
// and submitted when the host must wait or the batch is full. So nothing is in
// flight while the stream records, and its pools can simply be reset.

#include "backends/runtime/vulkan/VulkanStream.h"

#include "backends/runtime/VerifyPlan.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

using namespace vyre;
using namespace vyre::vulkan;
using plan::SpirvKernel;

static constexpr uint32_t maxBatchCommands = 256;
static constexpr size_t minStagingBytes = 4 << 10;
static constexpr size_t maxStagingBytes = 16 << 20;
/// The most that vkCmdUpdateBuffer can write.
static constexpr size_t maxSpillBytes = 64 << 10;
/// The first argument word is the id of the first workgroup.
static constexpr size_t maxPushedScalars = SpirvKernel::maxPushWords - 1;

static VkBuffer getBuffer(const Memory &memory) {
  return reinterpret_cast<VkBuffer>(memory.handle);
}

namespace {
class VulkanStream final : public Stream {
public:
  VulkanStream(const Context &context, std::span<const Pipeline> pipelines)
      : context(context), vk(context.getInstance()),
        device(context.getHandle()), pipelines(pipelines) {}

  Status open();
  Status launch(const Launch &launch) override;
  Status zero(const Memory &memory, size_t size) override;
  Status upload(const Memory &memory,
                std::span<const std::byte> source) override;
  Status download(const Memory &memory, size_t offset,
                  std::span<std::byte> destination) override;
  Status wait() override;

private:
  Status beginCommand();
  void recordBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  Status spillScalars(const Launch &launch);
  Status bindBuffers(const Pipeline &pipeline, const Launch &launch);
  Status dispatch(const Launch &launch, int64_t first, uint32_t count);
  Status copy(VkBuffer from, VkBuffer to, const VkBufferCopy &region);
  Status reserveStaging(size_t size);
  Status takeFault();

  const Context &context;
  const Instance &vk;
  VkDevice device;
  std::span<const Pipeline> pipelines;

  Allocation fault;
  Allocation spill;
  Allocation staging;
  Owned<VkFence> fence;
  Owned<VkDescriptorPool> descriptorPool;
  Owned<VkCommandPool> commandPool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  /// Recorded and not yet submitted.
  uint32_t commandCount = 0;
  std::vector<VkDescriptorBufferInfo> descriptors;
  std::vector<VkWriteDescriptorSet> writes;
};
} // namespace

Status VulkanStream::open() {
  constexpr std::string_view action = "create a stream";
  size_t maxBindings = 1;
  bool spills = false;
  for (const Pipeline &pipeline : pipelines) {
    const std::vector<uint32_t> &bindings = pipeline.code->bindings;
    maxBindings = std::max(maxBindings, bindings.size());
    spills |= std::ranges::count(bindings, SpirvKernel::spillBinding) != 0;
  }

  VYRE_LET(faultWord, context.allocate(sizeof(uint32_t), Residence::Host));
  fault = std::move(faultWord);
  std::memset(fault.mapped, 0, fault.size);
  if (spills) {
    VYRE_LET(spillWords, context.allocate(maxSpillBytes, Residence::Device));
    spill = std::move(spillWords);
  }

  VkFenceCreateInfo fenceInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VYRE_LET(newFence, context.create(vk.vkCreateFence, vk.vkDestroyFence,
                                    fenceInfo, action));
  fence = std::move(newFence);

  VkDescriptorPoolSize room{
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      static_cast<uint32_t>(maxBindings * maxBatchCommands)};
  VkDescriptorPoolCreateInfo descriptorInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = maxBatchCommands,
      .poolSizeCount = 1,
      .pPoolSizes = &room};
  VYRE_LET(newDescriptorPool,
           context.create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                          descriptorInfo, action));
  descriptorPool = std::move(newDescriptorPool);

  VkCommandPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
      .queueFamilyIndex = context.getAdapter().queueFamily};
  VYRE_LET(newCommandPool,
           context.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool,
                          poolInfo, action));
  commandPool = std::move(newCommandPool);
  VkCommandBufferAllocateInfo commandsInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = commandPool.get(),
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  return vk.check(vk.vkAllocateCommandBuffers(device, &commandsInfo, &commands),
                  action);
}

/// Makes all earlier work visible to these accesses.
void VulkanStream::recordBarrier(VkPipelineStageFlags stages,
                                 VkAccessFlags accesses) {
  VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                          .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT |
                                           VK_ACCESS_TRANSFER_WRITE_BIT,
                          .dstAccessMask = accesses};
  vk.vkCmdPipelineBarrier(commands,
                          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                              VK_PIPELINE_STAGE_TRANSFER_BIT,
                          stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

/// Makes room for one command and one descriptor set.
Status VulkanStream::beginCommand() {
  constexpr std::string_view action = "start recording";
  if (commandCount == maxBatchCommands)
    VYRE_TRY(wait());
  if (commandCount == 0) {
    VYRE_TRY(
        vk.check(vk.vkResetCommandPool(device, commandPool.get(), 0), action));
    VYRE_TRY(vk.check(vk.vkResetDescriptorPool(device, descriptorPool.get(), 0),
                      action));
    VkCommandBufferBeginInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VYRE_TRY(vk.check(vk.vkBeginCommandBuffer(commands, &info), action));
  }
  ++commandCount;
  // The first command needs this too, for the batches before it.
  recordBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                    VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  return {};
}

Status VulkanStream::wait() {
  if (commandCount == 0)
    return {};
  commandCount = 0;
  recordBarrier(VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  VYRE_TRY(vk.check(vk.vkEndCommandBuffer(commands), "record the kernels"));
  VYRE_TRY(context.execute(commands, fence.get()));
  return takeFault();
}

Status VulkanStream::takeFault() {
  uint32_t word = 0;
  std::memcpy(&word, fault.mapped, sizeof word);
  if (word == 0)
    return {};
  std::memset(fault.mapped, 0, sizeof word);
  if (word > pipelines.size())
    return plan::describeMalformed("the fault word names no kernel");
  const DeviceInfo &info = context.getAdapter().info;
  return Error{
      ErrorCode::UnsupportedByBackend,
      "the driver of " + info.name +
          " caps loop trips, and cut a loop of this kernel short",
      pipelines[word - 1].kernel->location,
      {{"use another backend, or a newer driver than " + info.driver}}};
}

Status VulkanStream::spillScalars(const Launch &launch) {
  if (launch.scalars.size() <= maxPushedScalars || !spill.buffer)
    return {};
  std::span<const uint64_t> rest = launch.scalars.subspan(maxPushedScalars);
  if (rest.size_bytes() > spill.size)
    return Error{
        ErrorCode::UnsupportedByBackend,
        "this kernel takes " + std::to_string(launch.scalars.size()) +
            " scalars, but Vulkan can pass " +
            std::to_string(maxPushedScalars + spill.size / sizeof(uint64_t)),
        pipelines[launch.kernel].kernel->location};
  VYRE_TRY(beginCommand());
  vk.vkCmdUpdateBuffer(commands, spill.buffer.get(), 0, rest.size_bytes(),
                       rest.data());
  return {};
}

Status VulkanStream::bindBuffers(const Pipeline &pipeline,
                                 const Launch &launch) {
  const std::vector<uint32_t> &bindings = pipeline.code->bindings;
  if (bindings.empty())
    return {};
  VkDescriptorSetLayout setLayout = pipeline.setLayout.get();
  VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = descriptorPool.get(),
      .descriptorSetCount = 1,
      .pSetLayouts = &setLayout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  VYRE_TRY(vk.check(vk.vkAllocateDescriptorSets(device, &info, &set),
                    "bind a kernel's buffers"));

  descriptors.resize(bindings.size());
  writes.resize(bindings.size());
  for (size_t i = 0; i < bindings.size(); ++i) {
    uint32_t position = bindings[i] - SpirvKernel::firstBufferBinding;
    VkBuffer buffer = VK_NULL_HANDLE;
    if (bindings[i] == SpirvKernel::faultBinding)
      buffer = fault.buffer.get();
    else if (bindings[i] == SpirvKernel::spillBinding)
      buffer = spill.buffer.get();
    else if (position < launch.buffers.size())
      buffer = getBuffer(*launch.buffers[position]);
    else
      return plan::describeMalformed("kernel '" + pipeline.kernel->name +
                                     "' is given too few buffers");
    descriptors[i] = {buffer, 0, VK_WHOLE_SIZE};
    writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                 .dstSet = set,
                 .dstBinding = bindings[i],
                 .descriptorCount = 1,
                 .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                 .pBufferInfo = &descriptors[i]};
  }
  vk.vkUpdateDescriptorSets(device, writes.size(), writes.data(), 0, nullptr);
  vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                             pipeline.layout.get(), 0, 1, &set, 0, nullptr);
  return {};
}

Status VulkanStream::dispatch(const Launch &launch, int64_t first,
                              uint32_t count) {
  const Pipeline &pipeline = pipelines[launch.kernel];
  VYRE_TRY(beginCommand());
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                       pipeline.handle.get());
  VYRE_TRY(bindBuffers(pipeline, launch));
  if (pipeline.code->pushBytes != 0) {
    std::array<uint64_t, SpirvKernel::maxPushWords> words{
        static_cast<uint64_t>(first)};
    std::copy_n(launch.scalars.begin(),
                std::min(launch.scalars.size(), maxPushedScalars), &words[1]);
    vk.vkCmdPushConstants(commands, pipeline.layout.get(),
                          VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          pipeline.code->pushBytes, words.data());
  }
  vk.vkCmdDispatch(commands, count, 1, 1);
  return {};
}

Status VulkanStream::launch(const Launch &launch) {
  VYRE_TRY(spillScalars(launch));
  for (int64_t first = 0; first < launch.groups;) {
    int64_t count = std::min<int64_t>(launch.groups - first,
                                      context.getAdapter().maxGroups);
    VYRE_TRY(dispatch(launch, first, count));
    first += count;
  }
  return {};
}

Status VulkanStream::zero(const Memory &memory, size_t size) {
  VYRE_TRY(beginCommand());
  vk.vkCmdFillBuffer(commands, getBuffer(memory), 0, (size + 3) / 4 * 4, 0);
  return {};
}

/// Copies, and waits.
Status VulkanStream::copy(VkBuffer from, VkBuffer to,
                          const VkBufferCopy &region) {
  VYRE_TRY(beginCommand());
  vk.vkCmdCopyBuffer(commands, from, to, 1, &region);
  return wait();
}

/// Each transfer waits, so no command still names the old staging buffer.
Status VulkanStream::reserveStaging(size_t size) {
  size = std::bit_ceil(std::clamp(size, minStagingBytes, maxStagingBytes));
  if (staging.size >= size)
    return {};
  VYRE_LET(larger, context.allocate(size, Residence::Host));
  std::swap(staging, larger);
  return {};
}

Status VulkanStream::upload(const Memory &memory,
                            std::span<const std::byte> source) {
  VYRE_TRY(reserveStaging(source.size()));
  for (size_t done = 0; done < source.size(); done += staging.size) {
    size_t size = std::min(staging.size, source.size() - done);
    std::memcpy(staging.mapped, &source[done], size);
    VYRE_TRY(copy(staging.buffer.get(), getBuffer(memory), {0, done, size}));
  }
  return {};
}

Status VulkanStream::download(const Memory &memory, size_t offset,
                              std::span<std::byte> destination) {
  VYRE_TRY(reserveStaging(destination.size()));
  for (size_t done = 0; done < destination.size(); done += staging.size) {
    size_t size = std::min(staging.size, destination.size() - done);
    VYRE_TRY(copy(getBuffer(memory), staging.buffer.get(),
                  {offset + done, 0, size}));
    std::memcpy(&destination[done], staging.mapped, size);
  }
  return {};
}

Result<std::unique_ptr<Stream>>
vulkan::createStream(const Context &context,
                     std::span<const Pipeline> pipelines) {
  auto stream = std::make_unique<VulkanStream>(context, pipelines);
  VYRE_TRY(stream->open());
  return stream;
}
