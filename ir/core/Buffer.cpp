#include <vyre/Buffer.h>

#include "ir/core/Overlap.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include <sys/mman.h>

using namespace vyre;

static std::vector<int64_t> toList(std::span<const int64_t> extents) {
  return {extents.begin(), extents.end()};
}

static std::string format(const Buffer &buffer) {
  return formatArrayType(buffer.getType(), buffer.getShape());
}

namespace {
/// What the `owner` of every buffer points to. A view shares `elements` alone:
/// if it kept its source, slices of slices would form a chain without end.
struct Holder {
  std::shared_ptr<void> elements;
  std::vector<int64_t> extents = {};
  /// A scalar's bits, or the extents of a span.
  std::array<int64_t, 2> cells = {};
};
} // namespace

/// What keeps the elements of `buffer` alive, given its `owner`.
static std::shared_ptr<void> shareElements(const Buffer &buffer,
                                           const std::shared_ptr<void> &owner) {
  const auto &holder = *static_cast<const Holder *>(owner.get());
  const void *first = buffer.getBytes().data();
  return first == holder.cells.data() ? owner : holder.elements;
}

Result<Buffer> Buffer::describe(DataType type, std::vector<int64_t> shape,
                                std::vector<int64_t> strides,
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
  buffer.rank = shape.size();
  buffer.count = static_cast<int64_t>(denseSize / elementSize);
  buffer.byteSpan = span;
  shape.insert(shape.end(), strides.begin(), strides.end());
  auto holder =
      std::make_shared<Holder>(Holder{std::move(owner), std::move(shape)});
  buffer.extents = holder->extents.data();
  buffer.owner = std::move(holder);
  return buffer;
}

/// A pass over a large array would otherwise miss the TLB every 4 KiB. This is
/// only advice, so its failure does not matter.
static void askForHugePages(void *data, size_t size) {
  constexpr size_t hugePage = 2 << 20;
  if (size >= 2 * hugePage && std::align(hugePage, hugePage, data, size))
    madvise(data, size - size % hugePage, MADV_HUGEPAGE);
}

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
  askForHugePages(data, room);
  std::align(alignment, size, data, room);
  return wrap(type, std::move(shape), data, {}, std::move(owner));
}

static Error describeMisalignment(DataType type) {
  return {ErrorCode::InvalidArgument,
          "a buffer of " + std::string(getName(type)) +
              " needs a non-null address that is a multiple of " +
              std::to_string(getByteSize(type))};
}

Result<Buffer> Buffer::wrap(DataType type, std::vector<int64_t> shape,
                            void *data, std::vector<int64_t> strides,
                            std::shared_ptr<void> owner) {
  VYRE_LET(buffer, describe(type, std::move(shape), std::move(strides),
                            std::move(owner)));
  if (buffer.count != 0 &&
      (!data || reinterpret_cast<uintptr_t>(data) % getByteSize(type) != 0))
    return describeMisalignment(type);
  buffer.data = static_cast<std::byte *>(data);
  return std::move(buffer);
}

Result<Buffer> Buffer::onDevice(DataType type, std::vector<int64_t> shape,
                                std::shared_ptr<DeviceMemory> memory,
                                std::vector<int64_t> strides) {
  VYRE_LET(buffer,
           describe(type, std::move(shape), std::move(strides), nullptr));
  if (!memory || memory->getAddress() % getByteSize(type) != 0)
    return describeMisalignment(type);
  if (buffer.byteSpan > memory->getSize())
    return Error{ErrorCode::InvalidArgument,
                 format(buffer) + " spans " + std::to_string(buffer.byteSpan) +
                     " bytes, but its memory has " +
                     std::to_string(memory->getSize())};
  buffer.memory = std::move(memory);
  return std::move(buffer);
}

Buffer::Buffer(DataType type, const void *elements, size_t size, bool readOnly)
    : type(type), readOnly(readOnly), rank(1),
      count(static_cast<int64_t>(size)),
      data(static_cast<std::byte *>(const_cast<void *>(elements))),
      byteSpan(size * getByteSize(type)) {
  auto holder = std::make_shared<Holder>();
  holder->cells = {count, 1};
  extents = holder->cells.data();
  owner = std::move(holder);
}

Buffer Buffer::scalar(DataType type, uint64_t bits) {
  auto holder = std::make_shared<Holder>();
  holder->cells[0] = static_cast<int64_t>(bits);
  Buffer buffer;
  buffer.type = type;
  buffer.count = 1;
  buffer.data = reinterpret_cast<std::byte *>(holder->cells.data());
  buffer.byteSpan = getByteSize(type);
  buffer.owner = std::move(holder);
  return buffer;
}

Buffer Buffer::copyScalar(DataType type, const void *value) {
  uint64_t bits = 0;
  std::memcpy(&bits, value, getByteSize(type));
  return scalar(type, bits);
}

size_t Buffer::getOffset(int64_t position) const {
  int64_t offset = dense ? position : 0;
  for (size_t axis = dense ? 0 : rank; axis-- > 0;) {
    offset += position % getShape()[axis] * getStrides()[axis];
    position /= getShape()[axis];
  }
  return deviceOffset + offset * getByteSize(type);
}

uint64_t Buffer::getBits(int64_t position) const {
  uint64_t bits = 0;
  if (memory)
    std::ignore = memory->read(
        getOffset(position),
        std::as_writable_bytes(std::span(&bits, 1)).first(getByteSize(type)));
  else
    std::memcpy(&bits, data + getOffset(position), getByteSize(type));
  return bits;
}

void Buffer::setBits(int64_t position, uint64_t bits) const {
  if (memory)
    std::ignore = memory->write(
        getOffset(position),
        std::as_bytes(std::span(&bits, 1)).first(getByteSize(type)));
  else
    std::memcpy(data + getOffset(position), &bits, getByteSize(type));
}

static Status checkReadAs(const Buffer &buffer, DataType as) {
  if (isPassableAs(buffer.getType(), as))
    return {};
  return Error{ErrorCode::TypeMismatch, "cannot read " + format(buffer) +
                                            " as " + std::string(getName(as))};
}

Status Buffer::readElement(DataType as, int64_t position, void *to) const {
  VYRE_TRY(checkReadAs(*this, as));
  if (position < 0 || position >= count)
    return Error{ErrorCode::InvalidArgument,
                 format(*this) + " has no element " + std::to_string(position)};
  std::span element(static_cast<std::byte *>(to), getByteSize(type));
  if (memory)
    VYRE_TRY(memory->read(getOffset(position), element));
  else
    std::memcpy(to, data + getOffset(position), element.size());
  if (type == DataType::Bool)
    element[0] = std::byte{element[0] != std::byte{0}};
  return {};
}

Status Buffer::readElements(DataType as, void *to) const {
  VYRE_TRY(checkReadAs(*this, as));
  VYRE_LET(destination, wrap(type, toList(getShape()), to));
  return destination.copyFrom(*this);
}

Result<Buffer> Buffer::reshape(std::vector<int64_t> shape) const {
  VYRE_LET(view,
           describe(type, std::move(shape), {}, shareElements(*this, owner)));
  if (!dense || view.count != count)
    return Error{ErrorCode::ShapeMismatch,
                 std::string("cannot reshape ") + (dense ? "" : "a strided ") +
                     format(*this) + " to " + format(view)};
  view.readOnly = readOnly;
  view.data = data;
  view.memory = memory;
  view.deviceOffset = deviceOffset;
  return std::move(view);
}

Result<Buffer> Buffer::slice(unsigned axis, int64_t first, int64_t size) const {
  if (axis >= rank || first < 0 || size < 0 || size > getShape()[axis] - first)
    return Error{ErrorCode::InvalidArgument,
                 format(*this) + " has no " + std::to_string(size) +
                     " elements from " + std::to_string(first) +
                     " on, along axis " + std::to_string(axis)};
  std::vector<int64_t> shape = toList(getShape());
  shape[axis] = size;
  VYRE_LET(view, describe(type, std::move(shape), toList(getStrides()),
                          shareElements(*this, owner)));
  size_t skipped =
      view.count == 0 ? 0 : first * getStrides()[axis] * getByteSize(type);
  view.readOnly = readOnly;
  view.memory = memory;
  if (memory)
    view.deviceOffset = deviceOffset + skipped;
  else
    view.data = data + skipped;
  return std::move(view);
}

/// A copy in host memory of a device's buffer, gaps included.
static Result<Buffer> fetchImage(const Buffer &buffer) {
  VYRE_LET(image,
           Buffer::allocate(DataType::U8,
                            {static_cast<int64_t>(buffer.getByteSpan())}));
  VYRE_TRY(buffer.getDeviceMemory()->read(buffer.getDeviceOffset(),
                                          image.getBytes()));
  return Buffer::wrap(buffer.getType(), toList(buffer.getShape()),
                      image.getBytes().data(), toList(buffer.getStrides()),
                      std::make_shared<Buffer>(image));
}

Status Buffer::copyFrom(const Buffer &source) const {
  bool typesMatch = isPassableAs(source.type, type);
  if (!typesMatch || !std::ranges::equal(source.getShape(), getShape()))
    return Error{typesMatch ? ErrorCode::ShapeMismatch
                            : ErrorCode::TypeMismatch,
                 "cannot copy " + format(source) + " to " + format(*this)};
  if (readOnly)
    return Error{ErrorCode::InvalidArgument, "cannot copy to const elements"};
  if (count == 0)
    return {};

  if (dense && source.dense && !(memory && source.memory)) {
    if (memory)
      return memory->write(deviceOffset, source.getBytes());
    if (source.memory)
      return source.memory->read(source.deviceOffset, getBytes());
    std::memmove(data, source.data, byteSpan);
    return {};
  }
  if (source.memory) {
    VYRE_LET(image, fetchImage(source));
    return copyFrom(image);
  }
  if (memory) {
    VYRE_LET(image, fetchImage(*this));
    VYRE_TRY(image.copyFrom(source));
    return memory->write(deviceOffset, image.getBytes());
  }
  if (findOverlap(*this, source) != Overlap::No) {
    VYRE_LET(copy, source.clone());
    return copyFrom(copy);
  }
  for (int64_t position = 0; position < count; ++position)
    setBits(position, source.getBits(position));
  return {};
}

Result<Buffer> Buffer::clone() const {
  VYRE_LET(copy, allocate(type, toList(getShape())));
  VYRE_TRY(copy.copyFrom(*this));
  return std::move(copy);
}
