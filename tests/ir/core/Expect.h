// Assertions on `Result`s that show the error when they fail.

#ifndef VYRE_TESTS_IR_CORE_EXPECT_H
#define VYRE_TESTS_IR_CORE_EXPECT_H

#include <vyre/Buffer.h>

#include <doctest/doctest.h>

#include <ostream>

namespace vyre::test {

inline void expectValue(const Status &status) {
  if (!status)
    FAIL(status.error().str());
}

/// The value of a result that must have one.
template <typename T>
  requires(!std::is_void_v<T>)
T expectValue(Result<T> result) {
  if (!result)
    FAIL(result.error().str());
  return *std::move(result);
}

/// The error of a result that must fail with `code`, in words that include
/// `words`.
template <typename T>
Error expectError(const Result<T> &result, ErrorCode code,
                  std::string_view words = "") {
  REQUIRE_FALSE(static_cast<bool>(result));
  std::string text = result.error().str();
  INFO(text);
  CHECK(result.error().code == code);
  CHECK_MESSAGE(text.find(words) != std::string::npos, words);
  return result.error();
}

using Bits = std::vector<uint64_t>;

inline Buffer makeBuffer(DataType type, std::vector<int64_t> shape,
                         const Bits &bits = {}) {
  Buffer buffer = expectValue(Buffer::allocate(type, std::move(shape)));
  int64_t position = 0;
  for (uint64_t element : bits)
    buffer.setBits(position++, element);
  return buffer;
}

inline Bits getBits(const Buffer &buffer) {
  Bits bits(buffer.getElementCount());
  for (int64_t position = 0; position < buffer.getElementCount(); ++position)
    bits[position] = buffer.getBits(position);
  return bits;
}

inline std::vector<int64_t> getShape(const Buffer &buffer) {
  return {buffer.getShape().begin(), buffer.getShape().end()};
}

} // namespace vyre::test

#endif // VYRE_TESTS_IR_CORE_EXPECT_H
