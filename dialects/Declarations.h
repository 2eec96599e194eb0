// What a function declares beside its signature: that it is `gpu_legal`, or a
// variant of another. It holds them as attributes of the dialect.

#ifndef VYRE_DIALECTS_DECLARATIONS_H
#define VYRE_DIALECTS_DECLARATIONS_H

#include "dialects/Ops.h"

namespace vyre {

bool isGpuLegal(FuncOp function);
void setGpuLegal(FuncOp function);

/// The variant that a function's own body is.
inline constexpr llvm::StringLiteral defaultVariant = "default";

struct VariantDeclaration {
  llvm::StringRef function;
  llvm::StringRef name;
  bool isSelected = false;
};

std::optional<VariantDeclaration> getVariant(FuncOp function);
void setVariant(FuncOp function, const VariantDeclaration &variant);

/// What those set, for a function that does not exist yet.
mlir::NamedAttribute getGpuLegalAttribute(mlir::MLIRContext *context);
mlir::NamedAttribute getVariantAttribute(mlir::MLIRContext *context,
                                         const VariantDeclaration &variant);

bool isDeclaration(mlir::Operation *op, mlir::NamedAttribute attribute);
/// Checks the form of an attribute that `isDeclaration`.
mlir::LogicalResult verifyDeclaration(mlir::Operation *op,
                                      mlir::NamedAttribute attribute);
/// Checks all the variants of a module if `function` is the first of them, so
/// asking of every function takes linear time.
mlir::LogicalResult verifyVariants(FuncOp function);

bool hasSelectedVariant(mlir::ModuleOp module);
/// Gives each function the body of its selected variant, and makes every
/// variant a plain function. Only verifying shows that the result is valid.
void applyVariants(mlir::ModuleOp module);
/// Applies the variants of a verified program, and drops `gpu_legal`, which
/// speaks of what the user wrote and binds no pass.
void resolveDeclarations(mlir::ModuleOp module);

} // namespace vyre

#endif // VYRE_DIALECTS_DECLARATIONS_H
