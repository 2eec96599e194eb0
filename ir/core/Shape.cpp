#include "ir/core/Shape.h"

#include <vyre/Buffer.h>

#include <algorithm>

using namespace vyre;

Result<size_t> vyre::getDenseByteSize(DataType type,
                                      std::span<const int64_t> shape) {
  int64_t size = getByteSize(type);
  if (size == 0)
    return Error{ErrorCode::InvalidArgument,
                 "unknown element type " +
                     std::to_string(static_cast<int>(type))};
  if (shape.size() > maxRank)
    return Error{ErrorCode::LimitExceeded,
                 "rank " + std::to_string(shape.size()) +
                     " is above the limit of " + std::to_string(maxRank)};
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return Error{ErrorCode::InvalidArgument,
                 formatArrayType(type, shape) + " has a negative size"};
  if (std::ranges::count(shape, 0) != 0)
    return size_t{0};
  for (int64_t extent : shape)
    if (__builtin_mul_overflow(size, extent, &size))
      return Error{ErrorCode::OutOfMemory,
                   formatArrayType(type, shape) + " is larger than any memory"};
  return static_cast<size_t>(size);
}

std::vector<int64_t> vyre::getDenseStrides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  // The other sizes of an empty array may multiply to anything.
  if (std::ranges::count(shape, 0) != 0)
    return strides;
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::string vyre::formatArrayType(DataType type,
                                  std::span<const int64_t> shape) {
  std::string text = std::string(getName(type)) + "[";
  for (size_t axis = 0; axis < shape.size(); ++axis)
    text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
  return text + "]";
}
