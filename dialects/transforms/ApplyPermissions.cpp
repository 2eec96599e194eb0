// The rewrites that permissions stand for. The spec fixes them: a cleverer one
// would change a released program's bytes, and so needs a new permission.

#include "dialects/Builder.h"
#include "dialects/Declarations.h"
#include "dialects/Permissions.h"
#include "dialects/transforms/Passes.h"
#include "dialects/transforms/Reassociate.h"

using namespace mlir;
using namespace vyre;

/// a * b + c -> fma(a, b, c), a * b - c -> fma(a, b, -c), and
/// c - a * b -> fma(-a, b, c).
static void contract(Operation *op) {
  Opcode opcode = getOpcode(op);
  if ((opcode != Opcode::Add && opcode != Opcode::Sub) ||
      !isFloat(getTypeOf(op)))
    return;
  for (unsigned side : {0, 1}) {
    Operation *product = op->getOperand(side).getDefiningOp();
    if (getOpcode(product) != Opcode::Mul)
      continue;
    IrBuilder builder(op);
    Values operands = concat(product->getOperands(), op->getOperand(1 - side));
    if (opcode == Opcode::Sub) {
      Value &subtracted = operands[side == 0 ? 2 : 0];
      subtracted = builder.apply(Opcode::Neg, subtracted);
    }
    op->getResult(0).replaceAllUsesWith(builder.apply(Opcode::Fma, operands));
    op->erase();
    return;
  }
}

LogicalResult vyre::applyPermissions(ModuleOp module) {
  // The rewrites look through calls.
  resolveDeclarations(module);
  if (isAllowed(module, Permission::Reassociate))
    reassociate(module);
  if (isAllowed(module, Permission::Contract))
    module.walk(contract);
  setAllowed(module, Permission::Reassociate, false);
  setAllowed(module, Permission::Contract, false);
  return success();
}
