// What must hold on every device.

#include "tests/backends/runtime/Plans.h"

#include <thread>

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

/// What `runs` launches of `addBytesKernel` make of zeros.
static Bits getAddedBytes(int64_t size, uint64_t amount, uint64_t runs = 1) {
  Bits bytes(size);
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = runs * (amount + i) % 256;
  return bytes;
}

TEST_CASE("every workgroup runs once, and a second run sees the first") {
  forEachTarget([](Target target) {
    planAddBytes(target.plan);
    auto executable = target.load();
    // The last size is above the 65,535 groups of one Vulkan dispatch.
    for (int64_t size : {0, 1, 3, 199, 200, 70001}) {
      CAPTURE(size);
      Buffer data = makeBuffer(DataType::U8, {size});
      auto invocation = expectValue(executable->bind({{data, makeIndex(5)}}));
      expectValue(invocation->run());
      expectValue(invocation->run());
      expectValue(invocation->collect());
      CHECK(getBits(data) == getAddedBytes(size, 5, 2));
      CHECK(invocation->getDispatchCount() == (size == 0 ? 0 : 1));
    }
  });
}

TEST_CASE("collecting a strided argument leaves its gaps alone") {
  forEachTarget([](Target target) {
    planAddBytes(target.plan);
    // The elements lie further apart than one staging buffer holds.
    constexpr int64_t stride = (9 << 20) + 1;
    Buffer whole = makeBuffer(DataType::U8, {2 * stride + 1});
    Buffer data = expectValue(
        Buffer::wrap(DataType::U8, {3}, whole.getBytes().data(), {stride}));
    data.setBits(2, 100);
    auto invocation = expectValue(target.load()->bind({{data, makeIndex(5)}}));
    whole.setBits(1, 77);
    expectValue(invocation->run());
    expectValue(invocation->collect());
    CHECK(getBits(data) == Bits{5, 6, 107});
    CHECK(whole.getBits(1) == 77);
  });
}

TEST_CASE("recycled memory is zeroed again, and results belong to the caller") {
  forEachTarget([](Target target) {
    planNewBytes(target.plan);
    auto executable = target.load();
    for (int64_t size : {0, 1, 7, 258}) {
      auto invocation = expectValue(executable->bind({{makeIndex(size)}}));
      expectError(invocation->collect(), ErrorCode::InvalidArgument);
      expectValue(invocation->run());
      expectValue(invocation->run());
      std::vector<Buffer> results = expectValue(invocation->collect());
      REQUIRE(results.size() == 2);
      CHECK(getBits(results[0]) == getAddedBytes(size, 1));

      std::ranges::fill(results[0].getBytes(), std::byte{9});
      expectValue(invocation->run());
      CHECK(getBits(expectValue(invocation->collect())[0]) ==
            getAddedBytes(size, 1));
      invocation.reset();
      CHECK(getBits(results[0]) == Bits(size, 9));
      CHECK(getBits(results[1]) == getAddedBytes(size, 1));
    }
  });
}

TEST_CASE("launches in a loop are ordered, and the host reads their result") {
  forEachTarget([](Target target) {
    Plan &plan = target.plan;
    plan.signature = {"sum",
                      {{"trips", DataType::Index}},
                      {{DataType::Index}, {DataType::I64, true, 1}}};
    plan.constants = {{1, makeBuffer(DataType::I64, {1}, {1000})}};
    plan.failures = {{ErrorCode::CheckFailed, "the sum is 0"}};
    // More scalars than Vulkan can push, and more launches than it batches.
    std::vector<Register> scalars(14, 1);
    scalars.insert(scalars.end(), {2, 0, 1});
    plan.steps = {{Inspect{Inspect::Property::Scalar, 0, 0}},
                  {Set{1, 1}},
                  {Set{2, 2}},
                  {Allocate{2, DataType::I64, {2}, true, {}}},
                  {Loop{{{Compute{Operator::Ge, 3, {0, 1}}}},
                        3,
                        {{Dispatch{accumulateKernel, 1, 1, {1, 2}, scalars}},
                         {Compute{Operator::Sub, 0, {0, 1}}}}}},
                  {Read{4, 2, 1}},
                  {Release{2}},
                  {Branch{4, {{Set{5, 0}}}, {{Set{5, 1}}}}},
                  {Raise{5}}};
    plan.results = {4, 1};
    auto executable = target.load();

    std::vector<Buffer> results =
        expectValue(executable->run({{makeIndex(300)}}));
    CHECK(results[0].getBits() == 300 * 999 + 300 * 301);
    CHECK(getBits(results[1]) == Bits{1000});
    CHECK(results[1].getBytes().data() !=
          plan.constants[0].contents.getBytes().data());
    expectError(executable->run({{makeIndex(0)}}), ErrorCode::CheckFailed,
                "the sum is 0");
  });
}

TEST_CASE("an allocation that no device can hold is an error at its place") {
  forEachTarget([](Target target) {
    planNewBytes(target.plan);
    auto executable = target.load();
    expectError(executable->run({{makeIndex(int64_t{1} << 60)}}),
                target.plan.backend == "spirv" ? ErrorCode::UnsupportedByBackend
                                               : ErrorCode::OutOfMemory,
                "a.vyre:2:5");
    expectValue(executable->run({{makeIndex(1)}}));
  });
}

TEST_CASE("several threads run one executable at once") {
  forEachTarget([](Target target) {
    planAddBytes(target.plan);
    auto executable = target.load();
    std::vector<Buffer> buffers;
    std::vector<std::jthread> threads;
    for (int64_t amount = 0; amount < 8; ++amount) {
      buffers.push_back(makeBuffer(DataType::U8, {1001}));
      threads.emplace_back([&, amount, data = buffers.back()] {
        for (int run = 0; run < 5; ++run)
          CHECK(
              static_cast<bool>(executable->run({{data, makeIndex(amount)}})));
      });
    }
    threads.clear();
    for (size_t amount = 0; amount < buffers.size(); ++amount)
      CHECK(getBits(buffers[amount]) == getAddedBytes(1001, amount, 5));
  });
}

TEST_CASE("a kernel for another kind of device is refused") {
  forEachTarget([](Target target) {
    target.plan.kernels[0].code = static_cast<NativeKernel *>(nullptr);
    expectError(loadPlan(target.plan, target.device),
                ErrorCode::InvalidArgument, "'addBytes'");
  });
}

TEST_CASE("an ordinal past the last device is NoDevice") {
  expectError(openVulkanDevice(1000), ErrorCode::NoDevice, "Vulkan");
  expectError(openCudaDevice(1000), ErrorCode::NoDevice, "CUDA");
}

TEST_CASE(
    "PTX for another GPU or a later driver is refused when it is loaded") {
  std::optional<Target> target = getCudaTarget();
  if (!target)
    return;
  const std::pair<PtxKernel, const char *> cases[] = {
      {{".target sm_990"}, "compiled for sm_990,"},
      {{".target sm_10a"}, "compiled for sm_10a,"},
      {{".version 95.0"}, "a driver of CUDA 99"},
      {{"", 1 << 30}, "1073741824 bytes of workgroup memory"}};
  for (const auto &[code, message] : cases) {
    target->plan.kernels[1].code = code;
    expectError(loadPlan(target->plan, target->device),
                ErrorCode::UnsupportedByBackend, message);
  }
}

TEST_CASE("PTX that the driver refuses fails only the runs that launch it") {
  std::optional<Target> target = getCudaTarget();
  if (!target)
    return;
  planAddBytes(target->plan);
  std::get<PtxKernel>(target->plan.kernels[0].code).text += "nonsense";
  auto executable = target->load();
  for (const char *message : {"note: ptxas", "a.vyre:4:1"}) {
    expectValue(executable->run({makeBuffer(DataType::U8, {0}), makeIndex(1)}));
    expectError(executable->run({makeBuffer(DataType::U8, {1}), makeIndex(1)}),
                ErrorCode::DeviceFault, message);
  }
}
