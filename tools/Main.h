#ifndef VYRE_TOOLS_MAIN_H
#define VYRE_TOOLS_MAIN_H

#include "tools/Version.h"

#include <vyre/Error.h>
#include <vyre/Spec.h>

#include <csignal>
#include <functional>
#include <iostream>

namespace vyre {

/// What every tool answers to --version.
inline std::string describeVersion() {
  return "vyre " VYRE_RELEASE " (specification " +
         std::to_string(currentSpec.major) + "." +
         std::to_string(currentSpec.minor) + ", LLVM " VYRE_LLVM ")";
}

/// Prints an error with its code, and returns its exit status.
inline int reportError(const Error &error) {
  std::cerr << error.str() << '\n';
  return getExitStatus(error.code);
}

/// Runs all that a tool does, and returns the exit status.
inline int runMain(const std::function<Status()> &body) {
  // A file that outgrows `ulimit -f` is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    Status status = body();
    return status ? 0 : reportError(status.error());
  } catch (const std::bad_alloc &) {
    return reportError({ErrorCode::OutOfMemory, "the host is out of memory"});
  }
}

} // namespace vyre

#endif // VYRE_TOOLS_MAIN_H
