#ifndef VYRE_REFERENCE_H
#define VYRE_REFERENCE_H

namespace vyre {

/// Adds the backend "reference": the interpreter that every other backend's
/// bytes are held to. It supports every op, and reports races. Calling this
/// again does nothing.
void registerReferenceBackend();

} // namespace vyre

#endif // VYRE_REFERENCE_H
