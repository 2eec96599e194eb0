#ifndef VYRE_TOOLS_VYRE_COMPILE_EMIT_H
#define VYRE_TOOLS_VYRE_COMPILE_EMIT_H

#include "tools/ProgramOptions.h"

namespace vyre {

/// What the command line asks for. An empty list is one that was not given.
struct EmitOptions {
  std::string input;
  std::string output;
  std::string header;
  std::string form;
  std::string stage;
  std::vector<std::string> entries;
  std::vector<std::string> backends;
  std::vector<std::string> processors;
  std::vector<Permission> permissions;
  ProgramOptions tailoring;
  bool stripLocations = false;
};

/// The values of --emit.
std::vector<std::string> getFormNames();

/// Reads the program, and writes the files. If anything is wrong with the
/// program or the options, it writes none.
Status emit(EmitOptions options);

} // namespace vyre

#endif // VYRE_TOOLS_VYRE_COMPILE_EMIT_H
