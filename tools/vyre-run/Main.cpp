// vyre-run: runs a program on one backend.

#include "tools/vyre-run/Run.h"

#include <iostream>

int main(int argc, char **argv) {
  vyre::Result<vyre::run::Options> options =
      vyre::run::parseOptions(argc, argv);
  vyre::Status status =
      options ? vyre::run::runCommand(*options) : options.error();
  if (status)
    return 0;
  std::cerr << status.error().str() << '\n';
  return vyre::getExitStatus(status.error().code);
}
