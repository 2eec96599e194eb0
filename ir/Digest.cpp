#include <vyre/Digest.h>

#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

using namespace vyre;

Result<std::string> vyre::getDigest(std::span<const Buffer> buffers) {
  llvm::SHA256 hash;
  for (const Buffer &buffer : buffers) {
    VYRE_LET(dense, buffer.clone());
    std::span<std::byte> bytes = dense.getBytes();
    hash.update(llvm::ArrayRef(reinterpret_cast<const uint8_t *>(bytes.data()),
                               bytes.size()));
  }
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}
