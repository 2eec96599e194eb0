// histogram, compact, sort and argsort.

#include "tests/dialects/compositions/Harness.h"

#include <cmath>
#include <numeric>
#include <random>

using namespace vyre;
using namespace vyre::test;
using enum DataType;

static std::vector<uint32_t> histogram(const Buffer &keys, size_t bins) {
  Buffer counts = makeBuffer(U32, std::vector<uint32_t>(bins, 99));
  run(keys.getType(), R"(
    vyre.func @main(%keys: !T[?], %counts: read_write u32[?]) {
      histogram %keys, %counts : !T
    })",
      {keys, counts});
  return getElements<uint32_t>(counts);
}

TEST_CASE("histogram overwrites its counts, and drops keys out of range") {
  using Counts = std::vector<uint32_t>;
  CHECK(histogram(makeBuffer<int8_t>(I8, {2, -1, 0, 2, 4, -128, 2}), 4) ==
        Counts{1, 0, 3, 0});
  CHECK(histogram(makeBuffer<uint64_t>(U64, {1, ~0ULL, (1ULL << 32) + 1}), 2) ==
        Counts{0, 1});
  CHECK(histogram(makeBuffer<uint8_t>(U8, {255, 255}), 256).back() == 2);
  CHECK(histogram(makeBuffer<uint8_t>(U8, {}), 2) == Counts{0, 0});
}

TEST_CASE("compact keeps order and bits, and counts what does not fit") {
  constexpr uint32_t untouched = 7;
  for (size_t n : {0, 1, 5000})
    for (size_t room : {size_t{0}, n / 10, n + 3}) {
      std::vector<uint32_t> x(n);
      std::iota(x.begin(), x.end(), 0xff800001); // Signalling NaNs.
      std::vector<uint8_t> keep(n);
      std::vector<uint32_t> expected;
      for (size_t i = 0; i < n; ++i) {
        keep[i] = (i * i + 1) % 5;
        if (keep[i])
          expected.push_back(x[i]);
      }
      Buffer out = makeBuffer(F32, std::vector(room, untouched));
      std::vector<Buffer> results =
          run(F32, R"(
        vyre.func @main(%x: !T[?], %keep: bool[?], %out: write !T[?]) -> index {
          %count = compact %x, %keep, %out : !T
          return %count : index
        })",
              {makeBuffer(F32, x), makeBuffer(Bool, keep), out});
      CHECK(results[0].getBits() == expected.size());
      expected.resize(room, untouched);
      CHECK(getElements<uint32_t>(out) == expected);
    }
}

/// Sorts `x` in place, and gives the permutation.
static std::vector<int64_t> sortInPlace(const Buffer &x) {
  Buffer order = makeBuffer(Index, std::vector<int64_t>(x.getElementCount()));
  run(x.getType(), R"(
    vyre.func @main(%x: read_write !T[?], %order: write index[?]) {
      argsort %x, %order : !T
      sort %x, %x : !T
    })",
      {x, order});
  return getElements<int64_t>(order);
}

/// Whether one value comes before another, from their signs and other bits.
static bool precedes(DataType type, uint64_t a, uint64_t b) {
  uint64_t sign = uint64_t{1} << (getBitWidth(type) - 1);
  if (!isFloat(type) && !isSigned(type))
    return a < b;
  if ((a ^ b) & sign)
    return a & sign;
  return isFloat(type) && (a & sign) ? a > b : a < b;
}

TEST_CASE("sort and argsort agree with a stable sort, across tiles") {
  std::mt19937_64 engine(1);
  constexpr int64_t n = 4100;
  for (DataType type : getDataTypes()) {
    if (type == Bool)
      continue;
    INFO(getName(type));
    Buffer x = *Buffer::allocate(type, {n});
    for (int64_t i = 0; i < n; ++i)
      x.setBits(i, i % 3 == 2 ? x.getBits(i / 2) : engine());
    Buffer before = *x.clone();
    std::vector<int64_t> expected(n);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, [&](int64_t i, int64_t j) {
      uint64_t a = before.getBits(i);
      uint64_t b = before.getBits(j);
      return a == b ? i < j : precedes(type, a, b);
    });

    CHECK(sortInPlace(x) == expected);
    int misplaced = 0;
    for (int64_t i = 0; i < n; ++i)
      misplaced += x.getBits(i) != before.getBits(expected[i]);
    CHECK(misplaced == 0);
  }
}

TEST_CASE("sort takes no element, or one") {
  CHECK(sortInPlace(makeBuffer<uint8_t>(U8, {})).empty());
  Buffer one = makeBuffer<uint8_t>(U8, {9});
  CHECK(sortInPlace(one) == std::vector<int64_t>{0});
  CHECK(one.getBits() == 9);
}

TEST_CASE("floats sort in the total order") {
  Buffer x = makeBuffer<float>(
      F32, {NAN, 0.0, 1.5, -INFINITY, -0.0, -NAN, INFINITY, -2, -1});
  CHECK(sortInPlace(x) == std::vector<int64_t>{5, 3, 7, 8, 4, 1, 2, 6, 0});
}

TEST_CASE("sort is refused in a parallel form") {
  Result<std::vector<Buffer>> results = tryRun(U8, R"(
    vyre.func @main(%x: read_write !T[%n]) {
      map (%i) in (%n) { sort %x, %x : !T }
    })",
                                               {makeBuffer<uint8_t>(U8, {1})});
  REQUIRE(!results);
  CHECK(results.error().code == ErrorCode::InvalidProgram);
}
