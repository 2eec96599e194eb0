#ifndef VYRE_TESTS_DIALECTS_COMPOSITIONS_HARNESS_H
#define VYRE_TESTS_DIALECTS_COMPOSITIONS_HARNESS_H

#include <vyre/Buffer.h>

#include <doctest/doctest.h>

#include <algorithm>

namespace vyre::test {

/// Runs a function on the reference, with `!T` standing for `type`. If it
/// succeeds, the CPU backend must give the same bytes.
Result<std::vector<Buffer>> tryRun(DataType type, const std::string &text,
                                   const std::vector<Buffer> &arguments);

/// The same, where the run must succeed.
std::vector<Buffer> run(DataType type, const std::string &text,
                        const std::vector<Buffer> &arguments);

/// A buffer with these bytes. It has one axis unless a shape is given.
template <typename Element>
Buffer makeBuffer(DataType type, const std::vector<Element> &elements,
                  std::vector<int64_t> shape = {}) {
  if (shape.empty())
    shape = {std::ssize(elements)};
  Buffer buffer = *Buffer::allocate(type, shape);
  std::span<const std::byte> bytes = std::as_bytes(std::span(elements));
  REQUIRE(buffer.getBytes().size() == bytes.size());
  std::ranges::copy(bytes, buffer.getBytes().begin());
  return buffer;
}

template <typename Element>
std::vector<Element> getElements(const Buffer &buffer) {
  std::vector<Element> elements(buffer.getElementCount());
  REQUIRE(getByteSize(buffer.getType()) == sizeof(Element));
  std::ranges::copy(buffer.getBytes(),
                    std::as_writable_bytes(std::span(elements)).begin());
  return elements;
}

/// Floats from -4 to 4 that use all their bits, so that orders of addition
/// differ.
std::vector<float> drawFloats(size_t count, unsigned seed);

} // namespace vyre::test

#endif // VYRE_TESTS_DIALECTS_COMPOSITIONS_HARNESS_H
