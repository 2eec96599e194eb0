#ifndef VYRE_TOOLS_RUN_RUN_H
#define VYRE_TOOLS_RUN_RUN_H

#include "tools/vyre-run/Options.h"

namespace vyre::run {

/// Does all that the command line asks, and prints all but the error.
Status runCommand(const Options &options);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_RUN_H
