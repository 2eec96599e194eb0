#ifndef VYRE_CONFORM_LOCK_COMPOSITION_H
#define VYRE_CONFORM_LOCK_COMPOSITION_H

#include "dialects/Ops.h"

namespace vyre::lock {

/// The .vyb file of a function and all that it calls, with no locations, and
/// with functions, parameters and sizes numbered in order of first mention. So
/// it changes with what the function does, and not with how it is written down.
std::string encodeWithoutNames(FuncOp function);

} // namespace vyre::lock

#endif // VYRE_CONFORM_LOCK_COMPOSITION_H
