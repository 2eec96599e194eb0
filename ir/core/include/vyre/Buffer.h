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

/// An array in host memory. A scalar argument or result is a buffer of rank 0.
///
/// A `Buffer` is a handle: copies share their elements, and a const handle
/// does not make the elements const.
class Buffer {
public:
  /// A dense, row-major, zeroed array. Fails on a negative size, a rank above
  /// `maxRank`, or too little memory.
  static Result<Buffer> allocate(DataType type, std::vector<int64_t> shape);

  /// The caller's memory, without a copy. `strides` count elements and are not
  /// negative; none means dense and row-major. `data` needs element alignment
  /// and must outlive every handle, unless `owner` keeps it alive.
  static Result<Buffer> wrap(DataType type, std::vector<int64_t> shape,
                             void *data, std::vector<int64_t> strides = {},
                             std::shared_ptr<void> owner = nullptr);

  /// A scalar whose bits are the low bits of `bits`.
  static Buffer scalar(DataType type, uint64_t bits);

  DataType getType() const { return type; }
  std::span<const int64_t> getShape() const { return shape; }
  std::span<const int64_t> getStrides() const { return strides; }
  unsigned getRank() const { return static_cast<unsigned>(shape.size()); }
  int64_t getElementCount() const { return count; }
  bool isDense() const { return dense; }

  /// From the first element to the end of the last, gaps included.
  std::span<std::byte> getBytes() const { return bytes; }

  /// The bits of the element at a row-major `position`, zero-extended.
  uint64_t getBits(int64_t position = 0) const;
  void setBits(int64_t position, uint64_t bits) const;

  /// A dense copy with elements of its own.
  Result<Buffer> clone() const;

private:
  Buffer() = default;
  std::byte *getAddress(int64_t position) const;

  DataType type = DataType::U8;
  bool dense = true;
  int64_t count = 0;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
};

} // namespace vyre

#endif // VYRE_BUFFER_H
