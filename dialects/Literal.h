// Scalars as text: in programs, on command lines and in reports.

#ifndef VYRE_DIALECTS_LITERAL_H
#define VYRE_DIALECTS_LITERAL_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

#include "llvm/ADT/APFloat.h"

namespace vyre {

const llvm::fltSemantics &getSemantics(DataType type);

/// The bits of the positive quiet NaN with no payload.
uint64_t getCanonicalNan(DataType type);

/// The zero-extended bits of a literal as `const` spells it. Fails with
/// `InvalidArgument`.
Result<uint64_t> parseLiteral(llvm::StringRef text, DataType type);

/// A short spelling that `parseLiteral` reads back as the same bits.
std::string formatLiteral(uint64_t bits, DataType type);

} // namespace vyre

#endif // VYRE_DIALECTS_LITERAL_H
