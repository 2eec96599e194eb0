#ifndef VYRE_CONFORM_RUNNER_KEEP_H
#define VYRE_CONFORM_RUNNER_KEEP_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// Writes a program and its arguments into a folder, with a `replay.sh` that
/// runs each of `commands` there on those arguments.
Status writeReplay(const std::string &folder, const std::string &program,
                   llvm::ArrayRef<Buffer> arguments,
                   llvm::ArrayRef<std::string> commands);

/// The options that choose this backend in a shell command, from any folder.
std::string formatBackendOptions(const RunOptions &options);

/// Writes one run of a trial into a folder under `options.keep` that is named
/// for the selection's first case: the program, its inputs, and `replay.sh`.
/// Returns a line for the report, which says so if the folder was not written.
std::string keepRun(const Batch &batch, Selection selection, size_t run,
                    const RunOptions &options);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_KEEP_H
