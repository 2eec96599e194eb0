#include "backends/runtime/MemoryPool.h"

#include "tests/backends/runtime/Plans.h"

using namespace vyre;
using namespace vyre::test;

namespace {
/// A device of limited room that hands out no real memory.
struct CountingDevice final : Device {
  const DeviceInfo &getInfo() const override { return info; }

  Result<Memory> allocate(size_t size) override {
    if (heldBytes + size > room)
      return Error{ErrorCode::OutOfMemory, "full"};
    heldBytes += size;
    return Memory{++allocations, size,
                  std::shared_ptr<void>(
                      this, [this, size](void *) { heldBytes -= size; })};
  }

  Result<std::unique_ptr<Module>> load(const plan::Plan &plan) override {
    return host->load(plan);
  }

  std::shared_ptr<Device> host = expectValue(openCpuDevice(1));
  DeviceInfo info = host->getInfo();
  size_t room = SIZE_MAX;
  size_t heldBytes = 0;
  uint64_t allocations = 0;
};

struct Pooled {
  void cycle(size_t size) {
    Memory memory = expectValue(pool.take(size));
    REQUIRE(memory.size >= size);
    pool.giveBack(std::move(memory));
  }

  CountingDevice device;
  plan::Plan plan;
  std::unique_ptr<Module> module = expectValue(device.load(plan));
  std::unique_ptr<Stream> stream = expectValue(module->createStream());
  MemoryPool pool{device, *stream};
};
} // namespace

static constexpr size_t mebibyte = 1 << 20;

TEST_CASE_FIXTURE(Pooled, "a growing size leaves the pool bounded") {
  for (size_t size = mebibyte; size <= 1024 * mebibyte; size += mebibyte) {
    cycle(size);
    REQUIRE(device.heldBytes <= 3 * size);
  }
  CHECK(device.allocations < 200);
}

TEST_CASE_FIXTURE(Pooled, "idle blocks make way when the device is full") {
  device.room = 100 * mebibyte;
  cycle(80 * mebibyte);
  cycle(30 * mebibyte);
  CHECK(device.heldBytes == 30 * mebibyte);
  expectError(pool.take(101 * mebibyte), ErrorCode::OutOfMemory);
}

TEST_CASE_FIXTURE(Pooled, "rounding never passes the device's limit") {
  device.info.maxBufferBytes = mebibyte + 4;
  CHECK(expectValue(pool.take(mebibyte + 1)).size == mebibyte + 4);
}
