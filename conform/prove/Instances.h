// The primitive scalar ops at each of their types, and operands to try on them.

#ifndef VYRE_CONFORM_PROVE_INSTANCES_H
#define VYRE_CONFORM_PROVE_INSTANCES_H

#include "dialects/Registry.h"

namespace vyre::prove {

struct OpInstance {
  const OpInfo *op;
  /// T.
  DataType type;
  DataType result;

  DataType getOperandType(unsigned position) const;
  /// Such as "add : f32" or "cast : f32 to u8".
  std::string str() const;
};

/// Every op that has a model, at every type or pair of types.
std::vector<OpInstance> getModelledInstances();

using Sample = llvm::SmallVector<uint64_t, 3>;

/// Operands made of edge values, and then `randomCount` random ones. They are
/// the same on every run.
std::vector<Sample> getSamples(const OpInstance &instance,
                               unsigned randomCount);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_INSTANCES_H
