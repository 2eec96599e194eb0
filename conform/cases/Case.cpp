#include "conform/cases/Case.h"

#include "llvm/Support/xxhash.h"

using namespace vyre::conform;

static constexpr size_t maxExamples = 4;

static uint64_t hashBytes(std::span<const std::byte> bytes) {
  return llvm::xxh3_64bits(llvm::ArrayRef(
      reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()));
}

void Evidence::addToHash(std::span<const std::byte> bytes) {
  const uint64_t chain[] = {hash.value_or(0), hashBytes(bytes)};
  hash = hashBytes(std::as_bytes(std::span(chain)));
}

void Evidence::addWrong(llvm::function_ref<std::string()> describe) {
  ++wrong;
  if (examples.size() < maxExamples)
    examples.push_back(describe());
}
