#ifndef VYRE_TOOLS_COMMANDLINE_H
#define VYRE_TOOLS_COMMANDLINE_H

#include "ir/core/File.h"
#include "tools/Main.h"

#include <CLI/CLI.hpp>

namespace vyre {

/// Parses the command line, and then runs `command`, unless help was asked for.
/// Prints any error with its code, and returns the exit status.
inline int runTool(CLI::App &app, int argc, char **argv,
                   const std::function<Status()> &command) {
  return runMain([&]() -> Status {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success &request) {
      std::ostringstream help;
      app.exit(request, help);
      return writeFileAtomically("-", help.str());
    } catch (const CLI::ParseError &error) {
      return Error{ErrorCode::InvalidArgument,
                   error.what(),
                   {},
                   {{app.get_name() + " --help lists the options"}}};
    }
    return command();
  });
}

} // namespace vyre

#endif // VYRE_TOOLS_COMMANDLINE_H
