// What the examples share: their command line, and how they end.

#ifndef VYRE_EXAMPLES_EXAMPLE_H
#define VYRE_EXAMPLES_EXAMPLE_H

#include <vyre/vyre.h>

#include <cstdio>
#include <cstdlib>

namespace example {

[[noreturn]] inline void fail(const vyre::Error &error) {
  std::fprintf(stderr, "%s\n", error.str().c_str());
  std::exit(vyre::getExitStatus(error.code));
}

/// The value of a result, or the end of the process.
template <typename T>
T must(vyre::Result<T> result) {
  if (!result)
    fail(result.error());
  return *std::move(result);
}
inline void must(const vyre::Status &status) {
  if (!status)
    fail(status.error());
}

/// The backend that `--backend NAME` names, or `cpu`.
inline std::unique_ptr<vyre::Backend> openBackend(int argc, char **argv) {
  bool named = argc == 3 && argv[1] == std::string_view("--backend");
  if (argc != 1 && !named)
    fail({vyre::ErrorCode::InvalidArgument,
          std::string("usage: ") + argv[0] + " [--backend NAME]"});
  return must(vyre::openBackend(named ? argv[2] : "cpu"));
}

/// Prints the hash of the outputs, provided that they were right.
inline void conclude(bool right, const std::vector<vyre::Buffer> &outputs) {
  if (!right)
    fail({vyre::ErrorCode::ResultMismatch, "the answer is not plain C++'s"});
  std::printf("sha256: %s\n", must(vyre::getDigest(outputs)).c_str());
}

/// Made-up data below `limit`, which is the same on every machine.
inline uint32_t scramble(uint32_t seed, uint32_t limit) {
  uint32_t mixed = (seed + 1) * 2654435761U;
  return ((mixed ^ (mixed >> 15)) * 2654435761U >> 8) % limit;
}

} // namespace example

#endif // VYRE_EXAMPLES_EXAMPLE_H
