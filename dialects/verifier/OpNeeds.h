// What each op needs by itself. The rules of placement, the backends' refusals
// and the inference of capabilities all read this one account.

#ifndef VYRE_DIALECTS_VERIFIER_OPNEEDS_H
#define VYRE_DIALECTS_VERIFIER_OPNEEDS_H

#include "dialects/Ops.h"

#include <vyre/Needs.h>

namespace vyre {

/// The capabilities that every use of an op needs at this type and width.
Needs getNeeds(const OpInfo &info, DataType type, unsigned width);

/// The capabilities of one op, apart from its regions and its callee.
Needs getOwnCapabilities(mlir::Operation *op);
/// The same, with the types of its operands and results.
Needs getOwnNeeds(mlir::Operation *op);

} // namespace vyre

#endif // VYRE_DIALECTS_VERIFIER_OPNEEDS_H
