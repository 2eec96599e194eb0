#ifndef VYRE_TESTS_IR_DSL_RUN_H
#define VYRE_TESTS_IR_DSL_RUN_H

#include "tests/ir/core/Expect.h"

#include <vyre/Backend.h>

namespace vyre::test {

/// The results of a program on the reference.
inline std::vector<Buffer> run(Result<Program> program,
                               std::initializer_list<Buffer> arguments = {}) {
  auto backend = expectValue(openBackend("reference"));
  return expectValue(
      expectValue(backend->compile(expectValue(std::move(program))))
          ->run(arguments));
}

} // namespace vyre::test

#endif // VYRE_TESTS_IR_DSL_RUN_H
