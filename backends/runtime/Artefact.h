// Compiled code as a file: what vyre-compile writes, and the disk cache keeps.
// docs/artefacts.md gives the format.

#ifndef VYRE_BACKENDS_RUNTIME_ARTEFACT_H
#define VYRE_BACKENDS_RUNTIME_ARTEFACT_H

#include "backends/runtime/Plan.h"

#include <vyre/Spec.h>

namespace vyre {

/// The version of the format that this release writes, and the last it reads.
inline constexpr SpecVersion artefactVersion{1, 0};

struct Artefact {
  /// What made it.
  std::string origin;
  /// Those of one entry and backend are alternatives, the best first.
  std::vector<plan::Plan> plans;

  /// Fails if a kernel is a `NativeKernel`, which is only an address.
  Result<std::string> encode() const;

  /// Fails with `InvalidFile`, `NewerSpec` or `LimitExceeded`, located at
  /// `name`. The checksum guards against accidents, not malice: an artefact
  /// holds code to be run.
  static Result<Artefact> decode(std::string_view bytes, std::string_view name);
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_ARTEFACT_H
