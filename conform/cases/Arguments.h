#ifndef VYRE_CONFORM_CASES_ARGUMENTS_H
#define VYRE_CONFORM_CASES_ARGUMENTS_H

#include <vyre/Buffer.h>

namespace vyre::conform {

/// The arguments of one run, as awkward as the spec allows: each has element
/// alignment and no more, and lies between guard bytes that show a stray write
/// and make a stray read give something other than 0.
class Arguments {
public:
  /// Appends a buffer, whose elements the caller must set. No `strides` means
  /// dense.
  Result<Buffer> add(DataType type, std::vector<int64_t> shape,
                     std::vector<int64_t> strides = {});
  /// Appends a dense copy.
  Status addCopy(const Buffer &buffer);
  void addScalar(DataType type, uint64_t bits);

  const std::vector<Buffer> &getBuffers() const { return buffers; }

  /// The position of an argument whose guard bytes have changed, if any.
  std::optional<size_t> findBrokenGuard() const;

private:
  struct Guard {
    size_t argument;
    std::span<const std::byte> bytes;
  };

  std::vector<Buffer> buffers;
  std::vector<Guard> guards;
};

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_ARGUMENTS_H
