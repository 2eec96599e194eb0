// The peer goes to the CUDA driver itself, so that it shares no overhead with
// vyre's runtime.

#include "ir/core/Try.h"
#include "tools/vyre-bench/Peers.h"

#include <array>
#include <dlfcn.h>

using namespace vyre;

/// Calls a driver function, whose parameters have the types of the arguments.
template <typename... Arguments>
static Status call(const char *name, Arguments... arguments) {
  static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = driver ? dlsym(driver, name) : nullptr;
  if (!function)
    return Error{ErrorCode::NoDevice, "there is no CUDA driver"};
  if (int code =
          reinterpret_cast<int (*)(Arguments...)>(function)(arguments...))
    return Error{ErrorCode::NoDevice, std::string(name) + " failed with code " +
                                          std::to_string(code)};
  return {};
}

Result<std::function<Status()>>
bench::prepareDeviceCopy(const std::string &deviceName, size_t traffic,
                         const Buffer &pattern) {
  int device = 0;
  std::array<char, 256> name{};
  VYRE_TRY(call("cuInit", 0U));
  VYRE_TRY(call("cuDeviceGet", &device, 0));
  VYRE_TRY(call("cuDeviceGetName", name.data(), int{name.size()}, device));
  if (deviceName != name.data())
    return Error{ErrorCode::NoDevice,
                 deviceName + " is not the first CUDA device"};

  void *context = nullptr;
  uint64_t source = 0;
  size_t size = traffic / 2;
  VYRE_TRY(call("cuDevicePrimaryCtxRetain", &context, device));
  VYRE_TRY(call("cuCtxSetCurrent", context));
  VYRE_TRY(call("cuMemAlloc_v2", &source, 2 * size));
  std::shared_ptr<void> owner(
      nullptr, [source](void *) { (void)call("cuMemFree_v2", source); });
  std::span<std::byte> bytes = pattern.getBytes();
  for (size_t done = 0; done < size; done += bytes.size())
    VYRE_TRY(call("cuMemcpyHtoD_v2", source + done, bytes.data(),
                  std::min(bytes.size(), size - done)));

  return [owner, source, size]() -> Status {
    VYRE_TRY(call("cuMemcpyDtoD_v2", source + size, source, size));
    return call("cuCtxSynchronize");
  };
}
