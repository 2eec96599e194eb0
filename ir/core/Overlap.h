// Whether strided buffers share bytes. The answers are exact, and need no pass
// over the elements.

#ifndef VYRE_IR_CORE_OVERLAP_H
#define VYRE_IR_CORE_OVERLAP_H

#include <vyre/Buffer.h>

namespace vyre {

/// The problem is NP-hard in the rank, so contrived strides can exhaust the
/// search and leave it `Undecided`.
enum class Overlap : uint8_t { No, Yes, Undecided };

/// Whether some byte belongs to an element of each buffer.
Overlap findOverlap(const Buffer &a, const Buffer &b);

/// Whether two elements of the buffer have one address.
Overlap findSelfOverlap(const Buffer &buffer);

} // namespace vyre

#endif // VYRE_IR_CORE_OVERLAP_H
