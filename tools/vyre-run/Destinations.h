// The files that a command writes. They are checked before the run, so that a
// mistake in one does not cost the run's time.

#ifndef VYRE_TOOLS_RUN_DESTINATIONS_H
#define VYRE_TOOLS_RUN_DESTINATIONS_H

#include "tools/vyre-run/Options.h"

namespace vyre::run {

struct Save {
  /// Among the parameters and then the results.
  size_t position;
  std::string path;
};

struct Destinations {
  std::vector<Save> saves;
  /// Whether a save or the report goes to standard output.
  bool usesStandardOutput = false;
};

/// Reads `--save`, and fails unless it and `--report` name distinct files that
/// can be written. Creates nothing.
Result<Destinations> findDestinations(const Options &options,
                                      const Signature &signature);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_DESTINATIONS_H
