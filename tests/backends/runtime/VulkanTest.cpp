#include "tests/backends/runtime/Plans.h"

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

TEST_CASE("the fault word fails the run at its kernel, and is then cleared") {
  Target target = getVulkanTarget();
  std::vector<uint32_t> words{
#include "runtime-test/fault.inc"
  };
  Plan &plan = target.plan;
  plan.kernels.push_back(
      {"fault", 1, 0, {"a.vyre", 7, 3}, SpirvKernel{words, {0}, 12}});
  // The kernel faults, with the code of the third kernel, on the first run.
  plan.signature = {
      "fault", {{"runs", DataType::I64, true, {{2}}, BufferAccess::ReadWrite}}};
  plan.constants = {{1, makeBuffer(DataType::I64, {1}, {1})}};
  plan.steps = {
      {Set{0, 1}},
      {Read{1, 0, 1}},
      {Branch{1, {}, {{Set{2, 3}}}}},
      {Dispatch{accumulateKernel, 0, 0, {1, 0}, std::vector<Register>(17, 7)}},
      {Dispatch{2, 0, 0, {}, {2}}}};
  auto invocation =
      expectValue(target.load()->bind({{makeBuffer(DataType::I64, {2})}}));
  Error error = expectError(invocation->run(), ErrorCode::UnsupportedByBackend,
                            "caps loop trips");
  CHECK(error.location == plan.kernels[2].location);
  expectValue(invocation->run());

  // With nobody waiting, it fails whatever may have used the run's results,
  // until the device's own wait has reported it.
  auto executable = target.load();
  Buffer runs = expectValue(allocateOn(target.device, DataType::I64, {2}));
  expectValue(executable->enqueue({runs}));
  expectError(runs.clone(), ErrorCode::UnsupportedByBackend, "caps loop trips");
  executable.reset();
  expectError(invocation->run(), ErrorCode::UnsupportedByBackend, "a.vyre:7:3");
  expectError(waitFor(*target.device), ErrorCode::UnsupportedByBackend);
  expectValue(runs.clone());
}

TEST_CASE("an argument above the device's limit is refused when it is bound") {
  Target target = getVulkanTarget();
  planAddBytes(target.plan);
  uint64_t limit = getInfo(*target.device).maxBufferBytes;
  // The refusal comes before any element is read.
  uint8_t first = 0;
  Buffer data = expectValue(
      Buffer::wrap(DataType::U8, {static_cast<int64_t>(limit) + 1}, &first));
  Error error = expectError(target.load()->bind({{data, makeIndex(0)}}),
                            ErrorCode::UnsupportedByBackend,
                            "a.vyre:1:9: error: [E0301 UnsupportedByBackend] "
                            "parameter 'data'");
  CHECK(error.message.ends_with(std::to_string(limit)));
}

TEST_CASE("a kernel gets full subgroups of the device's size, and no other") {
  Target target = getVulkanTarget();
  uint32_t size = getInfo(*target.device).subgroupSize;
  REQUIRE(size != 0);
  std::vector<uint32_t> words{
#include "runtime-test/rotate.inc"
  };
  Plan &plan = target.plan;
  plan.kernels = {{"rotate", 128, size, {}, SpirvKernel{words, {2}, 0}}};
  plan.signature = {
      "rotate", {{"data", DataType::U32, true, {{128}}, BufferAccess::Write}}};
  plan.steps = {{Set{0, 1}}, {Dispatch{0, 0, 0, {0}, {}}}};
  Buffer data = makeBuffer(DataType::U32, {128});
  expectValue(target.load()->run({&data, 1}));
  for (uint32_t i = 0; i < 128; ++i)
    CHECK(data.getBits(i) == i / size * size + (i + 1) % size);

  plan.kernels[0].subgroupSize = size / 2;
  expectError(loadPlan(plan, target.device), ErrorCode::UnsupportedByBackend,
              "into subgroups");
}

TEST_CASE("a validation error fails the operation, with the layer's words") {
  Target target = getVulkanTarget();
  const char *setting = std::getenv("VYRE_VULKAN_VALIDATE");
  if (!setting || std::string_view(setting) != "1") {
    MESSAGE("the validation layer is ABSENT");
    return;
  }
  std::get<SpirvKernel>(target.plan.kernels[0].code).words.pop_back();
  planAddBytes(target.plan);
  expectError(target.load()->run({makeBuffer(DataType::U8, {1}), int64_t{1}}),
              ErrorCode::DeviceFault, "SPIR-V module not valid");
}
