#include "backends/runtime/vulkan/Recorder.h"

#include "backends/runtime/VerifyPlan.h"
#include "ir/core/Try.h"

#include <array>

using namespace vyre;
using namespace vyre::vulkan;
using plan::SpirvKernel;

/// The most that vkCmdUpdateBuffer can write.
static constexpr size_t maxSpillBytes = 64 << 10;
/// The first argument word is the id of the first workgroup.
static constexpr size_t maxPushedScalars = SpirvKernel::maxPushWords - 1;

static VkBuffer getBuffer(uint64_t handle) {
  return reinterpret_cast<VkBuffer>(handle);
}

Status Recorder::open(VkBuffer faultBuffer) {
  fault = faultBuffer;
  bool spills = false;
  for (const Pipeline &pipeline : pipelines) {
    const std::vector<uint32_t> &bindings = pipeline.code->bindings;
    maxBindings = std::max(maxBindings, bindings.size());
    spills |= std::ranges::count(bindings, SpirvKernel::spillBinding) != 0;
  }
  if (spills) {
    VYRE_LET(words, context.allocate(maxSpillBytes, Residence::Device));
    spill = std::move(words);
  }
  return {};
}

Status Recorder::create(Recording &recording) const {
  constexpr std::string_view action = "create a command buffer";
  VkDescriptorPoolSize room{
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      static_cast<uint32_t>(maxBindings * Batch::maxCommands)};
  VkDescriptorPoolCreateInfo descriptorInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = Batch::maxCommands,
      .poolSizeCount = 1,
      .pPoolSizes = &room};
  VYRE_LET(descriptorPool,
           context.create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                          descriptorInfo, action));
  VkCommandPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = context.getAdapter().queueFamily};
  VYRE_LET(commandPool,
           context.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool,
                          poolInfo, action));
  VkCommandBufferAllocateInfo commandsInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = commandPool.get(),
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VYRE_TRY(vk.check(vk.vkAllocateCommandBuffers(context.getHandle(),
                                                &commandsInfo, &commands),
                    action));
  recording = {std::move(descriptorPool), std::move(commandPool), commands};
  return {};
}

/// Makes all earlier work in the queue visible to these accesses.
void Recorder::recordBarrier(VkPipelineStageFlags stages,
                             VkAccessFlags accesses) {
  VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                          .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT |
                                           VK_ACCESS_TRANSFER_WRITE_BIT,
                          .dstAccessMask = accesses};
  vk.vkCmdPipelineBarrier(target->commands,
                          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                              VK_PIPELINE_STAGE_TRANSFER_BIT,
                          stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Recorder::orderAfterEarlierWork() {
  recordBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                    VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

Status Recorder::spillScalars(const Pipeline &pipeline,
                              std::span<const uint64_t> scalars) {
  if (scalars.size() <= maxPushedScalars || !spill.buffer)
    return {};
  std::span<const uint64_t> rest = scalars.subspan(maxPushedScalars);
  if (rest.size_bytes() > spill.size)
    return Error{
        ErrorCode::UnsupportedByBackend,
        "this kernel takes " + std::to_string(scalars.size()) +
            " scalars, but Vulkan can pass " +
            std::to_string(maxPushedScalars + spill.size / sizeof(uint64_t)),
        pipeline.kernel->location};
  vk.vkCmdUpdateBuffer(target->commands, spill.buffer.get(), 0,
                       rest.size_bytes(), rest.data());
  orderAfterEarlierWork();
  return {};
}

Status Recorder::bindBuffers(const Pipeline &pipeline,
                             std::span<const uint64_t> buffers) {
  const std::vector<uint32_t> &bindings = pipeline.code->bindings;
  if (bindings.empty())
    return {};
  VkDevice device = context.getHandle();
  VkDescriptorSetLayout setLayout = pipeline.setLayout.get();
  VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = target->descriptorPool.get(),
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
      buffer = fault;
    else if (bindings[i] == SpirvKernel::spillBinding)
      buffer = spill.buffer.get();
    else if (position < buffers.size())
      buffer = getBuffer(buffers[position]);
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
  vk.vkCmdBindDescriptorSets(target->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                             pipeline.layout.get(), 0, 1, &set, 0, nullptr);
  return {};
}

Status Recorder::recordCommand(const Batch::Command &command,
                               std::span<const uint64_t> words) {
  VkCommandBuffer commands = target->commands;
  std::span<const uint64_t> buffers = words.subspan(1, command.bufferCount);
  std::span<const uint64_t> scalars = words.subspan(1 + command.bufferCount);
  orderAfterEarlierWork();
  if (command.kernel == zeroCommand) {
    vk.vkCmdFillBuffer(commands, getBuffer(buffers[0]), 0,
                       (scalars[0] + 3) / 4 * 4, 0);
    return {};
  }
  if (command.kernel == copyCommand) {
    VkBufferCopy region{scalars[0], scalars[1], scalars[2]};
    vk.vkCmdCopyBuffer(commands, getBuffer(buffers[0]), getBuffer(buffers[1]),
                       1, &region);
    return {};
  }

  const Pipeline &pipeline = pipelines[command.kernel];
  VYRE_TRY(spillScalars(pipeline, scalars));
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                       pipeline.handle.get());
  VYRE_TRY(bindBuffers(pipeline, buffers));
  if (pipeline.code->pushBytes != 0) {
    std::array<uint64_t, SpirvKernel::maxPushWords> pushed{words[0]};
    std::copy_n(scalars.begin(), std::min(scalars.size(), maxPushedScalars),
                &pushed[1]);
    vk.vkCmdPushConstants(commands, pipeline.layout.get(),
                          VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          pipeline.code->pushBytes, pushed.data());
  }
  vk.vkCmdDispatch(commands, command.groups, 1, 1);
  return {};
}

Status Recorder::record(const Batch &batch, Recording &recording) {
  constexpr std::string_view action = "record the kernels";
  VkDevice device = context.getHandle();
  if (!recording.commands)
    VYRE_TRY(create(recording));
  recording.generation = context.getGeneration();
  VYRE_TRY(vk.check(
      vk.vkResetCommandPool(device, recording.commandPool.get(), 0), action));
  VYRE_TRY(vk.check(
      vk.vkResetDescriptorPool(device, recording.descriptorPool.get(), 0),
      action));
  VkCommandBufferBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  VYRE_TRY(
      vk.check(vk.vkBeginCommandBuffer(recording.commands, &info), action));
  target = &recording;
  for (const Batch::Command &command : batch.getCommands())
    VYRE_TRY(recordCommand(command, batch.getWords(command)));
  recordBarrier(VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  return vk.check(vk.vkEndCommandBuffer(recording.commands), action);
}
