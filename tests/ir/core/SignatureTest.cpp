#include <vyre/Signature.h>

#include "ir/core/Overlap.h"
#include "tests/ir/core/Expect.h"

#include <algorithm>
#include <array>
#include <random>

using namespace vyre;
using namespace vyre::test;

static Signature makeSignature() {
  return {"scale",
          {{"x",
            DataType::F32,
            true,
            {{std::nullopt, "n"}, {4}},
            BufferAccess::Read,
            false,
            {"a.vyre", 2, 3}},
           {"y",
            DataType::F32,
            true,
            {{std::nullopt, "n"}},
            BufferAccess::Write,
            true,
            {"a.vyre", 3, 3}},
           {"k", DataType::Index}}};
}

TEST_CASE("a parameter's type is spelled as in program text") {
  CHECK(makeSignature().parameters[0].formatType() == "f32[n, 4]");
  CHECK(makeSignature().parameters[2].formatType() == "index");
  CHECK(Parameter{"a", DataType::U8, true, {{}}}.formatType() == "u8[?]");
  CHECK(Parameter{"a", DataType::U8, true}.formatType() == "u8[]");
}

TEST_CASE("only a signless parameter takes unsigned data, and of its width") {
  Parameter parameter{"a", DataType::I16};
  CHECK_FALSE(parameter.accepts(DataType::U16));
  parameter.signless = true;
  for (DataType type : getDataTypes())
    CHECK(parameter.accepts(type) ==
          (type == DataType::I16 || type == DataType::U16));
}

TEST_CASE("a refused argument is named, with what was expected and given") {
  Signature signature = makeSignature();
  Buffer x = makeBuffer(DataType::F32, {3, 4});
  std::vector arguments{x, makeBuffer(DataType::F32, {3}),
                        Buffer::scalar(DataType::I64, 1)};
  expectValue(signature.check(arguments));
  auto refuse = [&](size_t position, const Buffer &argument, ErrorCode code,
                    std::string_view words) {
    std::vector changed = arguments;
    changed[position] = argument;
    Error error = expectError(signature.check(changed), code, words);
    CHECK(error.location == signature.parameters[position].location);
  };
  auto viewX = [&](std::vector<int64_t> shape, std::vector<int64_t> strides) {
    return expectValue(Buffer::wrap(DataType::F32, std::move(shape),
                                    x.getBytes().data(), std::move(strides)));
  };

  refuse(0, makeBuffer(DataType::F64, {3, 4}), ErrorCode::TypeMismatch,
         "'x' expects f32[n, 4], but was given f64[3, 4]");
  refuse(0, makeBuffer(DataType::F32, {3, 5}), ErrorCode::ShapeMismatch,
         "f32[3, 5]");
  refuse(0, makeBuffer(DataType::F32, {}), ErrorCode::ShapeMismatch,
         "a scalar f32");
  refuse(1, makeBuffer(DataType::F32, {2}), ErrorCode::ShapeMismatch,
         "n is 3 in the argument of 'x'");
  refuse(2, makeBuffer(DataType::Index, {1}), ErrorCode::ShapeMismatch,
         "'k' expects index");
  refuse(0, viewX({3, 4}, {1, 3}), ErrorCode::InvalidArgument, "'strided'");
  refuse(1, viewX({3}, {0}), ErrorCode::AliasedArguments, "elements of its");
  refuse(1, viewX({3}, {4}), ErrorCode::AliasedArguments,
         "'x' and 'y' share bytes, and 'y' is written");
  expectError(signature.check({&x, 1}), ErrorCode::InvalidArgument,
              "takes 3 arguments, but was given 1");
}

TEST_CASE("read-only buffers, empty buffers and scalars never alias") {
  std::array<int64_t, 2> cells{};
  auto view = [&](std::vector<int64_t> shape, size_t offset) {
    return expectValue(
        Buffer::wrap(DataType::I64, std::move(shape), &cells[offset]));
  };
  Parameter read{"r", DataType::I64, true, {{}}};
  Parameter written{"w", DataType::I64, true, {{}}, BufferAccess::ReadWrite};
  Parameter scalar{"s", DataType::I64};
  expectValue(
      Signature{"f", {read, read}}.check({{view({2}, 0), view({2}, 0)}}));
  expectValue(
      Signature{"f", {written, read}}.check({{view({2}, 0), view({0}, 1)}}));
  expectValue(
      Signature{"f", {written, scalar}}.check({{view({2}, 0), view({}, 1)}}));
}

TEST_CASE("columns of a huge array of records are told apart at once") {
  // No element is touched, so the addresses need no memory behind them.
  alignas(8) std::array<std::byte, 16> record{};
  auto column = [&](DataType type, size_t offset, int64_t recordBytes) {
    return expectValue(Buffer::wrap(type, {int64_t{1} << 40}, &record[offset],
                                    {recordBytes / getByteSize(type)}));
  };
  Buffer first = column(DataType::F32, 0, 8);
  CHECK(findOverlap(first, column(DataType::F32, 4, 8)) == Overlap::No);
  CHECK(findOverlap(first, column(DataType::U8, 13, 24)) == Overlap::No);
  CHECK(findOverlap(first, column(DataType::U8, 11, 24)) == Overlap::Yes);
  CHECK(findSelfOverlap(first) == Overlap::No);
}

TEST_CASE("overlap agrees with marking every byte, on random views") {
  alignas(8) std::array<std::byte, 2048> arena{};
  std::mt19937 random(1);
  auto makeView = [&] {
    DataType type = std::array{DataType::U8, DataType::U16, DataType::F32,
                               DataType::F64}[random() % 4];
    std::vector<int64_t> shape(random() % 4);
    std::vector<int64_t> strides(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = static_cast<int64_t>(1 + random() % 5);
      strides[axis] = static_cast<int64_t>(random() % 17);
    }
    return expectValue(Buffer::wrap(
        type, shape, &arena[random() % 12 * getByteSize(type)], strides));
  };
  auto mark = [](const Buffer &view) {
    for (int64_t position = 0; position < view.getElementCount(); ++position)
      view.setBits(position, UINT64_MAX);
  };

  std::array<int, 2> overlapCounts{};
  for (int trial = 0; trial < 20000; ++trial) {
    Buffer a = makeView();
    Buffer b = makeView();
    arena.fill({});
    mark(a);
    bool selfOverlaps = std::ranges::count(arena, std::byte{0xFF}) <
                        a.getElementCount() * getByteSize(a.getType());
    bool overlaps = std::ranges::count(getBits(b), 0) < b.getElementCount();
    REQUIRE(findSelfOverlap(a) == (selfOverlaps ? Overlap::Yes : Overlap::No));
    REQUIRE(findOverlap(a, b) == (overlaps ? Overlap::Yes : Overlap::No));
    ++overlapCounts[overlaps];
  }
  CHECK(std::ranges::min(overlapCounts) > 2000);
}
