#include "conform/lock/Lock.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

std::string_view vyre::getLockText() {
  static constexpr std::pair<const char *, const char *> files[] = {
#include "conform/LockText.inc"
  };
  return files[0].second;
}

std::string vyre::getLockHash() {
  return llvm::toHex(
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(getLockText())),
      /*LowerCase=*/true);
}
