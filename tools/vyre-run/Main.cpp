// vyre-run: runs a program on one backend.

#include "tools/Main.h"
#include "ir/core/Try.h"
#include "tools/vyre-run/Run.h"

int main(int argc, char **argv) {
  return vyre::runMain([&]() -> vyre::Status {
    VYRE_LET(options, vyre::run::parseOptions(argc, argv));
    return vyre::run::runCommand(options);
  });
}
