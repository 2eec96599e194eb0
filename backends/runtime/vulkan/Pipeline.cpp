#include "backends/runtime/vulkan/Pipeline.h"

#include "backends/runtime/Device.h"
#include "backends/runtime/VerifyPlan.h"
#include "backends/runtime/vulkan/Needs.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::vulkan;
using plan::SpirvKernel;

static Status checkLimits(const Adapter &adapter, const plan::Kernel &kernel,
                          const SpirvKernel &code) {
  const DeviceInfo &info = adapter.info;
  bool usesSubgroups = kernel.subgroupSize != 0 && info.subgroupSize != 0;
  VYRE_TRY(checkWorkgroup(kernel, info,
                          usesSubgroups ? adapter.maxSizeWithSubgroups
                                        : info.maxWorkgroupSize));
  if (code.bindings.size() >
      info.maxKernelBuffers + SpirvKernel::firstBufferBinding)
    return Error{ErrorCode::UnsupportedByBackend,
                 "this kernel uses more buffers than the " +
                     std::to_string(info.maxKernelBuffers) + " that " +
                     info.name + " allows",
                 kernel.location};
  if (std::optional<std::string> need = findUnmetNeed(code.words, info))
    return Error{ErrorCode::UnsupportedByBackend,
                 "this kernel needs " + *need + ", which " + info.name +
                     " lacks",
                 kernel.location};
  if (code.words.empty() || code.pushBytes % 4 != 0 ||
      code.pushBytes > SpirvKernel::maxPushWords * sizeof(uint64_t))
    return plan::describeMalformed("kernel '" + kernel.name +
                                   "' has no code, or invalid push constants");
  return {};
}

static Result<Owned<VkDescriptorSetLayout>>
createSetLayout(const Context &context, const SpirvKernel &code) {
  const Instance &vk = context.getInstance();
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(code.bindings.size());
  for (uint32_t binding : code.bindings)
    bindings.push_back({.binding = binding,
                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                        .descriptorCount = 1,
                        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT});
  VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  return context.create(vk.vkCreateDescriptorSetLayout,
                        vk.vkDestroyDescriptorSetLayout, info,
                        "lay out a kernel's buffers");
}

static Result<Owned<VkPipelineLayout>>
createLayout(const Context &context, const SpirvKernel &code,
             VkDescriptorSetLayout setLayout) {
  const Instance &vk = context.getInstance();
  VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, code.pushBytes};
  VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &setLayout,
      .pushConstantRangeCount = code.pushBytes == 0 ? 0U : 1U,
      .pPushConstantRanges = &range};
  return context.create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                        info, "lay out a kernel's arguments");
}

static Result<Owned<VkPipeline>> compile(const Context &context,
                                         const plan::Kernel &kernel,
                                         const SpirvKernel &code,
                                         VkPipelineLayout layout) {
  const Instance &vk = context.getInstance();
  std::string action = "compile kernel '" + kernel.name + "'";
  VkShaderModuleCreateInfo shaderInfo{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = code.words.size() * sizeof(uint32_t),
      .pCode = code.words.data()};
  VYRE_LET(shader,
           context.create(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                          shaderInfo, action));

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = kernel.name.c_str()},
      .layout = layout};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo requiredSize{
      .sType =
          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = kernel.subgroupSize};
  if (kernel.subgroupSize != 0) {
    // Vulkan grants full subgroups only to a whole number of them.
    if (kernel.workgroupSize % kernel.subgroupSize == 0)
      info.stage.flags =
          VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    // Asking limits the workgroup's size, so a device of one size is not asked.
    if (context.getAdapter().subgroupSizeVaries)
      info.stage.pNext = &requiredSize;
  }
  auto createOne = [&](VkDevice device, auto... arguments) {
    return vk.vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, arguments...);
  };
  return context.create(createOne, vk.vkDestroyPipeline, info, action);
}

Result<Pipeline> Pipeline::create(const Context &context,
                                  const plan::Kernel &kernel) {
  const auto *code = std::get_if<SpirvKernel>(&kernel.code);
  if (!code)
    return describeForeignKernel(kernel, context.getAdapter().info);
  VYRE_TRY(checkLimits(context.getAdapter(), kernel, *code));
  return Pipeline{&kernel, code};
}

Status Pipeline::prepare(const Context &context) {
  VYRE_LET(buffers, createSetLayout(context, *code));
  VYRE_LET(arguments, createLayout(context, *code, buffers.get()));
  VYRE_LET(compiled, compile(context, *kernel, *code, arguments.get()));
  setLayout = std::move(buffers);
  layout = std::move(arguments);
  handle = std::move(compiled);
  return {};
}
