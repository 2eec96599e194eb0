// The constant folder. It shares no arithmetic with the reference interpreter.

#ifndef VYRE_DIALECTS_TRANSFORMS_FOLD_H
#define VYRE_DIALECTS_TRANSFORMS_FOLD_H

#include "dialects/Registry.h"

namespace vyre {

/// The result of a primitive scalar op of category A. Values are zero-extended
/// bits; `type` is T, and `result` is the result's type. Gives nothing for
/// `sqrt`, a composition, a C op or an op that is not scalar.
std::optional<uint64_t> foldScalar(Opcode opcode, DataType type,
                                   DataType result,
                                   llvm::ArrayRef<uint64_t> operands);

} // namespace vyre

#endif // VYRE_DIALECTS_TRANSFORMS_FOLD_H
