// The lock, spec/ops.lock: what each released op and law is, for good.
// spec/README.md describes its lines.

#ifndef VYRE_CONFORM_LOCK_LOCK_H
#define VYRE_CONFORM_LOCK_LOCK_H

#include <vyre/Error.h>

#include <span>

namespace vyre {

/// spec/ops.lock as it was when this library was built.
std::string_view getLockText();

/// The SHA-256 of that text in hexadecimal, as `sha256sum` prints it.
std::string getLockHash();

/// The line "<subject>: <facts>".
struct LockEntry {
  /// Such as "op add f32" or "law add f32 commutative".
  std::string subject;
  std::string facts;
};

/// What the lock should hold for the ops and laws of this build. It runs the
/// reference, and fails if an op has no means of being locked.
Result<std::vector<LockEntry>> computeLockEntries();

/// Fails with `ResultMismatch` if a line of `text` differs from its entry or
/// has none, or if an entry has no line; with `InvalidFile` if `text` is no
/// lock. Errors call it `name`.
Status checkLock(std::string_view text, std::string_view name,
                 std::span<const LockEntry> entries);

/// `text`, followed by a line for each entry that has none. Otherwise it fails
/// as `checkLock` does, so no line is ever changed or dropped.
Result<std::string> extendLock(std::string_view text, std::string_view name,
                               std::span<const LockEntry> entries);

} // namespace vyre

#endif // VYRE_CONFORM_LOCK_LOCK_H
