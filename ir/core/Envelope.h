// What surrounds the body of a file: magic, version, length and checksum. It is
// the same in every version, so that damage is never taken for novelty.

#ifndef VYRE_IR_CORE_ENVELOPE_H
#define VYRE_IR_CORE_ENVELOPE_H

#include <vyre/Error.h>
#include <vyre/Spec.h>

namespace vyre {

struct Envelope {
  /// The bytes before the body, and after it.
  static constexpr size_t headerSize = 20;
  static constexpr size_t checksumSize = 4;

  SpecVersion version;
  std::string_view body;
};

struct FileKind {
  /// Eight bytes. The last four are there to be changed by a transfer as text.
  std::string_view magic;
  /// As in ".vyb file".
  std::string_view noun;

  /// Whether the bytes, damaged or not, are meant to be of this kind.
  bool matches(std::string_view bytes) const {
    return !bytes.empty() && magic.starts_with(bytes.substr(0, 4));
  }

  std::string seal(const Envelope &envelope) const;
  /// The body points into `file`. Fails with `InvalidFile`, located at `name`.
  Result<Envelope> unseal(std::string_view file, std::string_view name) const;
};

inline constexpr FileKind vybFile{"\x89VYB\r\n\x1A\n", ".vyb file"};
inline constexpr FileKind artefactFile{"\x89VYA\r\n\x1A\n", "artefact"};

} // namespace vyre

#endif // VYRE_IR_CORE_ENVELOPE_H
