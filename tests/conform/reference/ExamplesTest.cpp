#include "conform/reference/Reference.h"

#include <doctest/doctest.h>

#include <bit>
#include <thread>

using namespace vyre;

static std::unique_ptr<Executable> compileExample(const std::string &name) {
  registerReferenceBackend();
  Result<Program> program = Program::load("examples/" + name + ".mlir");
  REQUIRE(program);
  auto executable = (*openBackend("reference"))->compile(*program, {});
  REQUIRE(executable);
  return std::move(*executable);
}

static uint64_t getBits(int64_t value) {
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

/// 0.0, 1.0, 2.0, ...
static Buffer countUp(int64_t count) {
  Buffer buffer = *Buffer::allocate(DataType::F32, {count});
  for (int64_t i = 0; i < count; ++i)
    buffer.setBits(i, getBits(i));
  return buffer;
}

TEST_CASE("relu writes each element") {
  Buffer y = countUp(5);
  Buffer arguments[] = {Buffer::scalar(DataType::F32, getBits(2)), countUp(5),
                        countUp(5), y};
  REQUIRE(compileExample("relu")->run(arguments));
  for (int64_t i = 0; i < 5; ++i)
    CHECK(y.getBits(i) == getBits(3 * i));
}

TEST_CASE("the histogram counts across workgroups") {
  Buffer bytes = *Buffer::allocate(DataType::U8, {40'000});
  for (int64_t i = 0; i < 40'000; ++i)
    bytes.setBits(i, i % 200);
  auto results = compileExample("histogram")->run({&bytes, 1});
  REQUIRE(results);
  for (int64_t bin = 0; bin < 256; ++bin)
    CHECK(results->front().getBits(bin) == (bin < 200 ? 200 : 0));
}

TEST_CASE("a shuffle swaps neighbours") {
  Buffer arguments[] = {countUp(70), countUp(70)};
  REQUIRE(compileExample("shuffle")->run(arguments));
  for (int64_t i = 0; i < 70; ++i)
    CHECK(arguments[1].getBits(i) == getBits(i ^ 1));
}

TEST_CASE("several threads share one executable") {
  std::unique_ptr<Executable> sum = compileExample("sum");
  std::vector<uint64_t> totals(4);
  std::vector<std::jthread> threads;
  threads.reserve(totals.size());
  for (int64_t i = 0; i < 4; ++i)
    threads.emplace_back([&, i] {
      Buffer x = countUp(5000 + i);
      totals[i] = sum->run({&x, 1})->front().getBits();
    });
  threads.clear();
  for (int64_t i = 0; i < 4; ++i)
    CHECK(totals[i] == getBits((5000 + i) * (4999 + i) / 2));
}
