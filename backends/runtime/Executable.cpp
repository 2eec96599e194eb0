#include <vyre/Executable.h>

#include "ir/core/Try.h"

using namespace vyre;

Result<std::vector<Buffer>>
Executable::run(std::span<const Buffer> arguments) const {
  VYRE_LET(invocation, bind(arguments));
  VYRE_TRY(invocation->run());
  return invocation->collect();
}
