#ifndef VYRE_TOOLS_VYRE_CONFORM_MUTATECOMMAND_H
#define VYRE_TOOLS_VYRE_CONFORM_MUTATECOMMAND_H

#include <vyre/Error.h>

namespace vyre::conform {

/// Which faults to try; an empty field selects all.
struct MutateRequest {
  std::string backend;
  std::vector<std::string> faults;
};

/// Prints a line for each fault. Fails with `ResultMismatch` unless all were
/// caught, and with `NoDevice` if one of them needs a device that is missing.
Status mutateCommand(const MutateRequest &request);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_MUTATECOMMAND_H
