// Compiling with no device at hand.

#ifndef VYRE_BACKENDS_AHEADOFTIME_H
#define VYRE_BACKENDS_AHEADOFTIME_H

#include "backends/BackendKind.h"
#include "backends/runtime/Artefact.h"

namespace vyre {

/// The backend of that name. For "cpu" it compiles for `processor`, "native" or
/// a name that `cpu::Processor::find` takes.
Result<std::shared_ptr<const BackendKind>>
findBackendKind(std::string_view name, std::string_view processor);

struct ArtefactOptions {
  /// An empty name is the program's default entry.
  std::vector<std::string> entries;
  std::vector<std::string> backends;
  /// The host runs the code of the first whose instructions it has.
  std::vector<std::string> processors;
};

/// Fails if any backend refuses any entry.
Result<Artefact> compileArtefact(const Program &program,
                                 const ArtefactOptions &options);

/// The names of the passes, less "vyre-", in order. One that runs again has its
/// count added, as in "simplify.2".
std::vector<std::string> getStageNames(const BackendKind &kind);

/// The IR after that stage, for the backend's nominal target.
Result<std::string> printStage(const BackendKind &kind, const Program &program,
                               std::string_view entry, std::string_view stage);

} // namespace vyre

#endif // VYRE_BACKENDS_AHEADOFTIME_H
