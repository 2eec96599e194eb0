#include "backends/runtime/cpu/Loader.h"

#include "backends/runtime/Device.h"
#include "backends/runtime/VerifyPlan.h"
#include "backends/runtime/cpu/Processor.h"
#include "ir/core/Try.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <system_error>

#include <sys/mman.h>

using namespace vyre;

template <typename Function>
static uint64_t getAddress(Function *function) {
  return reinterpret_cast<uintptr_t>(function);
}

uint64_t cpu::findImport(std::string_view name) {
  using Rounding = double(double);
  // Each has one right answer, so no C library can change a result. Only an x86
  // without SSE4.1 or FMA calls more than the first three.
  static const std::pair<std::string_view, uint64_t> imports[] = {
      {"memcpy", getAddress(std::memcpy)},
      {"memmove", getAddress(std::memmove)},
      {"memset", getAddress(std::memset)},
      {"fma", getAddress<double(double, double, double)>(std::fma)},
      {"fmaf", getAddress(fmaf)},
      {"floor", getAddress<Rounding>(std::floor)},
      {"floorf", getAddress(floorf)},
      {"ceil", getAddress<Rounding>(std::ceil)},
      {"ceilf", getAddress(ceilf)},
      {"trunc", getAddress<Rounding>(std::trunc)},
      {"truncf", getAddress(truncf)},
      // Kernels run in the default rounding mode.
      {"roundeven", getAddress<Rounding>(std::nearbyint)},
      {"roundevenf", getAddress(nearbyintf)},
  };
  for (auto [known, address] : imports)
    if (known == name)
      return address;
  return 0;
}

Status cpu::checkInstructions(const plan::MachineCode &code,
                              const DeviceInfo &host) {
  std::string missing;
  if (code.architecture != getHostArchitecture())
    missing = code.architecture;
  else
    for (const std::string &feature : code.features)
      if (!hasFeature(feature))
        missing += (missing.empty() ? "" : ", ") + feature;
  if (missing.empty())
    return {};
  return Error{ErrorCode::UnsupportedByBackend,
               "the code was compiled for instructions that " + host.name +
                   " lacks: " + missing,
               {},
               {{"compile it for another processor"}}};
}

static Result<std::shared_ptr<std::byte>> map(const plan::MachineCode &code) {
  auto describeErrno = [] {
    return Error{errno == ENOMEM ? ErrorCode::OutOfMemory
                                 : ErrorCode::DeviceFault,
                 "the system refuses memory for the kernels' code: " +
                     std::generic_category().message(errno)};
  };
  size_t size = code.bytes.size();
  void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return describeErrno();
  std::shared_ptr<std::byte> mapping(
      static_cast<std::byte *>(start),
      [size](std::byte *address) { munmap(address, size); });
  std::memcpy(start, code.bytes.data(), size);

  for (const auto &[offset, import] : code.pointers) {
    uint64_t address =
        import.empty() ? getAddress(start) : cpu::findImport(import);
    uint64_t word = 0;
    if (address == 0 || size < sizeof word || offset > size - sizeof word)
      return plan::describeMalformed("its code cannot be linked to '" + import +
                                     "'");
    std::memcpy(&word, mapping.get() + offset, sizeof word);
    word += address;
    std::memcpy(mapping.get() + offset, &word, sizeof word);
  }
  if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
    return describeErrno();
  __builtin___clear_cache(static_cast<char *>(start),
                          static_cast<char *>(start) + size);
  return mapping;
}

Result<cpu::LoadedCode> cpu::loadCode(const plan::Plan &plan,
                                      const DeviceInfo &host) {
  LoadedCode loaded;
  const plan::MachineCode &code = plan.machineCode;
  if (!code.bytes.empty()) {
    VYRE_TRY(checkInstructions(code, host));
    VYRE_LET(mapping, map(code));
    loaded.mapping = std::move(mapping);
  }
  for (const plan::Kernel &kernel : plan.kernels) {
    plan::NativeKernel *entry = nullptr;
    if (auto *const *native = std::get_if<plan::NativeKernel *>(&kernel.code))
      entry = *native;
    else if (const auto *linked =
                 std::get_if<plan::MachineKernel>(&kernel.code);
             linked && linked->offset < code.bytes.size())
      entry = reinterpret_cast<plan::NativeKernel *>(loaded.mapping.get() +
                                                     linked->offset);
    if (!entry)
      return describeForeignKernel(kernel, host);
    loaded.kernels.push_back(entry);
  }
  return loaded;
}
