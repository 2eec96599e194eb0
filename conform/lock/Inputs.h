// The inputs on which the lock hashes the reference's outputs. They are frozen:
// any change here changes the lock. So they share no code with the conformance
// cases, which are free to improve.

#ifndef VYRE_CONFORM_LOCK_INPUTS_H
#define VYRE_CONFORM_LOCK_INPUTS_H

#include <vyre/DataType.h>

#include <vector>

namespace vyre::lock {

/// The bits of the values at which ops most often differ.
std::vector<uint64_t> getEdges(DataType type);

/// An endless, fixed stream of values.
class Samples {
public:
  uint64_t nextBits();
  /// Of any magnitude, and often at or just beside a tie in a narrower type.
  uint64_t nextValue(DataType type);

private:
  uint64_t state = 0;
};

} // namespace vyre::lock

#endif // VYRE_CONFORM_LOCK_INPUTS_H
