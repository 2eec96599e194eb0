// A Program as MLIR, for the compiler's own use.

#ifndef VYRE_IR_MODULE_H
#define VYRE_IR_MODULE_H

#include "dialects/Ops.h"

#include <vyre/Program.h>

namespace vyre {

/// A module with a context of its own, so that no two threads share one and
/// all that a compile creates is freed with it.
struct OwnedModule {
  /// No module yet, and a context with the vyre dialect loaded.
  OwnedModule();

  std::unique_ptr<mlir::MLIRContext> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

/// Verifies a module, and copies it into a Program.
Result<Program> createProgram(mlir::ModuleOp module);

/// Bytes that differ between any two programs that differ, locations included.
/// They mean nothing to another build. This touches no MLIR.
std::string_view getContents(const Program &program);

/// A copy of the program that the caller may change.
OwnedModule copyModule(const Program &program);

/// One entry of a program. The selected variants stand in for their functions,
/// and the functions that it does not reach are gone.
struct Entry : OwnedModule {
  FuncOp function;
  Signature signature;
};

/// The entry as it was written.
Result<Entry> copyEntry(const Program &program, std::string_view name);
/// The entry with its permissions applied, ready to interpret or compile.
Result<Entry> prepareEntry(const Program &program, std::string_view name);

Signature getSignature(FuncOp function);

} // namespace vyre

#endif // VYRE_IR_MODULE_H
