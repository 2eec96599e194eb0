// client PLUGIN
//
// A struct is made by position and read by name, which pins both the order and
// the names of its fields.

#include "Check.h"

#include <cstdio>

int main(int argc, char **argv) try {
  CHECK(argc == 2);
  checkCore();
  checkDynamic();
  checkTyped();
  checkPrograms(argv[1]);
} catch (const std::exception &failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
