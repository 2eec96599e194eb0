#include "conform/cases/Arguments.h"

#include "ir/core/Try.h"

#include <algorithm>

using namespace vyre;
using namespace vyre::conform;

static constexpr int64_t guardSize = 256;
static constexpr std::byte guardByte{0xA5};

/// Elements from the first to the last, gaps included.
static int64_t getSpan(std::span<const int64_t> shape,
                       std::span<const int64_t> strides) {
  if (std::ranges::count(shape, 0) != 0)
    return 0;
  int64_t span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    span = strides.empty() ? span * shape[axis]
                           : span + (shape[axis] - 1) * strides[axis];
  return span;
}

Result<Buffer> Arguments::add(DataType type, std::vector<int64_t> shape,
                              std::vector<int64_t> strides) {
  int64_t start = guardSize + getByteSize(type);
  int64_t size = getSpan(shape, strides) * getByteSize(type);
  VYRE_LET(memory, Buffer::allocate(DataType::U8, {start + size + guardSize}));
  std::span<std::byte> bytes = memory.getBytes();
  std::ranges::fill(bytes, guardByte);
  VYRE_LET(buffer,
           Buffer::wrap(type, std::move(shape), &bytes[start],
                        std::move(strides), std::make_shared<Buffer>(memory)));
  guards.push_back({buffers.size(), bytes.first(start)});
  guards.push_back({buffers.size(), bytes.last(guardSize)});
  buffers.push_back(buffer);
  return buffer;
}

Status Arguments::addCopy(const Buffer &buffer) {
  VYRE_LET(dense, buffer.clone());
  VYRE_LET(copy, add(buffer.getType(),
                     {buffer.getShape().begin(), buffer.getShape().end()}));
  std::ranges::copy(dense.getBytes(), copy.getBytes().begin());
  return {};
}

void Arguments::addScalar(DataType type, uint64_t bits) {
  buffers.push_back(Buffer::scalar(type, bits));
}

std::optional<size_t> Arguments::findBrokenGuard() const {
  for (const Guard &guard : guards)
    if (std::ranges::any_of(guard.bytes,
                            [](std::byte b) { return b != guardByte; }))
      return guard.argument;
  return std::nullopt;
}
