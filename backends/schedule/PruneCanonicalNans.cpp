// A `canonicalize` is placed wherever a NaN's bits might be seen, but often
// they only go to make another NaN: `exp` reads the bits of its rounded
// argument, and multiplies what it makes of them by a polynomial in that
// argument. A schedule may also pass a stored value straight on to arithmetic.
//
// So suppose that the operand is a NaN, and follow what its bits could change.

#include "backends/schedule/Builder.h"
#include "backends/schedule/Passes.h"

using namespace mlir;
using namespace vyre;

namespace {
class Supposition {
public:
  explicit Supposition(Value nan) { known[nan] = true; }

  /// Whether no use can tell that `value` is changed: in any way, or if
  /// `onlyPayload`, from one NaN to another.
  bool isUnseen(Value value, bool onlyPayload);

private:
  bool isNan(Value value);
  bool deriveIsNan(Operation *op);

  llvm::DenseMap<Value, bool> known;
  int visitsLeft = 256;
};
} // namespace

bool Supposition::deriveIsNan(Operation *op) {
  auto holds = [&](Value operand) { return isNan(operand); };
  switch (getOpcode(op)) {
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul:
  case Opcode::Div:
  case Opcode::Fma:
  case Opcode::Sqrt:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Neg:
  case Opcode::Abs:
  case Opcode::Cast:
  case Opcode::Canonicalize:
    return llvm::any_of(op->getOperands(), holds);
  case Opcode::Copysign:
    return isNan(op->getOperand(0));
  case Opcode::Select:
    return llvm::all_of(op->getOperands().drop_front(), holds);
  default:
    return false;
  }
}

bool Supposition::isNan(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  bool result = op && isa<FloatType>(value.getType()) && --visitsLeft > 0 &&
                deriveIsNan(op);
  known[value] = result;
  return result;
}

bool Supposition::isUnseen(Value value, bool onlyPayload) {
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    const OpInfo *info = lookupOp(user);
    if (!info || !info->isScalar() || --visitsLeft <= 0)
      return false;
    Value result = user->getResult(0);
    // Arithmetic may give any NaN as it is.
    if (!keepsBits(user))
      return onlyPayload || isNan(result) || isUnseen(result, false);
    bool readsBits =
        info->opcode == Opcode::Bitcast ||
        (info->opcode == Opcode::Copysign && use.getOperandNumber() == 1);
    return isUnseen(result, (onlyPayload && !readsBits) ||
                                (info->opcode == Opcode::Copysign &&
                                 isNan(user->getOperand(0))));
  });
}

LogicalResult vyre::pruneCanonicalNans(ModuleOp module) {
  SmallVector<Operation *> candidates;
  module.walk([&](Operation *op) {
    if (getOpcode(op) == Opcode::Canonicalize)
      candidates.push_back(op);
  });
  for (Operation *op : candidates)
    if (Supposition(op->getOperand(0)).isUnseen(op->getResult(0), true))
      replaceOp(op, op->getOperand(0));
  return success();
}
