#include "backends/runtime/cuda/CudaModule.h"

#include "ir/core/Try.h"

#include <array>
#include <charconv>

using namespace vyre;
using namespace vyre::cuda;

/// The number after `directive`, or 0, and what follows that.
static std::pair<uint32_t, std::string_view>
findNumber(std::string_view ptx, std::string_view directive) {
  size_t start = ptx.find(directive);
  if (start == std::string_view::npos)
    return {};
  ptx.remove_prefix(start + directive.size());
  uint32_t number = 0;
  const char *end =
      std::from_chars(ptx.data(), ptx.data() + ptx.size(), number).ptr;
  return {number, ptx.substr(end - ptx.data())};
}

/// PTX that was compiled ahead of time may be for another GPU or a later
/// driver. That must show now, while another Plan can still be chosen.
static Status checkKernel(const plan::Kernel &kernel, const DeviceInfo &info,
                          const Limits &limits) {
  const auto *code = std::get_if<plan::PtxKernel>(&kernel.code);
  if (!code)
    return describeForeignKernel(kernel, info);
  auto refuse = [&](std::string message) {
    return Error{ErrorCode::UnsupportedByBackend, std::move(message),
                 kernel.location};
  };

  // A target that ends in `a` has instructions that later GPUs lack.
  auto [needed, rest] = findNumber(code->text, ".target sm_");
  bool isExclusive = rest.starts_with('a');
  if (isExclusive ? needed != info.computeCapability
                  : needed > info.computeCapability)
    return refuse("the code was compiled for sm_" + std::to_string(needed) +
                  (isExclusive ? "a" : "") + ", but " + info.name + " is sm_" +
                  std::to_string(info.computeCapability));
  // PTX 7.0 came with CUDA 11.0, and the two have kept in step.
  uint64_t release = uint64_t{findNumber(code->text, ".version ").first} + 4;
  if (release > static_cast<uint64_t>(limits.driverVersion / 1000))
    return refuse("the code needs a driver of CUDA " + std::to_string(release) +
                  " or later, but this one is of " + info.driver);
  if (code->dynamicSharedBytes > limits.maxDynamicSharedBytes)
    return refuse("this kernel needs " +
                  std::to_string(code->dynamicSharedBytes) +
                  " bytes of workgroup memory, but " + info.name + " has " +
                  std::to_string(limits.maxDynamicSharedBytes));
  return checkWorkgroup(kernel, info, info.maxWorkgroupSize);
}

static Result<std::shared_ptr<OpaqueModule>> compile(const Context &context,
                                                     const std::string &ptx) {
  std::string log(16384, '\0');
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  // An integer option travels in the pointer itself.
  std::array<void *, 2> values{log.data(),
                               reinterpret_cast<void *>(log.size() - 1)};
  ModuleHandle loaded = nullptr;
  Status status = context.require(
      "compile the PTX", &Driver::moduleLoadDataEx, &loaded, ptx.c_str(),
      static_cast<unsigned>(options.size()), options.data(), values.data());
  if (status)
    return std::shared_ptr<OpaqueModule>(loaded, [&context](ModuleHandle own) {
      context.drain();
      context.call(&Driver::moduleUnload, own);
    });
  Error error = status.error();
  log.resize(log.find('\0'));
  if (!log.empty())
    error.notes.push_back({log});
  return error;
}

Result<Function> cuda::loadFunction(const Context &context,
                                    const DeviceInfo &info,
                                    const plan::Kernel &kernel) {
  const auto &code = std::get<plan::PtxKernel>(kernel.code);
  VYRE_LET(module, compile(context, code.text));
  FunctionHandle function = nullptr;
  VYRE_TRY(context.require("find kernel '" + kernel.name + "'",
                           &Driver::moduleGetFunction, &function, module.get(),
                           kernel.name.c_str()));
  // A kernel that needs many registers fits fewer threads than the device does.
  int limit = 0;
  VYRE_TRY(context.require("describe kernel '" + kernel.name + "'",
                           &Driver::funcGetAttribute, &limit,
                           FunctionAttribute::MaxThreadsPerBlock, function));
  VYRE_TRY(checkWorkgroup(kernel, info, limit));
  if (code.dynamicSharedBytes != 0)
    VYRE_TRY(context.require("give a kernel its shared memory",
                             &Driver::funcSetAttribute, function,
                             FunctionAttribute::MaxDynamicSharedBytes,
                             static_cast<int>(code.dynamicSharedBytes)));
  return Function{function, kernel.workgroupSize, code.dynamicSharedBytes,
                  kernel.location, std::move(module)};
}

namespace {
class CudaModule final : public Module {
public:
  CudaModule(const Context &context, const DeviceInfo &info, uint32_t maxGroups,
             const Function &zero, std::span<const plan::Kernel> kernels)
      : context(context), info(info), maxGroups(maxGroups), kernels(kernels),
        functions(kernels.size()) {
    functions.push_back(zero);
  }

  Status prepare(uint32_t kernel) override {
    VYRE_LET(function, loadFunction(context, info, kernels[kernel]));
    functions[kernel] = std::move(function);
    return {};
  }
  Result<std::unique_ptr<Stream>> createStream() const override {
    return cuda::createStream(context, maxGroups, functions);
  }

private:
  const Context &context;
  const DeviceInfo &info;
  uint32_t maxGroups;
  std::span<const plan::Kernel> kernels;
  std::vector<Function> functions;
};
} // namespace

Result<std::unique_ptr<Module>> cuda::createModule(const Context &context,
                                                   const DeviceInfo &info,
                                                   const Limits &limits,
                                                   const Function &zero,
                                                   const plan::Plan &plan) {
  for (const plan::Kernel &kernel : plan.kernels)
    VYRE_TRY(checkKernel(kernel, info, limits));
  return std::make_unique<CudaModule>(context, info, limits.maxGroups, zero,
                                      plan.kernels);
}
