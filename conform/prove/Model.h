// What each primitive scalar op means, in SMT-LIB.
//
// A value is a bit vector, of one bit for a `bool`. SMT-LIB's floats have a
// single NaN, so they can stand only for a result whose NaN is the canonical
// one, and the ops that keep bits are modelled on the bits.

#ifndef VYRE_CONFORM_PROVE_MODEL_H
#define VYRE_CONFORM_PROVE_MODEL_H

#include "dialects/Registry.h"

namespace vyre::prove {

struct OpModel {
  /// A term in the operands `x`, `y` and `z`.
  std::string body;
  /// Whether the operands, and the result, are SMT-LIB floats rather than bits.
  bool takesFloats = false;
  bool givesFloat = false;
};

/// Whether `getModel` knows the op. No law or rule of another op is proved
/// by a solver.
bool hasModel(const OpInfo &op);

/// `type` is T, and `result` is the result's type.
OpModel getModel(Opcode opcode, DataType type, DataType result);
using ModelSource = OpModel (*)(Opcode, DataType, DataType);

std::string formatBits(DataType type, uint64_t bits);
/// The exponent and significand widths, which index `FloatingPoint` and
/// `to_fp`.
std::string formatFloatIndices(DataType type);

} // namespace vyre::prove

#endif // VYRE_CONFORM_PROVE_MODEL_H
