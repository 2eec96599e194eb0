#ifndef VYRE_TESTS_BACKENDS_RUNNING_BACKENDS_H
#define VYRE_TESTS_BACKENDS_RUNNING_BACKENDS_H

#include "conform/reference/Reference.h"
#include "tests/backends/running/Programs.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Backend.h>

#include <set>

namespace vyre::test {

inline const Program &getProgram() {
  static const Program program =
      expectValue(Program::parse(runningPrograms, "running.mlir"));
  return program;
}

inline std::unique_ptr<Executable> compile(const Backend &backend,
                                           const char *entry) {
  return expectValue(backend.compile(getProgram(), {.entry = entry}));
}

/// Null, after saying so, if the backend has no device here.
inline std::unique_ptr<Backend> open(const std::string &name) {
  registerReferenceBackend();
  Result<std::unique_ptr<Backend>> backend = openBackend(name);
  static std::set<std::string> reported;
  if (reported.insert(name).second)
    MESSAGE(name, backend ? " runs on " + (*backend)->getDeviceName()
                          : " is ABSENT: " + backend.error().message);
  if (!backend && backend.error().code == ErrorCode::NoDevice)
    return nullptr;
  return expectValue(std::move(backend));
}

inline void forEachBackend(const std::function<void(const Backend &)> &test) {
  for (const char *name : {"reference", "cpu", "spirv", "nvvm"})
    SUBCASE(name) {
      if (std::unique_ptr<Backend> backend = open(name))
        test(*backend);
    }
}

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_RUNNING_BACKENDS_H
