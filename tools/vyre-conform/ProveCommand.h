// The `prove` subcommand. It fails as those of Commands.h do.

#ifndef VYRE_TOOLS_VYRE_CONFORM_PROVECOMMAND_H
#define VYRE_TOOLS_VYRE_CONFORM_PROVECOMMAND_H

#include <vyre/Error.h>

namespace vyre::conform {

struct ProveRequest {
  /// Empty to prove vyre's own laws and rules.
  std::string program;
  /// The laws that each of the program's combiners must be proved to have.
  std::vector<std::string> required;
  /// For one claim in one solver; 0 for the default.
  unsigned timeoutSeconds = 0;
  bool listsProofs = false;
};

Status proveCommand(const ProveRequest &request);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_PROVECOMMAND_H
