#ifndef VYRE_CONFORM_CASES_COMPARE_H
#define VYRE_CONFORM_CASES_COMPARE_H

#include "conform/cases/Case.h"

namespace vyre::conform {

/// Whether two buffers have one shape, and types with one layout.
bool haveOneShape(const Buffer &first, const Buffer &second);
/// Such as "f32[3, 4]".
std::string describeShape(const Buffer &buffer);

/// Checks that two buffers of one type and shape have the same bits and, if
/// they have the same strides, the same bytes between their elements.
void compareBuffers(llvm::StringRef name, const Buffer &actual,
                    const Buffer &expected, Evidence &evidence);

/// Checks that a buffer holds `pattern`, repeated.
void compareWithPattern(llvm::StringRef name, const Buffer &actual,
                        llvm::ArrayRef<uint64_t> pattern, Evidence &evidence);

/// Hashes a buffer's elements in row-major order.
void hashElements(const Buffer &buffer, Evidence &evidence);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_COMPARE_H
