#include "backends/runtime/vulkan/Adapter.h"

#include "backends/runtime/Device.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <map>

using namespace vyre;
using namespace vyre::vulkan;

VkPhysicalDeviceFeatures2 *Features::link() {
  void **tail = &core.pNext;
  auto append = [&](auto &structure, bool known) {
    if (known) {
      *tail = &structure;
      tail = &structure.pNext;
    }
  };
  auto has = [&](std::string_view extension) {
    return std::ranges::count(extensions, extension) != 0;
  };
  append(v11, true);
  append(v12, true);
  append(sizeControl, hasSizeControl);
  append(atomicFloat, has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME));
  append(matrix, has(MatrixFeatures::extension));
  append(bfloat16, has(BFloat16Features::extension));
  *tail = nullptr;
  return &core;
}

/// All that the device offers, of the extensions that vyre knows.
static Features getOfferedFeatures(const Instance &vk, VkPhysicalDevice device,
                                   uint32_t version) {
  auto offered =
      enumerate(VkExtensionProperties{},
                vk.vkEnumerateDeviceExtensionProperties, device, nullptr);
  Features features;
  auto use = [&](const char *name) {
    bool found = std::ranges::any_of(offered, [&](const auto &extension) {
      return std::string_view(extension.extensionName) == name;
    });
    if (found)
      features.extensions.push_back(name);
    return found;
  };
  features.hasSizeControl = version >= VK_API_VERSION_1_3 ||
                            use(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  // A device that offers this must not be opened without it.
  use("VK_KHR_portability_subset");
  use(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  if (vk.understands(MatrixFeatures::since))
    use(MatrixFeatures::extension);
  if (vk.understands(BFloat16Features::since))
    use(BFloat16Features::extension);
  vk.vkGetPhysicalDeviceFeatures2(device, features.link());
  return features;
}

/// Picks the features to enable, and lists in `lacking` the required ones that
/// are not offered. Others, such as robust buffer access, would cost speed.
static Features chooseFeatures(const Features &offered, std::string &lacking) {
  Features chosen;
  chosen.extensions = offered.extensions;
  chosen.hasSizeControl = offered.hasSizeControl;
#define VYRE_REQUIRE(group, feature)                                           \
  chosen.group.feature = VK_TRUE;                                              \
  if (!offered.group.feature)                                                  \
  lacking += lacking.empty() ? #feature : ", " #feature
  VYRE_REQUIRE(v12, shaderInt8);
  VYRE_REQUIRE(core.features, shaderInt16);
  VYRE_REQUIRE(core.features, shaderInt64);
  VYRE_REQUIRE(core.features, shaderFloat64);
  VYRE_REQUIRE(v12, storageBuffer8BitAccess);
  VYRE_REQUIRE(v11, storageBuffer16BitAccess);
#undef VYRE_REQUIRE

  using V12 = VkPhysicalDeviceVulkan12Features;
  for (auto feature :
       {&V12::shaderBufferInt64Atomics, &V12::shaderSharedInt64Atomics,
        &V12::shaderFloat16, &V12::shaderSubgroupExtendedTypes})
    chosen.v12.*feature = offered.v12.*feature;
  // The memory model without its device scope would outlaw ordinary atomics.
  chosen.v12.vulkanMemoryModel = chosen.v12.vulkanMemoryModelDeviceScope =
      offered.v12.vulkanMemoryModel && offered.v12.vulkanMemoryModelDeviceScope;
  chosen.sizeControl = offered.sizeControl;
  chosen.atomicFloat = offered.atomicFloat;
  chosen.matrix.cooperativeMatrix = offered.matrix.cooperativeMatrix;
  chosen.bfloat16.type = offered.bfloat16.type;
  chosen.bfloat16.cooperativeMatrix = offered.bfloat16.cooperativeMatrix;
  return chosen;
}

static void
describeSubgroups(Adapter &adapter,
                  const VkPhysicalDeviceVulkan11Properties &subgroups,
                  const VkPhysicalDeviceSubgroupSizeControlProperties &sizes) {
  constexpr VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT |
                                            VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                            VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const auto &control = adapter.features.sizeControl;
  bool varies = sizes.minSubgroupSize != sizes.maxSubgroupSize;
  bool canChoose =
      control.subgroupSizeControl &&
      (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
  if ((subgroups.subgroupSupportedOperations & needed) != needed ||
      !(subgroups.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
      !control.computeFullSubgroups || (varies && !canChoose))
    return;
  // A ballot is one 64-bit word.
  if (subgroups.subgroupSize > 64)
    return;
  adapter.info.subgroupSize = subgroups.subgroupSize;
  adapter.subgroupSizeVaries = varies;
  uint64_t limit = adapter.info.maxWorkgroupSize;
  if (varies)
    limit = std::min(limit, uint64_t{sizes.maxComputeWorkgroupSubgroups} *
                                subgroups.subgroupSize);
  adapter.maxSizeWithSubgroups = limit;
}

static void describeProperties(const Instance &vk, Adapter &adapter,
                               uint32_t version) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      .sType =
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
      .pNext = adapter.features.hasSizeControl ? &sizes : nullptr};
  VkPhysicalDeviceVulkan11Properties v11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
      .pNext = &v12};
  VkPhysicalDeviceMaintenance4Properties buffers{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
      .pNext = &v11,
      .maxBufferSize = UINT64_MAX};
  VkPhysicalDeviceProperties2 core{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &v11};
  if (version >= VK_API_VERSION_1_3)
    core.pNext = &buffers;
  vk.vkGetPhysicalDeviceProperties2(adapter.handle, &core);
  const VkPhysicalDeviceLimits &limits = core.properties.limits;

  adapter.type = core.properties.deviceType;
  adapter.maxGroups = limits.maxComputeWorkGroupCount[0];
  adapter.maxAllocations = limits.maxMemoryAllocationCount;
  DeviceInfo &info = adapter.info;
  info.name = core.properties.deviceName;
  info.driver = std::string(v12.driverName) + " " + v12.driverInfo;
  info.maxWorkgroupSize = std::min(limits.maxComputeWorkGroupInvocations,
                                   limits.maxComputeWorkGroupSize[0]);
  info.maxWorkgroupBytes = limits.maxComputeSharedMemorySize;
  // Buffers are made of whole 32-bit words.
  info.maxBufferBytes =
      std::min<uint64_t>({limits.maxStorageBufferRange,
                          v11.maxMemoryAllocationSize, buffers.maxBufferSize}) /
      4 * 4;
  info.maxKernelBuffers = std::min({limits.maxPerStageDescriptorStorageBuffers,
                                    limits.maxDescriptorSetStorageBuffers,
                                    limits.maxPerStageResources}) -
                          plan::SpirvKernel::firstBufferBinding;
  info.canPreserveSignedZeroInfNan =
      v12.shaderSignedZeroInfNanPreserveFloat32 &&
      v12.shaderSignedZeroInfNanPreserveFloat64;
  info.canRoundToNearestEven =
      v12.shaderRoundingModeRTEFloat32 && v12.shaderRoundingModeRTEFloat64;
  describeSubgroups(adapter, v11, sizes);
}

static void describeAtomics(Adapter &adapter) {
  const auto &floats = adapter.features.atomicFloat;
  DeviceInfo &info = adapter.info;
  info.hasAtomics64 = adapter.features.v12.shaderBufferInt64Atomics;
  info.hasWorkgroupAtomics64 = adapter.features.v12.shaderSharedInt64Atomics;
  info.hasAtomicAddF32 = floats.shaderBufferFloat32AtomicAdd &&
                         floats.shaderSharedFloat32AtomicAdd;
  info.hasAtomicAddF64 = floats.shaderBufferFloat64AtomicAdd &&
                         floats.shaderSharedFloat64AtomicAdd;
}

static void describeTensors(const Instance &vk, Adapter &adapter) {
  const Features &features = adapter.features;
  auto query = vk.find<MatrixProduct::Query>(MatrixProduct::queryName);
  if (!query || !features.matrix.cooperativeMatrix ||
      !features.v12.vulkanMemoryModel || adapter.info.subgroupSize == 0)
    return;
  auto products = enumerate(MatrixProduct{}, query, adapter.handle);
  auto multiplies = [&](uint32_t type) {
    return std::ranges::any_of(products, [&](const MatrixProduct &product) {
      return product.m == 16 && product.n == 16 && product.k == 16 &&
             product.aType == type && product.bType == type &&
             product.cType == MatrixProduct::f32 &&
             product.resultType == MatrixProduct::f32 && !product.saturates &&
             product.scope == MatrixProduct::subgroupScope;
    });
  };
  adapter.info.hasTensorF16 =
      features.v12.shaderFloat16 && multiplies(MatrixProduct::f16);
  adapter.info.hasTensorBF16 = features.bfloat16.type &&
                               features.bfloat16.cooperativeMatrix &&
                               multiplies(MatrixProduct::bf16);
}

/// The error's message says what an unusable device lacks.
static Result<Adapter> describe(const Instance &vk, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  vk.vkGetPhysicalDeviceProperties(device, &properties);
  auto lacks = [&](const std::string &what) {
    return Error{ErrorCode::NoDevice,
                 std::string(properties.deviceName) + " lacks " + what};
  };
  if (properties.apiVersion < VK_API_VERSION_1_2)
    return lacks("Vulkan 1.2");
  auto families =
      enumerate(VkQueueFamilyProperties{},
                vk.vkGetPhysicalDeviceQueueFamilyProperties, device);
  auto family = std::ranges::find_if(families, [](const auto &candidate) {
    return (candidate.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (family == families.end())
    return lacks("a compute queue");

  Adapter adapter;
  adapter.handle = device;
  adapter.queueFamily = family - families.begin();
  std::string lacking;
  adapter.features = chooseFeatures(
      getOfferedFeatures(vk, device, properties.apiVersion), lacking);
  if (!lacking.empty())
    return lacks(lacking);
  describeProperties(vk, adapter, properties.apiVersion);
  describeAtomics(adapter);
  describeTensors(vk, adapter);
  return adapter;
}

/// The lowest is the best.
static size_t getPreference(VkPhysicalDeviceType type) {
  constexpr VkPhysicalDeviceType order[] = {
      VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
      VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
      VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU};
  return std::ranges::find(order, type) - order;
}

Result<Adapter> vulkan::findAdapter(const Instance &instance,
                                    unsigned ordinal) {
  // Devices of one kind stay in the loader's order.
  std::multimap<size_t, Adapter> usable;
  std::vector<Note> unusable;
  for (VkPhysicalDevice device :
       enumerate(VkPhysicalDevice{}, instance.vkEnumeratePhysicalDevices,
                 instance.getHandle())) {
    if (Result<Adapter> adapter = describe(instance, device))
      usable.emplace(getPreference(adapter->type), *adapter);
    else
      unusable.push_back({adapter.error().message});
  }
  VYRE_TRY(instance.check(VK_SUCCESS, "describe its devices"));
  if (ordinal >= usable.size()) {
    Error error = describeMissingDevice("Vulkan", ordinal, usable.size());
    error.notes = std::move(unusable);
    return error;
  }
  return std::move(std::next(usable.begin(), ordinal)->second);
}
