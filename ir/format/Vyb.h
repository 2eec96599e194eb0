// The stored form of a program, as spec/vyb.md specifies it.

#ifndef VYRE_IR_FORMAT_VYB_H
#define VYRE_IR_FORMAT_VYB_H

#include <vyre/Program.h>

#include "mlir/IR/BuiltinOps.h"

namespace vyre {

/// Whether `bytes` starts as a .vyb file does. No text can.
bool isVyb(std::string_view bytes);

/// The one encoding of a module that `createProgram` accepts.
std::string encodeVyb(mlir::ModuleOp module, bool withLocations);

/// Takes any bytes, which errors call `name`. Fails with `NewerSpec` or
/// `UnknownOp` for a file that this release is too old for, with `InvalidFile`
/// for a damaged one, and as `createProgram` does for an invalid program.
Result<Program> decodeVyb(std::string_view bytes, std::string_view name);

} // namespace vyre

#endif // VYRE_IR_FORMAT_VYB_H
