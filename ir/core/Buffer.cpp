#include <vyre/Buffer.h>

#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

using namespace vyre;

Result<Buffer> Buffer::allocate(DataType type, std::vector<int64_t> shape) {
  VYRE_LET(size, getDenseByteSize(type, shape));
  // calloc gets large blocks as fresh pages, and so touches none of them. The
  // start is aligned to a cache line so that no vector access straddles two.
  constexpr size_t alignment = 64;
  size_t room = size + alignment;
  void *data = std::calloc(room, 1);
  if (!data)
    return Error{ErrorCode::OutOfMemory, "cannot allocate " +
                                             std::to_string(size) +
                                             " bytes of host memory"};
  std::shared_ptr<void> owner(data, std::free);
  std::align(alignment, size, data, room);
  return wrap(type, std::move(shape), data, {}, std::move(owner));
}

Result<Buffer> Buffer::wrap(DataType type, std::vector<int64_t> shape,
                            void *data, std::vector<int64_t> strides,
                            std::shared_ptr<void> owner) {
  VYRE_LET(denseSize, getDenseByteSize(type, shape));
  unsigned elementSize = getByteSize(type);
  std::vector<int64_t> denseStrides = getDenseStrides(shape);
  if (strides.empty())
    strides = denseStrides;
  if (strides.size() != shape.size() ||
      std::ranges::any_of(strides, [](int64_t stride) { return stride < 0; }))
    return Error{ErrorCode::InvalidArgument,
                 "a buffer needs one stride per dimension, none negative"};
  if (denseSize != 0 &&
      (!data || reinterpret_cast<uintptr_t>(data) % elementSize != 0))
    return Error{ErrorCode::InvalidArgument,
                 "a buffer of " + std::string(getName(type)) +
                     " needs a non-null address that is a multiple of " +
                     std::to_string(elementSize)};

  Buffer buffer;
  int64_t span = denseSize == 0 ? 0 : elementSize;
  for (size_t axis = 0; denseSize != 0 && axis < shape.size(); ++axis) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) ||
        __builtin_mul_overflow(reach, elementSize, &reach) ||
        __builtin_add_overflow(span, reach, &span))
      return Error{ErrorCode::InvalidArgument,
                   "a buffer's strides reach beyond any address"};
    buffer.dense &= shape[axis] == 1 || strides[axis] == denseStrides[axis];
  }
  buffer.type = type;
  buffer.count = static_cast<int64_t>(denseSize / elementSize);
  buffer.shape = std::move(shape);
  buffer.strides = std::move(strides);
  buffer.bytes = {static_cast<std::byte *>(data), static_cast<size_t>(span)};
  buffer.owner = std::move(owner);
  return buffer;
}

Buffer Buffer::scalar(DataType type, uint64_t bits) {
  auto cell = std::make_shared<uint64_t>(bits);
  Buffer buffer;
  buffer.type = type;
  buffer.count = 1;
  buffer.bytes = {reinterpret_cast<std::byte *>(cell.get()), getByteSize(type)};
  buffer.owner = std::move(cell);
  return buffer;
}

std::byte *Buffer::getAddress(int64_t position) const {
  int64_t offset = dense ? position : 0;
  for (size_t axis = dense ? 0 : shape.size(); axis-- > 0;) {
    offset += position % shape[axis] * strides[axis];
    position /= shape[axis];
  }
  return bytes.data() + offset * getByteSize(type);
}

uint64_t Buffer::getBits(int64_t position) const {
  uint64_t bits = 0;
  std::memcpy(&bits, getAddress(position), getByteSize(type));
  return bits;
}

void Buffer::setBits(int64_t position, uint64_t bits) const {
  std::memcpy(getAddress(position), &bits, getByteSize(type));
}

Result<Buffer> Buffer::clone() const {
  VYRE_LET(copy, allocate(type, shape));
  if (dense)
    std::ranges::copy(bytes, copy.bytes.begin());
  else
    for (int64_t position = 0; position < count; ++position)
      copy.setBits(position, getBits(position));
  return copy;
}
