#include "tests/ir/core/Expect.h"

#include <vyre/Signature.h>

using namespace vyre;
using namespace vyre::test;

static_assert(dataTypeOf<long long> == DataType::I64 &&
              dataTypeOf<uint16_t> == DataType::U16);
static_assert(!std::is_convertible_v<std::vector<float>, Buffer>,
              "a buffer would outlive a temporary vector");
static_assert(!std::is_convertible_v<float *, Buffer>);

TEST_CASE("a C++ scalar keeps its type and its bits") {
  Buffer scalar = -2.5F;
  CHECK(scalar.getRank() == 0);
  CHECK(scalar.getBits() == 0xC0200000);
  CHECK(expectValue(scalar.get<float>()) == -2.5F);
  expectError(scalar.get<double>(), ErrorCode::TypeMismatch, "f32[] as f64");
  expectError(scalar.get<float>(1), ErrorCode::InvalidArgument, "no element 1");
  CHECK(expectValue(Buffer::scalar(DataType::Index, -3).get<int64_t>()) == -3);
  CHECK(expectValue(makeBuffer(DataType::Bool, {2}, {0, 2}).toVector<bool>()) ==
        std::vector{false, true});
}

TEST_CASE("a vector is used in place, in any shape of its size") {
  std::vector<int32_t> values{1, 2, 3, 4, 5, 6};
  Buffer matrix = expectValue(Buffer(values).reshape({2, 3}));
  matrix.setBits(4, 50);
  CHECK(values[4] == 50);
  CHECK(expectValue(matrix.toVector<int32_t>()) == values);
  expectError(matrix.reshape({7}), ErrorCode::ShapeMismatch,
              "i32[2, 3] to i32[7]");
}

TEST_CASE("nothing writes const elements") {
  const std::vector<float> values{1, 2};
  Buffer buffer = expectValue(Buffer(values).reshape({2, 1}));
  Signature signature{
      "f", {{"y", DataType::F32, true, {{}, {}}, BufferAccess::Write}}};
  expectError(signature.check({&buffer, 1}), ErrorCode::InvalidArgument,
              "const elements");
  expectError(buffer.copyFrom(buffer), ErrorCode::InvalidArgument, "const");
  signature.parameters[0].access = BufferAccess::Read;
  expectValue(signature.check({&buffer, 1}));
  CHECK(expectValue(buffer.slice(0, 1, 1)).isReadOnly());
  CHECK(expectValue(Buffer::wrap(DataType::F32, {2}, values.data()))
            .isReadOnly());
}

TEST_CASE("a slice shares elements, and must lie within its buffer") {
  std::vector<int32_t> values{1, 2, 3, 4, 5, 6};
  Buffer matrix = expectValue(Buffer(values).reshape({2, 3}));
  CHECK(expectValue(matrix.slice(0, 1, 1)).isDense());
  Buffer columns = expectValue(matrix.slice(1, 1, 2));
  CHECK(expectValue(columns.toVector<int32_t>()) == std::vector{2, 3, 5, 6});
  expectValue(columns.slice(0, 1, 1)).setBits(0, 50);
  CHECK(values[4] == 50);
  CHECK(expectValue(matrix.slice(1, 3, 0)).getElementCount() == 0);
  expectError(matrix.slice(2, 0, 1), ErrorCode::InvalidArgument, "axis 2");
  for (auto [first, size] : {std::pair<int64_t, int64_t>{-1, 1},
                             {0, -1},
                             {2, 2},
                             {4, 0},
                             {INT64_MAX, INT64_MAX}})
    expectError(matrix.slice(1, first, size), ErrorCode::InvalidArgument,
                "i32[2, 3] has no");
}

TEST_CASE("a view keeps the elements, and not the views that it came from") {
  auto elements = std::make_shared<std::vector<uint8_t>>(300'000, 7);
  Buffer rest = expectValue(Buffer::wrap(DataType::U8, {std::ssize(*elements)},
                                         elements->data(), {}, elements));
  Buffer first = expectValue(rest.slice(0, 0, 1));
  CHECK(elements.use_count() == 3);
  // Releasing a chain of this length would overflow the stack.
  for (int64_t size = rest.getElementCount() - 1; size > 0; --size)
    rest = *rest.slice(0, 1, size);
  CHECK(elements.use_count() == 3);
  elements.reset();
  CHECK(rest.getBits() == 7);

  Buffer cell =
      expectValue(expectValue(Buffer(5).reshape({1})).reshape({1, 1}));
  Buffer other = 6;
  CHECK(cell.getBits() == 5);
}

TEST_CASE("a copy between overlapping views reads before it writes") {
  std::vector<uint8_t> values{1, 2, 3, 4};
  Buffer rows = expectValue(Buffer(values).reshape({2, 2}));
  Buffer columns =
      expectValue(Buffer::wrap(DataType::U8, {2, 2}, values.data(), {1, 2}));
  expectValue(rows.copyFrom(columns));
  CHECK(values == std::vector<uint8_t>{1, 3, 2, 4});
  expectError(rows.copyFrom(values), ErrorCode::ShapeMismatch);
}
