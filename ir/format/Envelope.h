// What surrounds the body of a .vyb file: magic, version, length and checksum.
// It is the same in every version, so that damage is never taken for novelty.

#ifndef VYRE_IR_FORMAT_ENVELOPE_H
#define VYRE_IR_FORMAT_ENVELOPE_H

#include <vyre/Error.h>
#include <vyre/Spec.h>

namespace vyre::vyb {

inline constexpr std::string_view magic = "\x89VYB\r\n\x1A\n";
/// The bytes before the body, and after it.
inline constexpr size_t headerSize = 20;
inline constexpr size_t checksumSize = 4;

struct Envelope {
  SpecVersion version;
  std::string_view body;
};

std::string seal(const Envelope &envelope);

/// The body points into `file`. Fails with `InvalidFile`, located at `name`.
Result<Envelope> unseal(std::string_view file, std::string_view name);

} // namespace vyre::vyb

#endif // VYRE_IR_FORMAT_ENVELOPE_H
