#ifndef VYRE_DIGEST_H
#define VYRE_DIGEST_H

#include <vyre/Buffer.h>

namespace vyre {

/// The SHA-256, in hex, of each buffer's elements in row-major order. Equal
/// digests show that two machines gave the same bytes.
Result<std::string> getDigest(std::span<const Buffer> buffers);
inline Result<std::string> getDigest(std::initializer_list<Buffer> buffers) {
  return getDigest(std::span(buffers));
}

} // namespace vyre

#endif // VYRE_DIGEST_H
