// What the op records say, as C++ data.

#ifndef VYRE_DIALECTS_REGISTRY_H
#define VYRE_DIALECTS_REGISTRY_H

#include <vyre/Opcode.h>
#include <vyre/Signature.h>
#include <vyre/Spec.h>

#include "mlir/IR/Operation.h"

namespace vyre {

enum class TypeVariable : uint8_t { None, T, U };

/// An operand or result in an op's signature.
struct SlotInfo {
  llvm::StringRef name;
  TypeVariable variable;
  /// The type, if it is no variable.
  DataType type;
  /// Set for a buffer.
  std::optional<unsigned> rank;
  BufferAccess access;
};

struct LawInfo {
  AlgebraicLaw kind;
  std::vector<DataType> types;
  std::vector<llvm::StringRef> arguments;
};

/// The fields of a record; `records/Base.td` explains them.
struct OpInfo {
  Opcode opcode;
  /// Without the dialect's prefix.
  llvm::StringRef name;
  llvm::StringRef summary;
  SpecVersion since;
  Category category;
  llvm::StringRef needs;
  llvm::StringRef composition;
  bool needsHost;
  std::vector<DataType> types;
  bool hasSignature;
  bool hasWidth;
  std::vector<SlotInfo> inputs;
  std::vector<SlotInfo> outputs;
  std::vector<LawInfo> laws;

  bool supports(DataType type) const;
  bool hasLaw(AlgebraicLaw law, DataType type) const;
  /// Whether the result is a function of scalar operands alone.
  bool isScalar() const;
  /// Whether the signature has a second type, U.
  bool isConversion() const;
};

/// Every op, in order of id.
llvm::ArrayRef<OpInfo> getRegistry();

/// These return null for an op that is not in the registry.
const OpInfo *lookupOp(Opcode opcode);
const OpInfo *lookupOp(llvm::StringRef name);
const OpInfo *lookupOp(mlir::Operation *op);

Opcode getOpcode(mlir::Operation *op);

} // namespace vyre

#endif // VYRE_DIALECTS_REGISTRY_H
