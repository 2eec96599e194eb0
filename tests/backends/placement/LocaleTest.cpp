// The library in a client that writes 1234.5 as 1.234,5.

#include "ir/Json.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Placement.h>

#include <clocale>
#include <locale>

using namespace vyre;
using namespace vyre::test;

namespace {
struct CommaForStreams : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};
} // namespace

static bool hasComma() { return *std::localeconv()->decimal_point == ','; }

// tests/tools/files.test builds the locale, and runs this in it.
TEST_CASE("numbers keep their point in a client's locale" * doctest::skip()) {
  std::locale::global(std::locale(std::locale::classic(), new CommaForStreams));
  REQUIRE(std::setlocale(LC_ALL, "") != nullptr);
  REQUIRE(hasComma());
  CHECK(expectValue(parseJsonValue("1.5", "f")).getAsNumber().value_or(0) ==
        1.5);

  Program program = expectValue(Program::parse(R"(
    vyre.func @fill(%y: write f32[1500]) {
      %k = const 1234.5 : f32
      %n = const 1500 : index
      map (%i) in (%n) {
        store %k, %y[%i] : f32
      }
    })",
                                               "fill.mlir"));
  CHECK(program.print().find("1234.5") != std::string::npos);
  std::vector<Buffer> arguments{
      expectValue(Buffer::allocate(DataType::F32, {1500}))};
  auto placer = expectValue(Placer::create(program));
  expectValue(placer->measure(arguments));
  expectValue(placer->addProfile(placer->getProfile(), "profile"));

  auto placed = expectValue(placer->place({Taps::Times}));
  expectValue(placed->run(arguments));
  CHECK(arguments[0].getBits(1499) == 0x449A5000);
  expectValue(parseJsonValue(placed->getTrace(), "trace"));
  std::string reasons = placed->explain();
  CHECK(reasons.at(reasons.find(" us") - 2) == '.');
  CHECK(hasComma());
}
