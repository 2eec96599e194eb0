#include "tests/dialects/compositions/Harness.h"

#include <bit>
#include <cmath>

using namespace vyre;
using namespace vyre::test;
using enum DataType;
using Floats = std::vector<float>;

static uint64_t dot(const Buffer &x, const Buffer &y) {
  return run(x.getType(), R"(
    vyre.func @main(%x: !T[?], %y: !T[?]) -> !T {
      %d = dot %x, %y : !T
      return %d : !T
    })",
             {x, y})[0]
      .getBits();
}

/// Runs an op on three buffers of one rank.
static Status multiply(const std::string &op, const Buffer &a, const Buffer &b,
                       const Buffer &c) {
  std::string type = a.getRank() == 2 ? "!T[?, ?]" : "!T[?, ?, ?]";
  Result<std::vector<Buffer>> results = tryRun(
      a.getType(),
      "vyre.func @main(%a: " + type + ", %b: " + type + ", %c: read_write " +
          type + ") { " + op + " %a, %b, %c : !T }",
      {a, b, c});
  return results ? Status() : results.error();
}

static float sumByHalving(Floats terms) {
  Floats blocks;
  for (size_t start = 0; start < terms.size(); start += 256) {
    for (size_t h = 128; h > 0; h /= 2)
      for (size_t i = start; i < start + h && i + h < terms.size(); ++i)
        terms[i] += terms[i + h];
    blocks.push_back(terms[start]);
  }
  return blocks.size() == 1 ? blocks[0] : sumByHalving(blocks);
}

TEST_CASE("dot adds rounded products by halving") {
  for (size_t n : {1, 7, 256, 1000}) {
    Floats x = drawFloats(n, 1);
    Floats y = drawFloats(n, 2);
    Floats products(n);
    std::ranges::transform(x, y, products.begin(), std::multiplies());
    CHECK(dot(makeBuffer(F32, x), makeBuffer(F32, y)) ==
          std::bit_cast<uint32_t>(sumByHalving(products)));
  }
  CHECK(dot(makeBuffer<float>(F32, {}), makeBuffer<float>(F32, {})) == 0);
}

TEST_CASE("integer products wrap") {
  Buffer x = makeBuffer<int8_t>(I8, {100, -3});
  Buffer y = makeBuffer<int8_t>(I8, {3, 5});
  CHECK(dot(x, y) == 29);

  Buffer a = makeBuffer<int8_t>(I8, {100, -3, 1, 2}, {2, 2});
  Buffer b = makeBuffer<int8_t>(I8, {3, 5}, {2, 1});
  Buffer c = makeBuffer<int8_t>(I8, {1, 120}, {2, 1});
  REQUIRE(multiply("matmul_add", a, b, c));
  CHECK(getElements<int8_t>(c) == std::vector<int8_t>{30, -123});
  REQUIRE(multiply("matmul", a, b, c));
  CHECK(getElements<int8_t>(c) == std::vector<int8_t>{29, 13});
}

TEST_CASE("f16 products accumulate in f32") {
  // 2048 + 1 + 1 is 2050, where each addition in f16 would give 2048.
  std::vector<uint16_t> terms = {0x6800, 0x3c00, 0x3c00};
  std::vector<uint16_t> ones(3, 0x3c00);
  CHECK(dot(makeBuffer(F16, terms), makeBuffer(F16, ones)) == 0x6801);
  Buffer c = makeBuffer<uint16_t>(F16, {0}, {1, 1});
  REQUIRE(multiply("matmul", makeBuffer(F16, terms, {1, 3}),
                   makeBuffer(F16, ones, {3, 1}), c));
  CHECK(c.getBits() == 0x6801);
}

TEST_CASE("outer multiplies every pair") {
  Buffer out = makeBuffer(F32, Floats(6), {2, 3});
  run(F32, R"(
    vyre.func @main(%x: !T[?], %y: !T[?], %out: write !T[?, ?]) {
      outer %x, %y, %out : !T
    })",
      {makeBuffer<float>(F32, {2, -1}), makeBuffer<float>(F32, {3, 5, 7}),
       out});
  CHECK(getElements<float>(out) == Floats{6, 10, 14, -3, -5, -7});
}

TEST_CASE("each matrix product is a chain of fma over its own layout") {
  constexpr int m = 3;
  constexpr int k = 37;
  constexpr int n = 5;
  for (std::string op :
       {"matmul", "matmul_add", "batch_matmul", "head_matmul"}) {
    CAPTURE(op);
    bool byHead = op == "head_matmul";
    int count = op.starts_with("matmul") ? 1 : 2;
    auto shape = [&](int rows, int columns) -> std::vector<int64_t> {
      if (count == 1)
        return {rows, columns};
      return {byHead ? rows : count, byHead ? count : rows, columns};
    };
    auto at = [&](int s, int row, int column, int rows, int columns) {
      return (byHead ? row * count + s : s * rows + row) * columns + column;
    };
    Floats a = drawFloats(count * m * k, 1);
    Floats b = drawFloats(count * k * n, 2);
    Floats expected = drawFloats(count * m * n, 3);
    Buffer c = makeBuffer(F32, expected, shape(m, n));
    for (int s = 0; s < count; ++s)
      for (int i = 0; i < m; ++i)
        for (int j = 0; j < n; ++j) {
          float &sum = expected[at(s, i, j, m, n)];
          if (op != "matmul_add")
            sum = 0;
          for (int p = 0; p < k; ++p)
            sum = std::fma(a[at(s, i, p, m, k)], b[at(s, p, j, k, n)], sum);
        }
    REQUIRE(multiply(op, makeBuffer(F32, a, shape(m, k)),
                     makeBuffer(F32, b, shape(k, n)), c));
    CHECK(getElements<float>(c) == expected);
  }
}

TEST_CASE(
    "with no terms, matmul writes zeros and matmul_add keeps its values") {
  Buffer a = makeBuffer<float>(F32, {}, {3, 0});
  Buffer b = makeBuffer<float>(F32, {}, {0, 2});
  Buffer c = makeBuffer(F32, Floats(6, 7), {3, 2});
  REQUIRE(multiply("matmul_add", a, b, c));
  CHECK(getElements<float>(c) == Floats(6, 7));
  REQUIRE(multiply("matmul", a, b, c));
  CHECK(getElements<uint32_t>(c) == std::vector<uint32_t>(6, 0));
}

TEST_CASE("sizes that disagree fail the run") {
  Status status = multiply("matmul", makeBuffer(F32, Floats(6), {2, 3}),
                           makeBuffer(F32, Floats(4), {2, 2}),
                           makeBuffer(F32, Floats(4), {2, 2}));
  REQUIRE(!status);
  CHECK(status.error().code == ErrorCode::CheckFailed);
}
