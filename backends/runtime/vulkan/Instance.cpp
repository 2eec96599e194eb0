#include "backends/runtime/vulkan/Instance.h"

#include "backends/runtime/SharedLibrary.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

using namespace vyre;
using namespace vyre::vulkan;

static constexpr const char *validationLayer = "VK_LAYER_KHRONOS_validation";

/// The layer calls back on the thread that made the faulty call.
static thread_local std::vector<Note> complaints;

namespace {
struct Failure {
  VkResult result;
  ErrorCode code;
  const char *reason;
};
} // namespace

static constexpr Failure failures[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, ErrorCode::OutOfMemory,
     "the host is out of memory"},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, ErrorCode::OutOfMemory,
     "the device is out of memory"},
    {VK_ERROR_TOO_MANY_OBJECTS, ErrorCode::OutOfMemory,
     "the driver has too many objects"},
    {VK_ERROR_MEMORY_MAP_FAILED, ErrorCode::OutOfMemory,
     "the memory cannot be mapped"},
    {VK_ERROR_DEVICE_LOST, ErrorCode::DeviceFault, "the device was lost"},
    {VK_ERROR_INITIALIZATION_FAILED, ErrorCode::DeviceFault,
     "the driver failed to set it up"},
    {VK_ERROR_INCOMPATIBLE_DRIVER, ErrorCode::NoDevice,
     "no driver is installed"},
};

Status Instance::check(VkResult result, std::string_view action) const {
  if (messenger && !complaints.empty())
    return Error{ErrorCode::DeviceFault,
                 "the Vulkan validation layer refused an attempt to " +
                     std::string(action),
                 {},
                 std::exchange(complaints, {})};
  if (result == VK_SUCCESS)
    return {};
  std::string message = "Vulkan cannot " + std::string(action) + ": ";
  const Failure *known = std::ranges::find(failures, result, &Failure::result);
  if (known == std::end(failures))
    return Error{ErrorCode::DeviceFault,
                 message + "error " + std::to_string(result)};
  return Error{known->code, message + known->reason};
}

Status Instance::findLayer() {
  for (const VkLayerProperties &layer : enumerate(
           VkLayerProperties{}, find<PFN_vkEnumerateInstanceLayerProperties>(
                                    "vkEnumerateInstanceLayerProperties"))) {
    if (std::string_view(layer.layerName) == validationLayer) {
      layerVersion = layer.specVersion;
      return {};
    }
  }
  return Error{ErrorCode::DeviceFault,
               std::string("VYRE_VULKAN_VALIDATE is set, but ") +
                   validationLayer + " is not installed"};
}

Status Instance::listen() {
  auto record = [](VkDebugUtilsMessageSeverityFlagBitsEXT,
                   VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT *data,
                   void *) -> VkBool32 {
    constexpr size_t maxComplaints = 8;
    if (complaints.size() < maxComplaints)
      complaints.push_back({data->pMessage});
    // The layer then keeps the call from the driver, which might crash on it.
    return VK_TRUE;
  };
  VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = record};
  auto create = find<PFN_vkCreateDebugUtilsMessengerEXT>(
      "vkCreateDebugUtilsMessengerEXT");
  return check(create(handle, &info, nullptr, &messenger),
               "listen to the validation layer");
}

Status Instance::open(bool validates) {
  VYRE_LET(loader, SharedLibrary::open("libvulkan.so.1", "the Vulkan loader"));
  VYRE_TRY(loader.find("vkGetInstanceProcAddr", getAddress));

  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pEngineName = "vyre",
                                .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                        VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  auto synchronisation =
      VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  // The layer's cache is a file in the home folder that processes race to
  // write.
  auto shaderCache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  VkValidationFeaturesEXT features{
      .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
      .enabledValidationFeatureCount = 1,
      .pEnabledValidationFeatures = &synchronisation,
      .disabledValidationFeatureCount = 1,
      .pDisabledValidationFeatures = &shaderCache};
  if (validates) {
    VYRE_TRY(findLayer());
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validationLayer;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
  }

  VkInstance created = VK_NULL_HANDLE;
  Status started = check(
      find<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &created),
      "start");
  if (!started)
    return Error{ErrorCode::NoDevice, started.error().message};
  handle = created;

  bool complete = true;
#define VYRE_FIND(name)                                                        \
  this->name = find<PFN_##name>(#name);                                        \
  complete &= this->name != nullptr;
  VYRE_VULKAN_FUNCTIONS(VYRE_FIND)
#undef VYRE_FIND
  if (!complete)
    return Error{ErrorCode::NoDevice, "the Vulkan loader predates Vulkan 1.2"};
  return validates ? listen() : Status();
}

Result<const Instance *> Instance::get() {
  const char *setting = std::getenv("VYRE_VULKAN_VALIDATE");
  bool validates = setting && std::string_view(setting) == "1";
  static std::mutex mutex;
  static std::array<const Instance *, 2> instances;
  std::scoped_lock lock(mutex);
  if (!instances[validates]) {
    auto instance = std::make_unique<Instance>();
    VYRE_TRY(instance->open(validates));
    instances[validates] = instance.release();
  }
  return instances[validates];
}
