// Choosing among the implementations of a function. `dyn::inspect` lists them.

#ifndef VYRE_VARIANTS_H
#define VYRE_VARIANTS_H

#include <vyre/Program.h>

#include <map>

namespace vyre {

/// By the name of a function, that of a variant; "default" is its own body.
using VariantChoices = std::map<std::string, std::string>;

/// Reads {"variants": {"function": "variant"}}, which may be a whole profile.
/// Fails with `InvalidFile` or `NewerSpec`, located at `name`.
Result<VariantChoices> parseVariantChoices(std::string_view json,
                                           std::string_view name);

/// The same functions, with these variants selected; other functions keep their
/// choice. Fails with `InvalidArgument` for an unknown name, and with
/// `InvalidProgram` if a variant cannot stand where its function is called.
Result<Program> selectVariants(const Program &program,
                               const VariantChoices &choices);

/// The choice of each function that has variants.
VariantChoices getVariantChoices(const Program &program);

} // namespace vyre

#endif // VYRE_VARIANTS_H
