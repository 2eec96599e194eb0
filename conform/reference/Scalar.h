// The meaning of the primitive scalar ops, on zero-extended bits.

#ifndef VYRE_CONFORM_REFERENCE_SCALAR_H
#define VYRE_CONFORM_REFERENCE_SCALAR_H

#include "conform/reference/NumberFormat.h"
#include "dialects/Registry.h"

namespace vyre {

/// The result of a scalar op that is not a composition, at a type `t` that it
/// supports. `u` is the result type of a conversion, and is otherwise ignored.
/// The caller's floating-point mode does not matter.
uint64_t evaluateScalar(Opcode opcode, DataType t, DataType u,
                        std::span<const uint64_t> operands);

namespace reference {

struct ScalarOperands {
  const NumberFormat &t;
  const NumberFormat &result;
  uint64_t x, y, z;
};

/// One op at one type, looked up once and applied many times, in the default
/// floating-point mode.
class ScalarFunction {
public:
  using Rule = uint64_t (*)(const ScalarOperands &);

  ScalarFunction() = default;
  ScalarFunction(Opcode opcode, DataType t,
                 DataType u = DataType::NonExhaustive);

  /// False if the op is no primitive scalar op.
  explicit operator bool() const { return rule != nullptr; }

  uint64_t operator()(uint64_t x, uint64_t y = 0, uint64_t z = 0) const {
    return rule({*type, *result, x, y, z}) & result->mask;
  }

private:
  Rule rule = nullptr;
  const NumberFormat *type = nullptr;
  const NumberFormat *result = nullptr;
};

} // namespace reference
} // namespace vyre

#endif // VYRE_CONFORM_REFERENCE_SCALAR_H
