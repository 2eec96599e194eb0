#ifndef VYRE_BUFFER_H
#define VYRE_BUFFER_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace vyre {

/// The highest rank of any buffer.
inline constexpr unsigned maxRank = 32;

/// A block of memory that the host reaches only by copying. A backend that has
/// such memory derives from this. Any number of threads may use it.
class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;

  virtual size_t getSize() const = 0;
  /// The first byte's address on the device, such as a `CUdeviceptr`; 0 if the
  /// device has no addresses.
  virtual uint64_t getAddress() const { return 0; }

  /// These come after the device's earlier work, and wait. The bytes from
  /// `offset` on must lie within the block.
  virtual Status read(size_t offset, std::span<std::byte> to) const = 0;
  virtual Status write(size_t offset,
                       std::span<const std::byte> from) const = 0;
};

/// An array in host memory, or on a device if a `Backend` made it. A scalar
/// argument or result is a buffer of rank 0.
///
/// A `Buffer` is a handle: copies are cheap and share their elements, and a
/// const handle does not make the elements const.
class Buffer {
public:
  /// A scalar.
  template <BufferElement T>
  Buffer(T value) : Buffer(copyScalar(dataTypeOf<T>, &value)) {}

  /// The caller's elements, without a copy, as an array of rank 1. They must
  /// outlive every handle. No program may write those that are const.
  template <BufferElement T, size_t Extent>
  Buffer(std::span<T, Extent> elements)
      : Buffer(dataTypeOf<std::remove_const_t<T>>, elements.data(),
               elements.size(), std::is_const_v<T>) {}
  template <BufferElement T>
  Buffer(std::vector<T> &elements) : Buffer(std::span(elements)) {}
  template <BufferElement T>
  Buffer(const std::vector<T> &elements) : Buffer(std::span(elements)) {}
  template <BufferElement T>
  Buffer(std::vector<T> &&temporary) = delete;

  /// A dense, row-major, zeroed array, aligned to 64 bytes. Fails on a negative
  /// size, a rank above `maxRank`, or too little memory.
  static Result<Buffer> allocate(DataType type, std::vector<int64_t> shape);

  /// The caller's memory, without a copy. `strides` count elements and are not
  /// negative; none means dense and row-major. `data` needs element alignment
  /// and must outlive every handle, unless `owner` keeps it alive.
  static Result<Buffer> wrap(DataType type, std::vector<int64_t> shape,
                             void *data, std::vector<int64_t> strides = {},
                             std::shared_ptr<void> owner = nullptr);

  /// The same for const elements, which no program may write.
  template <typename T>
    requires std::is_const_v<T>
  static Result<Buffer> wrap(DataType type, std::vector<int64_t> shape, T *data,
                             std::vector<int64_t> strides = {},
                             std::shared_ptr<void> owner = nullptr) {
    Result<Buffer> buffer =
        wrap(type, std::move(shape), const_cast<std::remove_const_t<T> *>(data),
             std::move(strides), std::move(owner));
    if (buffer)
      buffer->readOnly = true;
    return buffer;
  }

  /// The same for a device's memory, from its start. The array must fit in it.
  static Result<Buffer> onDevice(DataType type, std::vector<int64_t> shape,
                                 std::shared_ptr<DeviceMemory> memory,
                                 std::vector<int64_t> strides = {});

  /// A scalar whose bits are the low bits of `bits`.
  static Buffer scalar(DataType type, uint64_t bits);

  DataType getType() const { return type; }
  std::span<const int64_t> getShape() const { return {extents, rank}; }
  std::span<const int64_t> getStrides() const { return {extents + rank, rank}; }
  unsigned getRank() const { return rank; }
  int64_t getElementCount() const { return count; }
  bool isDense() const { return dense; }
  bool isReadOnly() const { return readOnly; }

  /// The bytes from the first element to the end of the last, gaps included.
  size_t getByteSpan() const { return byteSpan; }
  /// Those bytes; none if they are on a device.
  std::span<std::byte> getBytes() const { return {data, data ? byteSpan : 0}; }
  /// Null in host memory.
  const std::shared_ptr<DeviceMemory> &getDeviceMemory() const {
    return memory;
  }
  /// The bytes of that memory before the first element. Only a slice has any.
  size_t getDeviceOffset() const { return deviceOffset; }

  /// The bits of the element at a row-major `position`, zero-extended. These
  /// check nothing, and on a device each is a copy whose failure goes unseen.
  uint64_t getBits(int64_t position = 0) const;
  void setBits(int64_t position, uint64_t bits) const;

  /// One element, or all in row-major order. These fail if `T` is not the
  /// buffer's type, and on a device they wait for its earlier work.
  template <BufferElement T>
  Result<T> get(int64_t position = 0) const {
    T value{};
    if (Status status = readElement(dataTypeOf<T>, position, &value); !status)
      return status.error();
    return value;
  }
  template <BufferElement T>
  Result<std::vector<T>> toVector() const {
    constexpr bool isBool = std::is_same_v<T, bool>;
    std::vector<std::conditional_t<isBool, uint8_t, T>> values(count);
    if (Status status = readElements(dataTypeOf<T>, values.data()); !status)
      return status.error();
    if constexpr (isBool)
      return std::vector<bool>(values.begin(), values.end());
    else
      return values;
  }

  /// The same elements in another shape of as many. The buffer must be dense.
  Result<Buffer> reshape(std::vector<int64_t> shape) const;

  /// The `size` elements from `first` on of one axis, without a copy. They must
  /// exist. The result is strided if it skips elements between those it keeps.
  Result<Buffer> slice(unsigned axis, int64_t first, int64_t size) const;

  /// Takes the elements of a buffer of the same type and shape. Either may be
  /// on a device, whose earlier work this waits for.
  Status copyFrom(const Buffer &source) const;

  /// A dense copy in host memory.
  Result<Buffer> clone() const;

private:
  Buffer() = default;
  Buffer(DataType type, const void *elements, size_t size, bool readOnly);
  static Buffer copyScalar(DataType type, const void *value);
  /// A buffer that has no elements yet.
  static Result<Buffer> describe(DataType type, std::vector<int64_t> shape,
                                 std::vector<int64_t> strides,
                                 std::shared_ptr<void> owner);
  size_t getOffset(int64_t position) const;
  Status readElement(DataType as, int64_t position, void *to) const;
  Status readElements(DataType as, void *to) const;

  DataType type = DataType::U8;
  bool dense = true;
  bool readOnly = false;
  unsigned rank = 0;
  int64_t count = 0;
  /// The shape, and then the strides.
  const int64_t *extents = nullptr;
  std::byte *data = nullptr;
  size_t byteSpan = 0;
  /// Keeps `extents` alive, and perhaps `data`.
  std::shared_ptr<void> owner;
  std::shared_ptr<DeviceMemory> memory;
  size_t deviceOffset = 0;
};

} // namespace vyre

#endif // VYRE_BUFFER_H
