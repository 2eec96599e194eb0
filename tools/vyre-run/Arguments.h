#ifndef VYRE_TOOLS_RUN_ARGUMENTS_H
#define VYRE_TOOLS_RUN_ARGUMENTS_H

#include <vyre/Signature.h>

namespace vyre::run {

/// One buffer for each parameter, from the values of `--arg`. Fails unless the
/// signature accepts them.
Result<std::vector<Buffer>> readArguments(const Signature &signature,
                                          std::span<const std::string> values,
                                          uint64_t seed);

/// The files that `readArguments` would read.
Result<std::vector<std::string>>
listArgumentFiles(const Signature &signature,
                  std::span<const std::string> values);

/// The position of the parameter with a name, or an error that lists the names.
Result<size_t> findParameter(const Signature &signature, std::string_view name);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_ARGUMENTS_H
