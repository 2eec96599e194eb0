// The classes of the structural ops, and views of the other ops. Scalar and
// library ops are built and matched by `Opcode`; see Registry.h and Builder.h.

#ifndef VYRE_DIALECTS_OPS_H
#define VYRE_DIALECTS_OPS_H

#include "dialects/Dialect.h"
#include "dialects/Registry.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

#define GET_OP_CLASSES
#include "dialects/Structure.h.inc"

namespace vyre {

/// The sizes that the spec fixes for the orders of accumulation.
inline constexpr int64_t halvingBlockSize = 256;
inline constexpr int64_t scanTileSize = 4096;
inline constexpr int64_t accumulationBlockSize = 1024;
/// The most invocations in a workgroup.
inline constexpr int64_t maxInvocationCount = 1024;

/// The bits of a value that a `const` defines, zero-extended.
std::optional<uint64_t> getConstantBits(mlir::Value value);
/// The same for an `index`.
std::optional<int64_t> getConstantIndex(mlir::Value value);

/// The operands of the terminator of a single-block region.
mlir::OperandRange getYielded(mlir::Region &region);

/// What T or U stands for in an op with a signature.
DataType getTypeOf(mlir::Operation *op,
                   TypeVariable variable = TypeVariable::T);
/// The type of a slot, given the types of T and U.
mlir::Type getSlotType(mlir::MLIRContext *context, const SlotInfo &slot,
                       DataType t, DataType u);

/// The attribute that holds the width of a subgroup op.
inline constexpr llvm::StringLiteral widthAttrName = "width";
unsigned getSubgroupWidth(mlir::Operation *op);

/// The operands of any atomic op.
struct AtomicAccess {
  mlir::Value buffer;
  /// Expected and desired for a compare-exchange; otherwise one.
  mlir::OperandRange values;
  mlir::OperandRange indices;

  static std::optional<AtomicAccess> match(mlir::Operation *op);
  static unsigned getValueCount(Opcode opcode) {
    return opcode == Opcode::AtomicCompareExchange ? 2 : 1;
  }
};

/// The scalar op that an atomic applies, or None for the two exchanges.
Opcode getAtomicUpdate(Opcode atomic);

bool isView(mlir::Operation *op);
/// The buffer under any views.
mlir::Value getRootBuffer(mlir::Value buffer);

/// `map`, `reduce`, `scan`, `contract`, `scatter` or `pairwise`.
bool isParallelForm(mlir::Operation *op);
/// One of those, or a `dispatch`.
bool isParallel(mlir::Operation *op);
/// `if`, `for` or `while`.
bool isControlFlow(mlir::Operation *op);
/// The extents of a form's box. For `pairwise`, the count alone.
mlir::OperandRange getExtents(mlir::Operation *form);

} // namespace vyre

#endif // VYRE_DIALECTS_OPS_H
