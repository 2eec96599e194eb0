// The lock, spec/ops.lock: what each released op and law is, for good.

#ifndef VYRE_CONFORM_LOCK_LOCK_H
#define VYRE_CONFORM_LOCK_LOCK_H

#include <vyre/Error.h>

namespace vyre {

/// spec/ops.lock as it was when this library was built.
std::string_view getLockText();

/// The SHA-256 of that text in hexadecimal, as `sha256sum` prints it.
std::string getLockHash();

} // namespace vyre

#endif // VYRE_CONFORM_LOCK_LOCK_H
