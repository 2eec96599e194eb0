#ifndef VYRE_TOOLS_COMMANDLINE_H
#define VYRE_TOOLS_COMMANDLINE_H

#include <vyre/Error.h>

#include <CLI/CLI.hpp>

namespace vyre {

/// Parses the command line, and then runs `command`, unless help was asked for.
/// Prints any error with its code, and returns the exit status.
inline int runTool(CLI::App &app, int argc, char **argv,
                   const std::function<Status()> &command) {
  Status status;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &help) {
    return app.exit(help);
  } catch (const CLI::ParseError &error) {
    status = Error{ErrorCode::InvalidArgument,
                   error.what(),
                   {},
                   {{app.get_name() + " --help lists the options"}}};
  }
  if (status)
    status = command();
  if (status)
    return 0;
  std::cerr << status.error().str() << '\n';
  return getExitStatus(status.error().code);
}

} // namespace vyre

#endif // VYRE_TOOLS_COMMANDLINE_H
