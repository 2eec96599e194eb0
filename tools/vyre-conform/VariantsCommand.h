// The `variants` subcommand. It fails as those of Commands.h do.

#ifndef VYRE_TOOLS_VYRE_CONFORM_VARIANTSCOMMAND_H
#define VYRE_TOOLS_VYRE_CONFORM_VARIANTSCOMMAND_H

#include <vyre/Backend.h>

namespace vyre::conform {

struct VariantsRequest {
  std::string program;
  /// With neither of these, each function that has variants is an entry.
  std::string entry;
  std::vector<std::string> arguments;
  /// Where the variants run after they have run on the reference.
  std::string backend = "reference";
  DeviceOptions device;
  std::vector<Permission> permissions;
  uint64_t seed = 0;
  /// As a share of the largest finite magnitude in an output.
  double tolerance = 0;
};

Status variantsCommand(const VariantsRequest &request);

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_VARIANTSCOMMAND_H
