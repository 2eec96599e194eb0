// Turns the bindings of a template's run into buffers.

#ifndef VYRE_CONFORM_CASES_TEMPLATEARGUMENTS_H
#define VYRE_CONFORM_CASES_TEMPLATEARGUMENTS_H

#include "conform/cases/Template.h"
#include "conform/cases/Values.h"

#include <vyre/Signature.h>

namespace vyre::conform {

/// Fails if `inputs` leaves a size open, or names what the signature lacks.
Result<Arguments> makeTemplateArguments(const Signature &signature,
                                        const Bindings &inputs, Random random);

/// The elements of "[1,2,3]", or the one of "1". The name of an input stands
/// for that input's value.
Result<std::vector<uint64_t>> parsePattern(llvm::StringRef text, DataType type,
                                           const Bindings &inputs);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_TEMPLATEARGUMENTS_H
