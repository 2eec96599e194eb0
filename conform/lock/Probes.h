// The programs by which the lock knows the primitives that are not functions of
// scalars. A probe is frozen once its ops are locked.

#ifndef VYRE_CONFORM_LOCK_PROBES_H
#define VYRE_CONFORM_LOCK_PROBES_H

#include "dialects/Registry.h"

namespace vyre::lock {

struct Probe {
  /// The text of a program. Its `main` has the parameters `%x: !T[%n]`,
  /// `%k: index[%n]` (from -3 to 12), `%y: read_write !T[%n]` and
  /// `%h: read_write u64[%n]`, where `!T` is the type being locked.
  std::string text;
  /// `%n`.
  int64_t size;
};

/// The probes of an op at a type; none if nobody has written one.
std::vector<Probe> getProbes(const OpInfo &info, DataType type);

} // namespace vyre::lock

#endif // VYRE_CONFORM_LOCK_PROBES_H
