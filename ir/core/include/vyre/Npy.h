// Buffers in NumPy's .npy format.
//
// `index` is written as `<i8`, and so is read back as `i64`. NumPy has no
// `bf16`: it travels as `<V2`, the two-byte void type that ml_dtypes writes.

#ifndef VYRE_NPY_H
#define VYRE_NPY_H

#include <vyre/Buffer.h>

namespace vyre {

/// Reads versions 1 to 3, in either byte order and in C or Fortran order, into
/// a new dense buffer. "-" is standard input. A file that is damaged, or holds
/// a type that vyre lacks, is an `InvalidFile`; one of too high a rank is a
/// `LimitExceeded`.
Result<Buffer> readNpy(const std::string &path);

/// Writes version 1, little-endian and in C order. On failure an earlier file
/// of that name is left as it was.
Status writeNpy(const std::string &path, const Buffer &buffer);

/// The same, on a file's bytes in memory.
Result<Buffer> decodeNpy(std::string_view bytes);
Result<std::string> encodeNpy(const Buffer &buffer);

} // namespace vyre

#endif // VYRE_NPY_H
