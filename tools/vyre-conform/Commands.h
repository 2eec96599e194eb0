// The subcommands of vyre-conform. Each prints its findings, and fails with
// `ResultMismatch` if they are bad.

#ifndef VYRE_TOOLS_VYRE_CONFORM_COMMANDS_H
#define VYRE_TOOLS_VYRE_CONFORM_COMMANDS_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// The files that `run` writes; an empty path means none.
struct RunFiles {
  std::string certificate;
  std::string junit;
  /// The command line, for the certificate.
  std::string command;
};

Status listCommand(const SuiteOptions &options, bool listsCases);
Status runCommand(const RunOptions &options, const RunFiles &files);
/// The certificate overrides what it records of `options`, but for a folder of
/// vectors.
Status verifyCommand(const std::string &path, RunOptions options);
Status compareCommand(const std::vector<std::string> &paths);
Status matrixCommand(const std::vector<std::string> &paths);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_COMMANDS_H
