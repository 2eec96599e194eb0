// The notation that the files of cases share.

#ifndef VYRE_CONFORM_CASES_NOTATION_H
#define VYRE_CONFORM_CASES_NOTATION_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace vyre::conform {

using Words = llvm::SmallVector<llvm::StringRef>;
Words splitWords(llvm::StringRef line);

/// Each word is a type, or one of the sets "all", "numbers", "integers",
/// "signed", "floats" and "atomic".
Result<std::vector<DataType>> parseTypes(llvm::ArrayRef<llvm::StringRef> words);

std::string replaceAll(llvm::StringRef text, llvm::StringRef from,
                       llvm::StringRef to);

/// Spells out `!T`, and `!U`, the unsigned type of its width.
std::string substituteType(llvm::StringRef text, DataType type);

/// A literal, or "min", "max", "width+1", "payload" or "signalling".
Result<uint64_t> parseValue(llvm::StringRef text, DataType type);

/// "3..7", with both ends included.
std::optional<std::pair<int64_t, int64_t>> parseRange(llvm::StringRef text);

/// An `InvalidFile` with no location yet.
Error makeNotationError(const llvm::Twine &message);

/// Gives a failure its place in a file.
Status locate(const Status &status, llvm::StringRef file, size_t line);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_NOTATION_H
