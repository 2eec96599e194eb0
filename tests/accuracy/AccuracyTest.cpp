// The mathematical ops keep the promises of their records.

#include "tests/accuracy/measure/Samples.h"
#include "tests/accuracy/measure/Ulps.h"

#include <doctest/doctest.h>

#include <map>

using namespace vyre;
using namespace vyre::accuracy;

static constexpr std::string_view backend = "cpu";
static constexpr DataType narrowTypes[] = {DataType::F16, DataType::BF16};
static constexpr DataType wideTypes[] = {DataType::F32, DataType::F64};
static constexpr DataType allTypes[] = {DataType::F16, DataType::BF16,
                                        DataType::F32, DataType::F64};

static const Function &getFunction(std::string_view name) {
  return *std::ranges::find(getFunctions(), name, &Function::name);
}

static std::vector<uint64_t> evaluate(const Function &function, DataType type,
                                      Arguments &arguments) {
  static std::map<std::pair<std::string_view, DataType>, Result<Kernel>>
      kernels;
  auto found = kernels.find({function.name, type});
  if (found == kernels.end())
    found = kernels
                .emplace(std::pair(function.name, type),
                         Kernel::compile(backend, function, type))
                .first;
  const Result<Kernel> &kernel = found->second;
  REQUIRE_MESSAGE(kernel, kernel.error().str());
  std::vector<uint64_t> results;
  Status status = kernel->run(arguments, results);
  REQUIRE_MESSAGE(status, status.error().str());
  return results;
}

static void
checkWithin(double bound, const Function &function, DataType type,
            Arguments arguments,
            decltype(&Ruler::measureExactly) measure = &Ruler::measureExactly) {
  REQUIRE(arguments.size() > 0);
  Ruler ruler(function, type);
  std::vector<uint64_t> results = evaluate(function, type, arguments);
  Worst worst;
  for (size_t i = 0; i < results.size(); ++i) {
    uint64_t a = arguments.first[i];
    uint64_t b = arguments.second[i];
    worst.keep({(ruler.*measure)(a, b, results[i]), a, b, results[i]});
  }
  INFO(function.name, "(", worst.describe(ruler), ") on ", getName(type),
       " gave ", ruler.format.decode(worst.result));
  CHECK(worst.error <= bound);
}

TEST_CASE("the ruler counts ULPs, and refuses what is wrong in kind") {
  Ruler ruler(getFunction("exp"), DataType::F32);
  CHECK(ruler.measure(1.0, 0x3f800003) == 3);
  CHECK(ruler.measure(1 - 0x1p-25, 0x3f800000) == 0.5);
  CHECK(ruler.measure(0x1p-150, 2) == 1.5);
  CHECK(ruler.measure(0x1.fffffep127, 0x7f800000) == 1);
  CHECK(ruler.measure(1e300, 0x7f800000) == 0);
  CHECK(std::isinf(ruler.measure(0.0, 0x80000000)));
  CHECK(std::isinf(ruler.measure(0.0, 1)));
  CHECK(std::isinf(ruler.measure(1.0, 0x7fc00000)));
  CHECK(std::isinf(ruler.measure(NAN, 0xffc00000)));
  CHECK(std::isinf(
      Ruler(getFunction("tanh"), DataType::F32).measure(1.0, 0x3f800001)));
  CHECK(Ruler(getFunction("exp"), DataType::F64)
            .measure(1 - 0x1p-55L, 0x3ff0000000000000) == 0.25);
  CHECK(Ruler(getFunction("exp"), DataType::F16).measure(1.0, 0x3c02) == 2);
}

TEST_CASE(
    "a zero, infinite or NaN argument gives the correctly rounded value") {
  for (const Function &function : getFunctions())
    for (DataType type : allTypes) {
      Format format(type);
      auto isSpecial = [&](uint64_t bits) {
        double value = format.decode(bits);
        return value == 0 || !std::isfinite(value);
      };
      Arguments edges = getEdges(function, format);
      Arguments special;
      for (size_t i = 0; i < edges.size(); ++i)
        if (isSpecial(edges.first[i]) ||
            (function.isBinary && isSpecial(edges.second[i])))
          special.add(edges.first[i], edges.second[i]);
      checkWithin(0.5, function, type, special);
    }
}

TEST_CASE("edges and samples are within the bound of MPFR") {
  for (const Function &function : getFunctions())
    for (DataType type : allTypes) {
      Format format(type);
      double bound = function.getBound(type);
      checkWithin(bound, function, type, getEdges(function, format));
      checkWithin(bound, function, type,
                  drawSamples(function, format, 1, 10'000));
    }
}

TEST_CASE("every 16-bit argument is within the bound of the C library") {
  Arguments all;
  for (uint64_t bits = 0; bits <= 0xffff; ++bits)
    all.add(bits);
  for (const Function &function : getFunctions())
    for (DataType type : narrowTypes)
      if (!function.isBinary)
        checkWithin(function.getBound(type), function, type, all,
                    &Ruler::measureQuickly);
}

TEST_CASE("angles that cancel most in the reduction are within the bound") {
  for (DataType type : wideTypes) {
    Format format(type);
    Arguments angles = getNearQuarterTurns(format);
    double nearest = 1;
    for (uint64_t angle : angles.first)
      nearest = std::min(nearest, std::abs(std::cos(format.decode(angle))));
    CHECK(nearest < std::ldexp(1, -format.fractionBits - 4));
    for (std::string_view name : {"sin", "cos", "tan"}) {
      const Function &function = getFunction(name);
      checkWithin(function.getBound(type), function, type, angles);
    }
  }
}

TEST_CASE("exp2, log2 and rsqrt are exact on powers of two") {
  for (DataType type : allTypes) {
    Format format(type);
    Arguments exponents;
    Arguments powers;
    Arguments squares;
    for (int e = 1 - format.bias - format.fractionBits; e <= format.bias; ++e) {
      exponents.add(format.encode(e));
      powers.add(format.encode(std::ldexp(1, e)));
      if (e % 2 == 0)
        squares.add(powers.first.back());
    }
    checkWithin(0, getFunction("exp2"), type, exponents);
    checkWithin(0, getFunction("log2"), type, powers);
    checkWithin(0, getFunction("rsqrt"), type, squares);
  }
}

TEST_CASE("pow is exact where the type holds the power") {
  const Function &pow = getFunction("pow");
  for (DataType type : wideTypes) {
    Format format(type);
    Arguments arguments;
    for (uint64_t x : drawSamples(pow, format, 2, 5'000).first)
      arguments.add(x, format.encode(1));
    for (int base = 2; base < 1'000; ++base) {
      arguments.add(format.encode(base * base), format.encode(0.5));
      double power = base;
      for (int n = 1; power < 2.0 * format.getHiddenBit(); ++n) {
        arguments.add(format.encode(-base), format.encode(n));
        power *= base;
      }
    }
    for (int e = 1 - format.bias - format.fractionBits; e <= format.bias; ++e)
      arguments.add(format.encode(2), format.encode(e));
    checkWithin(0, pow, type, arguments);
  }
}
