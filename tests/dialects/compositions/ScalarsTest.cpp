// ipow and the random generator.

#include "tests/dialects/compositions/Harness.h"

#include <array>
#include <bit>

using namespace vyre;
using namespace vyre::test;
using enum DataType;

static Buffer ipow(const Buffer &x, const Buffer &y) {
  Buffer out = *x.clone();
  run(x.getType(), R"(
    vyre.func @main(%x: !T[%n], %y: !T[%n], %out: write !T[%n]) {
      map (%i) in (%n) {
        %base = load %x[%i] : !T
        %exponent = load %y[%i] : !T
        %power = ipow %base, %exponent : !T
        store %power, %out[%i] : !T
      }
    })",
      {x, y, out});
  return out;
}

TEST_CASE("ipow is repeated multiplication on every pair of bytes") {
  std::vector<uint8_t> x;
  std::vector<uint8_t> y;
  std::vector<uint8_t> asUnsigned;
  std::vector<uint8_t> asSigned;
  for (int base = 0; base < 256; ++base) {
    uint8_t power = 1;
    for (int exponent = 0; exponent < 256; ++exponent, power *= base) {
      x.push_back(base);
      y.push_back(exponent);
      asUnsigned.push_back(power);
      asSigned.push_back(exponent < 128 || base == 1 || base == 255 ? power
                                                                    : 0);
    }
  }
  CHECK(getElements<uint8_t>(ipow(makeBuffer(U8, x), makeBuffer(U8, y))) ==
        asUnsigned);
  CHECK(getElements<uint8_t>(ipow(makeBuffer(I8, x), makeBuffer(I8, y))) ==
        asSigned);
}

TEST_CASE("ipow uses every bit of a wide exponent") {
  using Values = std::vector<int64_t>;
  Values x = {3, -2, 2, -1, -1, 0, 0, 3};
  Values y = {39, 63, 64, INT64_MIN, -3, -1, 0, INT64_MAX};
  // The last is the inverse of 3 modulo 2^64, as 3^(2^63) is 1.
  Values expected = {4052555153018976267, INT64_MIN, 0, 1, -1, 0, 1,
                     -0x5555555555555555};
  for (DataType type : {I64, Index})
    CHECK(getElements<int64_t>(
              ipow(makeBuffer(type, x), makeBuffer(type, y))) == expected);
}

namespace {
struct KnownAnswer {
  uint64_t key;
  uint64_t stream;
  uint64_t counter;
  std::array<uint32_t, 4> block;

  uint64_t evaluate(DataType type, const std::string &body) const {
    return run(type,
               "vyre.func @main(%key: u64, %stream: u64, %counter: u64) -> !T "
               "{" +
                   body + " return %r : !T }",
               {Buffer::scalar(U64, key), Buffer::scalar(U64, stream),
                Buffer::scalar(U64, counter)})[0]
        .getBits();
  }
};
} // namespace

// The vectors that the generator's authors publish with Random123.
static constexpr KnownAnswer knownAnswers[] = {
    {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {~0ULL, ~0ULL, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {0x299f31d0a4093822,
     0x0370734413198a2e,
     0x85a308d3243f6a88,
     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};

TEST_CASE("philox gives the published blocks") {
  for (const KnownAnswer &known : knownAnswers)
    for (unsigned word : {0, 1, 2, 3, 6})
      CHECK(known.evaluate(U32, "%word = const " + std::to_string(word) +
                                    " : u32 %r = philox %key, %stream, "
                                    "%counter, %word : u32") ==
            known.block[word % 4]);
}

TEST_CASE("random_uniform takes the leading bits of the block") {
  auto draw = [](DataType type) {
    return knownAnswers[2].evaluate(
        type, "%r = random_uniform %key, %stream, %counter : !T");
  };
  CHECK(draw(BF16) == 0x3f51);
  CHECK(draw(F16) == 0x3a8b);
  CHECK(draw(F32) == std::bit_cast<uint32_t>(0x0.d16cfep0F));
  CHECK(draw(F64) == std::bit_cast<uint64_t>(0x0.d16cfe0994fdc8p0));
}
