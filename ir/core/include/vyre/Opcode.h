#ifndef VYRE_OPCODE_H
#define VYRE_OPCODE_H

#include <cstdint>

namespace vyre {

/// An op's permanent id. Each op of spec/ops has an enumerator, which is its
/// name in CamelCase: `add_sat` is `Opcode::AddSat`. Non-exhaustive.
enum class Opcode : uint16_t {
  /// No op of vyre.
  None = 0,
#include <vyre/Opcodes.inc>
  NonExhaustive = 65535,
};

} // namespace vyre

#endif // VYRE_OPCODE_H
