#include <vyre/vyre.h>

#include "tests/ir/core/Expect.h"

using namespace vyre;
using namespace vyre::test;

static Program parse(std::string_view text) {
  return expectValue(Program::parse(text, "test"));
}

/// y = x * w, with the given declarations of the buffers.
static Program scale(const std::string &x = "i32[%n]",
                     const std::string &y = "write i32[%n]") {
  return parse("vyre.func @main(%x: " + x + ", %w: i32, %y: " + y + R"() {
    %count = dim %x, 0 : i32[?]
    map (%i) in (%count) {
      %v = load %x[%i] : i32
      %p = mul %v, %w : i32
      store %p, %y[%i] : i32
    }
  })");
}

static std::string describe(const Program &program) {
  std::string text;
  for (const Parameter &parameter :
       expectValue(program.getSignature()).parameters)
    text += parameter.name + ":" + parameter.formatType() + " ";
  return text;
}

static std::vector<Buffer> run(const Program &program,
                               const std::vector<Buffer> &arguments,
                               const char *backend = "reference") {
  return expectValue(
      expectValue(expectValue(openBackend(backend))->compile(program, {}))
          ->run(arguments));
}

static Buffer i32(uint64_t value) {
  return Buffer::scalar(DataType::I32, value);
}

TEST_CASE("a chain of composed programs is one dispatch with no temporary") {
  Program chain = scale();
  for (int step = 1; step < 5; ++step)
    chain = expectValue(compose(chain, scale(), {{"y", "x"}, {"w", "w"}}));
  CHECK(describe(chain) == "x:i32[n] w:i32 y:i32[n] ");

  std::vector<Buffer> arguments = {makeBuffer(DataType::I32, {3}, {1, 2, 3}),
                                   i32(2), makeBuffer(DataType::I32, {3})};
  auto executable =
      expectValue(expectValue(openBackend("cpu"))->compile(chain, {}));
  auto invocation = expectValue(executable->bind(arguments));
  expectValue(invocation->run());
  expectValue(invocation->collect());
  CHECK(getBits(arguments[2]) == Bits{32, 64, 96});
  CHECK(invocation->getDispatchCount() == 1);
  CHECK(executable->explain().find("allocate") == std::string::npos);
}

TEST_CASE("a signless parameter still takes unsigned data") {
  Program both =
      expectValue(compose(scale("signless i32[%n]"), scale(), {{"y", "x"}}));
  Buffer last = makeBuffer(DataType::I32, {2});
  run(both, {makeBuffer(DataType::U32, {2}, {1, 2}), i32(3), i32(5), last});
  CHECK(getBits(last) == Bits{15, 30});
}

TEST_CASE("a kept buffer is still written, and taken names get a suffix") {
  Program both = expectValue(compose(scale(), scale(), {{"y", "x", true}}));
  CHECK(describe(both) == "x:i32[n] w:i32 y:i32[n] w_2:i32 y_2:i32[n] ");
  Buffer middle = makeBuffer(DataType::I32, {2});
  Buffer last = makeBuffer(DataType::I32, {2});
  run(both,
      {makeBuffer(DataType::I32, {2}, {1, 2}), i32(3), middle, i32(5), last});
  CHECK(getBits(middle) == Bits{3, 6});
  CHECK(getBits(last) == Bits{15, 30});
}

TEST_CASE("only linked axes share a size") {
  CHECK(describe(expectValue(compose(scale(), scale(), {{"w", "w"}}))) ==
        "x:i32[n] w:i32 y:i32[n] x_2:i32[n_2] y_2:i32[n_2] ");
  CHECK(describe(expectValue(compose(scale("i32[?]", "write i32[?]"),
                                     scale("i32[4]"), {{"y", "x"}}))) ==
        "x:i32[?] w:i32 w_2:i32 y:i32[n] ");
}

TEST_CASE("results are handed on, and returned unless linked") {
  Program source = parse(R"(vyre.func @make(%v: i32) -> (i32[?], i32, i32) {
    %c0 = const 0 : index
    %c2 = const 2 : index
    %t = alloc [%c2] : i32
    store %v, %t[%c0] : i32
    %twice = add %v, %v : i32
    return %t, %twice, %v : i32[?], i32, i32
  })");
  Program both =
      expectValue(compose(source, scale(), {{"0", "x"}, {"1", "w"}}));
  Buffer y = makeBuffer(DataType::I32, {2}, {9, 9});
  std::vector<Buffer> results = run(both, {i32(3), y});
  REQUIRE(results.size() == 1);
  CHECK(results[0].getBits() == 3);
  CHECK(getBits(y) == Bits{18, 0});
}

TEST_CASE("a permission stays with the program that has it") {
  // x * x - 1 at x = 1 + 2^-12 shows whether the product was rounded.
  Program exact = parse(R"(vyre.func @main(%x: f32) -> f32 {
    %one = const 1.0 : f32
    %square = mul %x, %x : f32
    %rest = sub %square, %one : f32
    return %rest : f32
  })");
  Program contracted = expectValue(exact.allow({Permission::Contract}));
  std::vector<Buffer> results =
      run(expectValue(compose(exact, contracted, {{"x", "x"}})),
          {Buffer::scalar(DataType::F32, 0x3f800800)});
  CHECK(results[0].getBits() == 0x3a000000);
  CHECK(results[1].getBits() == 0x3a000400);

  expectError(compose(exact, expectValue(exact.allow({Permission::Flush})), {}),
              ErrorCode::InvalidArgument, "only one of the programs");
}

TEST_CASE("a link that cannot hold is refused") {
  expectError(compose(scale(), scale(), {{"z", "x"}}),
              ErrorCode::InvalidArgument, "first program has no such");
  expectError(compose(scale(), scale(), {{"y", "z"}}),
              ErrorCode::InvalidArgument, "second program has no such");
  expectError(compose(scale(), scale(), {{"y", "x"}, {"x", "x"}}),
              ErrorCode::InvalidArgument, "has a link already");
  expectError(compose(scale(), scale(), {{"y", "w"}}), ErrorCode::ShapeMismatch,
              "one is i32[n] and the other i32");
  expectError(
      compose(scale(), parse("vyre.func @f(%x: u8[?]) {}"), {{"y", "x"}}),
      ErrorCode::TypeMismatch);
  expectError(
      compose(scale("i32[?]", "write i32[3]"), scale("i32[4]"), {{"y", "x"}}),
      ErrorCode::ShapeMismatch, "3 in one and 4 in the other");
  expectError(
      compose(scale("i32[?]", "write i32[?]"), scale("i32[?]"), {{"y", "x"}}),
      ErrorCode::InvalidArgument, "no other parameter gives the size");
}

TEST_CASE("one buffer goes to two parameters only if neither is written") {
  Program readers = parse("vyre.func @f(%a: i32[?], %b: i32[?]) {}");
  expectValue(compose(scale(), readers, {{"y", "a"}, {"y", "b"}}));
  expectError(compose(scale(), scale(), {{"y", "x"}, {"y", "y"}}),
              ErrorCode::AliasedArguments, "linked to 'x' as well");
  expectError(compose(scale(), scale(), {{"x", "y"}, {"x", "x"}}),
              ErrorCode::AliasedArguments, "linked to 'y' as well");

  Program twins = parse(R"(
    vyre.func @make(%n: index) -> (i32[?], i32[?], i32[?]) {
      %t = alloc [%n] : i32
      %u = alloc [%n] : i32
      return %t, %t, %u : i32[?], i32[?], i32[?]
    }
    vyre.func @main(%n: index) -> (i32[?], i32[?], i32[?]) {
      %a, %b, %c = call @make(%n) : (index) -> (i32[?], i32[?], i32[?])
      return %c, %a, %b : i32[?], i32[?], i32[?]
    })");
  expectValue(compose(twins, scale(), {{"1", "x"}, {"0", "y"}}));
  expectError(compose(twins, scale(), {{"1", "y"}}),
              ErrorCode::AliasedArguments, "result 2 is the same buffer");
}
