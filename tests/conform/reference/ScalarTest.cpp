#include "conform/reference/Scalar.h"

#include "dialects/Literal.h"
#include "tests/ir/core/HostileFloatMode.h"

#include <doctest/doctest.h>

#include <random>

using namespace vyre;
using llvm::APFloat;
using enum DataType;

namespace {
struct Known {
  const char *op;
  DataType t;
  std::vector<const char *> operands;
  const char *result;
  DataType u = t;
};
} // namespace

TEST_CASE("scalar ops give the values that their records state") {
  const Known table[] = {
      {"rem", I32, {"-7", "5"}, "-2"},
      {"rem", I32, {"9", "0"}, "9"},
      {"rem", I64, {"0x8000000000000000", "-1"}, "0"},
      {"div", I32, {"9", "0"}, "0"},
      {"div", I8, {"-128", "-1"}, "-128"},
      {"div", U64, {"0xffffffffffffffff", "2"}, "0x7fffffffffffffff"},
      {"abs", I16, {"-32768"}, "-32768"},
      {"mul_high",
       U64,
       {"0xffffffffffffffff", "0xffffffffffffffff"},
       "0xfffffffffffffffe"},
      {"mul_high", I64, {"-1", "5"}, "-1"},
      {"mul_high", I8, {"-128", "-128"}, "64"},
      {"add_sat", I8, {"100", "100"}, "127"},
      {"sub_sat", U64, {"1", "2"}, "0"},
      {"shl", I32, {"3", "33"}, "6"},
      {"shr", I8, {"-128", "-1"}, "-1"},
      {"shr", U8, {"128", "15"}, "1"},
      {"rotl", U8, {"0x81", "9"}, "0x03"},
      {"rotr", U64, {"1", "65"}, "0x8000000000000000"},
      {"rotr", U64, {"5", "64"}, "5"},
      {"clz", U16, {"0"}, "16"},
      {"ctz", I8, {"0"}, "8"},
      {"popcount", I8, {"-1"}, "8"},
      {"bit_reverse", U16, {"3"}, "0xc000"},
      {"not", Bool, {"true"}, "false"},
      {"lt", Bool, {"false", "true"}, "true"},
      {"lt", I8, {"-1", "0"}, "true", Bool},
      {"ne", F32, {"nan", "2.5"}, "true", Bool},
      {"eq", F16, {"-0.0", "0.0"}, "true", Bool},
      {"rem", F32, {"1.0e10", "3.0"}, "1.0"},
      {"add", F32, {"-0.0", "0.0"}, "0.0"},
      {"mul", F32, {"0x1c800000", "0x1c800000"}, "0x00000200"},
      {"mul", F32, {"0x7fc00001", "1.0"}, "0x7fc00000"},
      {"neg", F32, {"0x7f800001"}, "0xff800001"},
      {"copysign", F16, {"0x7c01", "-1.0"}, "0xfc01"},
      {"sqrt", F64, {"-1.0"}, "0x7ff8000000000000"},
      {"min", F32, {"4.0", "nan"}, "nan"},
      {"min", F32, {"0.0", "-0.0"}, "-0.0"},
      {"max", BF16, {"-0.0", "0.0"}, "0.0"},
      {"minnum", F32, {"0x7f800001", "4.0"}, "4.0"},
      {"round", F32, {"-2.5"}, "-3.0"},
      {"round_even", F16, {"-0.5"}, "-0.0"},
      {"fma", BF16, {"1.5", "1.0234375", "0x2b80"}, "0x3fc5"},
      {"cast", F32, {"3.0e9"}, "2147483647", I32},
      {"cast", F32, {"-2.5"}, "0", U32},
      {"cast", F32, {"nan"}, "0", I64},
      {"cast", F64, {"inf"}, "0xffffffffffffffff", U64},
      {"cast", F32, {"nan"}, "true", Bool},
      {"cast", U16, {"256"}, "true", Bool},
      {"cast", I8, {"-1"}, "0xffffffff", U32},
      {"cast", U8, {"200"}, "200.0", F32},
      {"cast", F64, {"0x3ff0020000001000"}, "0x3c01", F16},
      {"cast", I32, {"16842753"}, "0x4b81", BF16},
      {"cast", I64, {"0x1000001000000001"}, "0x5d800001", F32},
      {"approx_exp2", F32, {"3.0"}, "8.0"},
  };
  test::HostileFloatMode hostile;
  for (const Known &known : table) {
    std::vector<uint64_t> operands;
    operands.reserve(known.operands.size());
    for (const char *text : known.operands)
      operands.push_back(*parseLiteral(text, known.t));
    INFO(std::string(known.op), " ", std::string(known.operands[0]));
    CHECK(evaluateScalar(lookupOp(llvm::StringRef(known.op))->opcode, known.t,
                         known.u,
                         operands) == *parseLiteral(known.result, known.u));
  }
}

TEST_CASE("every primitive scalar op has a rule at each of its types") {
  for (const OpInfo &info : getRegistry())
    if (info.isScalar() && info.composition.empty())
      for (DataType type : info.types)
        CHECK_MESSAGE(static_cast<bool>(
                          reference::ScalarFunction(info.opcode, type, type)),
                      info.name.str());
}

TEST_CASE("rounding agrees with LLVM's software floats") {
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  std::mt19937_64 random(1);
  // Long runs of equal bits put results at and beside ties.
  auto draw = [&](DataType type) {
    uint64_t run = ~uint64_t{0} << random() % 64;
    run &= ~uint64_t{0} >> random() % 64;
    run >>= 64 - getBitWidth(type);
    uint64_t bits = random() >> (64 - getBitWidth(type));
    return random() % 2 == 0 ? bits | run : bits & ~run;
  };
  auto toFloat = [](DataType type, uint64_t bits) {
    return APFloat(getSemantics(type), llvm::APInt(getBitWidth(type), bits));
  };
  for (DataType t : {F16, BF16, F32, F64})
    for (int trial = 0; trial < 20'000; ++trial) {
      auto expect = [&](Opcode opcode, DataType from,
                        std::vector<uint64_t> operands, const APFloat &value) {
        REQUIRE(evaluateScalar(opcode, from, t, operands) ==
                (value.isNaN() ? getCanonicalNan(t)
                               : value.bitcastToAPInt().getZExtValue()));
      };
      uint64_t a = draw(t), b = draw(t), c = draw(t), wide = draw(U64);
      APFloat x = toFloat(t, a), y = toFloat(t, b);
      expect(Opcode::Add, t, {a, b}, x + y);
      expect(Opcode::Mul, t, {a, b}, x * y);
      expect(Opcode::Div, t, {a, b}, x / y);
      x.fusedMultiplyAdd(y, toFloat(t, c), nearest);
      expect(Opcode::Fma, t, {a, b, c}, x);
      for (DataType integer : {I64, U64}) {
        x.convertFromAPInt(llvm::APInt(64, wide), isSigned(integer), nearest);
        expect(Opcode::Cast, integer, {wide}, x);
      }
      bool inexact = false;
      uint64_t single = draw(F32);
      APFloat converted = toFloat(F32, single);
      converted.convert(getSemantics(t), nearest, &inexact);
      expect(Opcode::Cast, F32, {single}, converted);
    }
}
