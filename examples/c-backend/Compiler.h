// The system's C compiler, as a function.

#ifndef C_BACKEND_COMPILER_H
#define C_BACKEND_COMPILER_H

#include <vyre/Error.h>

namespace c_backend {

/// The program that `CC` names, or else "cc".
std::string getCompiler();

/// Compiles and loads `code`, and gives the address of its function `run`. The
/// code is unloaded with the last copy of the pointer. Fails with `NoDevice` if
/// there is no compiler, and with `DeviceFault` if it fails.
vyre::Result<std::shared_ptr<void>> compileAndLoad(const std::string &code);

} // namespace c_backend

#endif // C_BACKEND_COMPILER_H
