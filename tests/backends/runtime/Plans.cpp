#include "tests/backends/runtime/Plans.h"

#include <cstdlib>

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

static void addBytes(const uint64_t *arguments, int64_t first, int64_t end) {
  auto *data = reinterpret_cast<uint8_t *>(arguments[0]);
  for (int64_t i = first; i < end; ++i)
    data[i * arguments[1]] += arguments[2] + i;
}

static void accumulate(const uint64_t *arguments, int64_t, int64_t) {
  const auto *from = reinterpret_cast<const uint64_t *>(arguments[0]);
  auto *to = reinterpret_cast<uint64_t *>(arguments[1]);
  const uint64_t *scalars = arguments + 2;
  to[1] += from[0] + scalars[14] * scalars[15] - scalars[16];
}

using Code = decltype(Kernel::code);

static Target makeTarget(std::shared_ptr<Device> device, const char *backend,
                         Code addBytesCode, Code accumulateCode) {
  Target target{std::move(device), {}};
  target.plan.backend = backend;
  target.plan.registerCount = 8;
  target.plan.slotCount = 4;
  target.plan.kernels = {
      {"addBytes", 1, 0, {"a.vyre", 4, 1}, std::move(addBytesCode)},
      {"accumulate", 1, 0, {}, std::move(accumulateCode)}};
  return target;
}

Target test::getCpuTarget(unsigned threads) {
  return makeTarget(expectValue(openCpuDevice(threads)), "cpu", addBytes,
                    accumulate);
}

Target test::getVulkanTarget() {
  // Set to 0, the variable lets the tests run on a host without the layer.
  setenv("VYRE_VULKAN_VALIDATE", "1", 0);
  std::vector<uint32_t> addBytesWords{
#include "runtime-test/addBytes.inc"
  };
  std::vector<uint32_t> accumulateWords{
#include "runtime-test/accumulate.inc"
  };
  return makeTarget(expectValue(openVulkanDevice(0)), "spirv",
                    SpirvKernel{addBytesWords, {2}, 24},
                    SpirvKernel{accumulateWords, {1, 2, 3}, 128});
}

std::optional<Target> test::getCudaTarget() {
  Result<std::shared_ptr<Device>> device = openCudaDevice(0);
  if (!device) {
    expectError(device, ErrorCode::NoDevice, "CUDA");
    [[maybe_unused]] static bool said = [&] {
      MESSAGE("CUDA is ABSENT: ", device.error().message);
      return true;
    }();
    return std::nullopt;
  }
  constexpr std::pair<const char *, const char *> files[] = {
#include "runtime-test/ptx.inc"
  };
  PtxKernel code{files[0].second};
  return makeTarget(*device, "nvvm", code, code);
}

void test::forEachTarget(const std::function<void(Target)> &test) {
  SUBCASE("one thread") { test(getCpuTarget(1)); }
  SUBCASE("three threads") { test(getCpuTarget(3)); }
  SUBCASE("Vulkan") { test(getVulkanTarget()); }
  SUBCASE("CUDA") {
    if (std::optional<Target> target = getCudaTarget())
      test(*target);
  }
}

void test::planAddBytes(Plan &plan) {
  plan.signature = {"add",
                    {{"data",
                      DataType::U8,
                      true,
                      {{}},
                      BufferAccess::ReadWrite,
                      true,
                      {"a.vyre", 1, 9}},
                     {"amount", DataType::Index}}};
  plan.steps = {{Inspect{Inspect::Property::Size, 0, 0}},
                {Inspect{Inspect::Property::Stride, 1, 0}},
                {Inspect{Inspect::Property::Scalar, 2, 1}},
                {Set{3, 100}},
                {Dispatch{addBytesKernel, 0, 3, {0}, {1, 2}}}};
}

void test::planNewBytes(Plan &plan) {
  ResultType bytes{DataType::U8, true, 1};
  plan.signature = {"new", {{"size", DataType::Index}}, {bytes, bytes}};
  plan.steps = {{Inspect{Inspect::Property::Scalar, 0, 0}},
                {Set{1, 1}},
                {Allocate{1, DataType::U8, {0}, true, {"a.vyre", 2, 5}}},
                {Dispatch{addBytesKernel, 0, 1, {1}, {1, 1}}}};
  plan.results = {1, 1};
}
