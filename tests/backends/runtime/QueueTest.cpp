// Buffers that stay on a device, runs that nobody waits for, and replay.

#include "backends/runtime/Batch.h"
#include "backends/runtime/SharedLibrary.h"
#include "backends/runtime/cuda/Context.h"
#include "tests/backends/runtime/Plans.h"

#include <array>
#include <thread>

#include <dlfcn.h>

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

static Buffer allocateBytes(const Target &target, int64_t size) {
  return expectValue(allocateOn(target.device, DataType::U8, {size}));
}

static Bits download(const Buffer &buffer) {
  return getBits(expectValue(buffer.clone()));
}

/// Makes the Plan apply `addBytesKernel` to `data` `count` times, the last with
/// `amount` and the rest with 1, and clear a temporary in between.
static void planManyLaunches(Plan &plan, size_t count) {
  planAddBytes(plan);
  Step last = plan.steps.back();
  plan.steps.back() = {Set{4, 1}};
  plan.steps.insert(plan.steps.end(), count - 1,
                    {Dispatch{addBytesKernel, 0, 3, {0}, {1, 4}}});
  plan.steps.push_back({Allocate{2, DataType::U8, {0}, true, {}}});
  plan.steps.push_back(last);
}

TEST_CASE("a device's buffer starts zeroed, and copies in any layout") {
  forEachTarget([](const Target &target) {
    Buffer resident = allocateBytes(target, 6);
    CHECK(download(resident) == Bits(6, 0));
    expectValue(
        resident.copyFrom(makeBuffer(DataType::U8, {6}, {1, 2, 3, 4, 5, 6})));
    CHECK(expectValue(resident.get<uint8_t>(5)) == 6);
    Buffer other = allocateBytes(target, 6);
    expectValue(other.copyFrom(resident));
    CHECK(download(expectValue(other.reshape({2, 3}))) ==
          Bits{1, 2, 3, 4, 5, 6});
    CHECK(download(allocateBytes(target, 0)).empty());

    if (const auto &memory = resident.getDeviceMemory()) {
      Buffer odd =
          expectValue(Buffer::onDevice(DataType::U8, {3}, memory, {2}));
      expectValue(odd.copyFrom(makeBuffer(DataType::U8, {3}, {7, 8, 9})));
      CHECK(download(resident) == Bits{7, 2, 8, 4, 9, 6});
      expectError(Buffer::onDevice(DataType::U8, {7}, memory),
                  ErrorCode::InvalidArgument, "its memory has 6");
      std::array<std::byte, 2> bytes{};
      expectError(memory->read(5, bytes), ErrorCode::InvalidArgument, "beyond");
    }
  });
}

TEST_CASE("enqueued runs keep their order, whatever changes between them") {
  forEachTarget([](Target target) {
    // One launch; one batch; and batches that are alike.
    for (uint64_t launches : {1, 5, 150}) {
      CAPTURE(launches);
      planManyLaunches(target.plan, launches);
      auto executable = target.load();
      std::array sizes{3, 3, 300};
      std::vector<Buffer> buffers;
      std::vector<Bits> expected;
      for (int64_t size : sizes) {
        buffers.push_back(allocateBytes(target, size));
        expected.emplace_back(size);
      }
      // The same run again; a new scalar; a new address; a new size.
      for (auto [which, amount] :
           std::initializer_list<std::array<int64_t, 2>>{{0, 1},
                                                         {0, 1},
                                                         {0, 1},
                                                         {0, 2},
                                                         {0, 3},
                                                         {1, 3},
                                                         {2, 3},
                                                         {0, 1}}) {
        expectValue(executable->enqueue({buffers[which], amount}));
        for (size_t i = 0; i < expected[which].size(); ++i)
          expected[which][i] =
              (expected[which][i] + launches * (i + 1) - 1 + amount) % 256;
      }
      // What is in flight must survive the end of its executable.
      executable.reset();
      for (size_t i = 0; i < buffers.size(); ++i)
        CHECK(download(buffers[i]) == expected[i]);
      expectValue(waitFor(*target.device));
    }
  });
}

TEST_CASE("a replay never names a buffer that was freed") {
  forEachTarget([](Target target) {
    planManyLaunches(target.plan, 4);
    auto executable = target.load();
    for (int run = 0; run < 4; ++run) {
      Buffer data = allocateBytes(target, 2);
      expectValue(executable->enqueue({data, int64_t{1}}));
      expectValue(executable->enqueue({allocateBytes(target, 2), int64_t{1}}));
      CHECK(download(data) == Bits{4, 8});
    }
  });
}

TEST_CASE("a result left on the device is the next run's argument") {
  forEachTarget([](Target target) {
    planNewBytes(target.plan);
    auto make = target.load();
    target.plan.results.clear();
    planAddBytes(target.plan);
    auto add = target.load();

    std::vector<Buffer> kept;
    for (int64_t amount = 0; amount < 6; ++amount) {
      std::vector<Buffer> results = expectValue(make->enqueue({int64_t{3}}));
      CHECK((results[0].getDeviceMemory() == nullptr) ==
            (target.plan.backend == "cpu"));
      expectValue(add->enqueue({results[0], amount}));
      CHECK(download(results[1]) == Bits{1, 2, 3});
      // The others go back to the pool while their work is in flight.
      if (amount % 2 == 0)
        kept.push_back(results[0]);
    }
    make.reset();
    add.reset();
    target.device.reset();
    for (uint64_t i = 0; i < kept.size(); ++i)
      CHECK(download(kept[i]) == Bits{2 * i + 1, 2 * i + 3, 2 * i + 5});
  });
}

TEST_CASE("enqueue has finished with host memory when it returns") {
  forEachTarget([](Target target) {
    planAddBytes(target.plan);
    std::vector<uint8_t> written{10, 20};
    expectValue(target.load()->enqueue({written, int64_t{1}}));
    CHECK(written == std::vector<uint8_t>{11, 22});

    Plan &plan = target.plan;
    plan.signature = {
        "add",
        {{"from", DataType::I64, true, {{1}}},
         {"to", DataType::I64, true, {{2}}, BufferAccess::ReadWrite}}};
    plan.steps = {
        {Set{0, 1}},
        {Dispatch{
            accumulateKernel, 0, 0, {0, 1}, std::vector<Register>(17, 7)}}};
    auto executable = target.load();
    Buffer to = expectValue(allocateOn(target.device, DataType::I64, {2}));
    std::vector<int64_t> from{1};
    for (; from[0] <= 1000; from[0] *= 10)
      expectValue(executable->enqueue({from, to}));
    CHECK(download(to) == Bits{0, 1111});
  });
}

TEST_CASE("a bound invocation sees each new value of a scalar") {
  forEachTarget([](Target target) {
    planManyLaunches(target.plan, 3);
    Buffer data = allocateBytes(target, 1);
    Buffer amount = int64_t{0};
    auto invocation = expectValue(target.load()->bind({data, amount}));
    for (uint64_t value : {10, 20, 20, 30}) {
      amount.setBits(0, value);
      expectValue(invocation->run());
    }
    CHECK(download(data) == Bits{88});
  });
}

TEST_CASE("threads enqueue, allocate and copy on one device at once") {
  forEachTarget([](Target target) {
    planManyLaunches(target.plan, 4);
    auto executable = target.load();
    std::array<std::string, 4> outcomes;
    std::vector<std::jthread> threads;
    threads.reserve(outcomes.size());
    for (size_t i = 0; i < outcomes.size(); ++i)
      threads.emplace_back([&, i] {
        Result<Buffer> data = allocateOn(target.device, DataType::U8, {1});
        for (int run = 0; data && run < 10; ++run)
          if (auto done = executable->enqueue({*data, makeIndex(i)}); !done)
            data = done.error();
        Result<uint8_t> byte = data ? data->get<uint8_t>() : data.error();
        outcomes[i] = byte ? std::to_string(*byte) : byte.error().str();
      });
    threads.clear();
    for (size_t i = 0; i < outcomes.size(); ++i)
      CHECK(outcomes[i] == std::to_string(10 * (3 + i)));
  });
}

TEST_CASE("another device's buffer is refused") {
  Buffer foreign = allocateBytes(getVulkanTarget(), 1);
  forEachTarget([&](Target target) {
    planAddBytes(target.plan);
    expectError(target.load()->run({foreign, int64_t{0}}),
                ErrorCode::InvalidArgument, "another backend");
  });
}

TEST_CASE("an argument's address shows its alignment") {
  forEachTarget([](Target target) {
    planAddBytes(target.plan);
    target.plan.signature.results = {{DataType::Index}};
    target.plan.steps = {{Inspect{Inspect::Property::Address, 0, 0}}};
    target.plan.results = {0};
    auto getOffset = [&](const Buffer &data) {
      return expectValue(target.load()->run({data, int64_t{0}}))[0].getBits() %
             64;
    };
    CHECK(getOffset(allocateBytes(target, 3)) == 0);
    // Only the CPU uses host memory where it is.
    Buffer whole = makeBuffer(DataType::U8, {9});
    CHECK(getOffset(expectValue(
              Buffer::wrap(DataType::U8, {3}, &whole.getBytes()[5]))) ==
          (target.plan.backend == "cpu" ? 5 : 0));
  });
}

TEST_CASE("each batch of a run keeps its own entry, run after run") {
  auto makeBatch = [](uint64_t scalar) {
    Batch batch;
    batch.add({0, 1, 1, {}, {&scalar, 1}}, 0, 1);
    return batch;
  };
  Replays<int> replays;
  for (uint64_t run = 0; run < 3; ++run) {
    replays.beginRun();
    for (int trip = 1; trip <= 3; ++trip) {
      Batch batch = makeBatch(10 * run + trip);
      auto &entry = replays.find(batch);
      CHECK(entry.recording == (run == 0 ? 0 : trip));
      entry.batch = batch;
      entry.recording = trip;
    }
  }
}

/// Null unless the CUDA driver that is loaded is the stand-in.
template <typename Function>
static Function *findInFakeDriver(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<Function *>(driver ? dlsym(driver, name) : nullptr);
}

TEST_CASE("CUDA: a lost device fails runs, waits and copies") {
  std::optional<Target> target = getCudaTarget();
  auto *setFault = findInFakeDriver<void(bool)>("setFakeFault");
  if (!target || !setFault) {
    MESSAGE("the driver that can lose its device is ABSENT");
    return;
  }
  planAddBytes(target->plan);
  auto executable = target->load();
  Buffer data = allocateBytes(*target, 3);
  expectValue(executable->enqueue({data, int64_t{1}}));
  setFault(true);
  expectError(waitFor(*target->device), ErrorCode::DeviceFault, "CUDA");
  expectError(executable->run({data, int64_t{1}}), ErrorCode::DeviceFault,
              "CUDA");
  expectError(data.clone(), ErrorCode::DeviceFault, "CUDA");
  setFault(false);
}

TEST_CASE("CUDA: a run like the last is one graph, with one node updated") {
  std::optional<Target> target = getCudaTarget();
  auto *count = findInFakeDriver<uint64_t(const char *)>("countFakeCalls");
  if (!target || !count) {
    MESSAGE("the driver that counts calls is ABSENT");
    return;
  }
  planManyLaunches(target->plan, 20);
  uint64_t compiles = count("cuModuleLoadDataEx");
  auto executable = target->load();
  CHECK(count("cuModuleLoadDataEx") == compiles);
  Buffer data = allocateBytes(*target, 3);
  auto getCounts = [&] {
    return Bits{
        count("cuGraphLaunch"),       count("cuGraphExecKernelNodeSetParams"),
        count("cuLaunchKernel"),      count("cuMemAlloc_v2"),
        count("cuStreamSynchronize"), count("cuGraphCreate")};
  };
  expectValue(executable->enqueue({data, int64_t{0}}));
  expectValue(executable->enqueue({data, int64_t{1}}));
  Bits expected = getCounts();
  expectValue(executable->enqueue({data, int64_t{2}}));
  ++expected[0];
  ++expected[1];
  CHECK(getCounts() == expected);

  // Of the two kernels, the one that runs is compiled once for all runners.
  auto invocation = expectValue(executable->bind({data, int64_t{2}}));
  CHECK(getDriverCompileMilliseconds(*invocation) == 0);
  CHECK(static_cast<bool>(invocation->run()));
  CHECK(getDriverCompileMilliseconds(*invocation) > 0);
  CHECK(count("cuModuleLoadDataEx") == compiles + 1);
}

TEST_CASE("CUDA: the caller's context, stream and memory are used in place") {
  using cuda::Driver;
  std::optional<Target> target = getCudaTarget();
  if (!target)
    return;
  planManyLaunches(target->plan, 4);
  cuda::Context own{expectValue(Driver::open())};
  const Driver &driver = own.driver;
  expectError(adoptCudaDevice(nullptr, nullptr), ErrorCode::InvalidArgument,
              "none is current");
  expectValue(
      driver.check(driver.devicePrimaryCtxRetain(&own.handle, 0), "retain"));
  cuda::StreamHandle created = nullptr;
  expectValue(own.require("create", &Driver::streamCreate, &created,
                          cuda::nonBlockingStream));
  cuda::Address address = 0;
  expectValue(own.require("allocate", &Driver::memAlloc, &address, size_t{8}));

  for (cuda::StreamHandle stream : {created, cuda::StreamHandle()}) {
    INFO("on the default stream: ", stream == nullptr);
    own.stream = stream;
    expectValue(driver.check(driver.ctxPushCurrent(own.handle), "push"));
    target->device =
        expectValue(adoptCudaDevice(stream ? own.handle : nullptr, stream));
    cuda::ContextHandle current = nullptr;
    expectValue(driver.check(driver.ctxPopCurrent(&current), "pop"));

    auto wrap = [&](void *start, int64_t size) {
      return wrapOn(target->device, DataType::U8, {size}, start, {2}, nullptr);
    };
    std::array<uint8_t, 8> bytes{};
    expectError(wrap(bytes.data(), 3), ErrorCode::InvalidArgument,
                "cannot reach");
    Buffer data = expectValue(wrap(reinterpret_cast<void *>(address + 1), 3));
    CHECK(data.getDeviceMemory()->getAddress() == address + 1);
    auto executable = target->load();

    // Nothing but the stream orders the caller's work and vyre's.
    expectValue(own.require("fill", &Driver::memsetD8Async, address,
                            uint8_t{100}, size_t{8}, stream));
    for (int run = 0; run < 3; ++run)
      expectValue(executable->enqueue({data, int64_t{1}}));
    expectValue(own.require("copy", &Driver::memcpyDtoHAsync, bytes.data(),
                            address, bytes.size(), stream));
    expectValue(own.wait());
    CHECK(Bits(bytes.begin(), bytes.end()) ==
          Bits{100, 112, 100, 124, 100, 136, 100, 100});
    expectValue(driver.check(driver.ctxGetCurrent(&current), "ask"));
    CHECK(current == nullptr);
  }
  target.reset();
  expectValue(own.require("free", &Driver::memFree, address));
  expectValue(own.require("destroy", &Driver::streamDestroy, created));
  driver.devicePrimaryCtxRelease(0);
}

TEST_CASE("CUDA: two allocations and the gap between them are not one buffer") {
  std::optional<Target> target = getCudaTarget();
  if (!target)
    return;
  // Large blocks are mapped one by one, so freeing the middle one leaves a gap.
  std::vector<Buffer> blocks;
  blocks.reserve(3);
  for (int count = 0; count < 3; ++count)
    blocks.push_back(allocateBytes(*target, 4 << 20));
  auto getAddress = [](const Buffer &block) {
    return block.getDeviceMemory()->getAddress();
  };
  std::ranges::sort(blocks, {}, getAddress);
  blocks.erase(blocks.begin() + 1);
  uint64_t first = getAddress(blocks[0]);
  expectValue(target->device->wrap(first, 4 << 20, nullptr));
  expectError(
      target->device->wrap(first, getAddress(blocks[1]) + 1 - first, nullptr),
      ErrorCode::InvalidArgument, "cannot reach");
}

TEST_CASE("CUDA: a capture survives runs on its own stream and on another") {
  using namespace cuda;
  std::optional<Target> target = getCudaTarget();
  if (!target)
    return;
  SharedLibrary library =
      expectValue(SharedLibrary::open("libcuda.so.1", "CUDA"));
  Code (*beginCapture)(StreamHandle, CaptureMode) = nullptr;
  Code (*endCapture)(StreamHandle, GraphHandle *) = nullptr;
  Code (*getNodes)(GraphHandle, NodeHandle *, size_t *) = nullptr;
  expectValue(library.find("cuGraphGetNodes", getNodes));
  expectValue(library.find("cuStreamBeginCapture_v2", beginCapture));
  expectValue(library.find("cuStreamEndCapture", endCapture));
  Driver driver = expectValue(Driver::open());
  ContextHandle context = nullptr;
  StreamHandle stream = nullptr;
  REQUIRE(driver.devicePrimaryCtxRetain(&context, 0) == Code::Success);
  REQUIRE(driver.ctxPushCurrent(context) == Code::Success);
  REQUIRE(driver.streamCreate(&stream, nonBlockingStream) == Code::Success);
  {
    planAddBytes(target->plan);
    Target adopted{expectValue(adoptCudaDevice(context, stream)), target->plan};
    auto beside = target->load(), within = adopted.load();
    Buffer resident = allocateBytes(adopted, 3);
    Buffer data = makeBuffer(DataType::U8, {3});
    Buffer arguments[] = {makeBuffer(DataType::U8, {3}), int64_t{1}};
    auto bound = expectValue(within->bind(arguments));
    expectValue(bound->run());

    REQUIRE(beginCapture(stream, CaptureMode::Global) == Code::Success);
    // A first run compiles and allocates.
    expectValue(beside->run({data, int64_t{1}}));
    for (const Buffer &argument : {resident, data})
      expectError(within->enqueue({argument, int64_t{1}}),
                  ErrorCode::InvalidArgument, "being captured");
    expectError(bound->collect(), ErrorCode::InvalidArgument, "being captured");
    GraphHandle graph = nullptr;
    REQUIRE(endCapture(stream, &graph) == Code::Success);
    size_t nodeCount = 1;
    REQUIRE(getNodes(graph, nullptr, &nodeCount) == Code::Success);
    CHECK(nodeCount == 0);
    driver.graphDestroy(graph);

    expectValue(within->run({data, int64_t{1}}));
    CHECK(getBits(data) == Bits{2, 4, 6});
  }
  driver.streamDestroy(stream);
  driver.ctxPopCurrent(&context);
  driver.devicePrimaryCtxRelease(0);
}
