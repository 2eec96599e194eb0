// Two sweeps, each linear in the size of the program.
//
// The first goes forwards, so an op's operands are final when it is reached. It
// folds the op, rewrites it, or replaces it by an equal op that dominates it.
// The ops of a replacement get the same treatment as they are built, so nothing
// is visited twice. The second sweep goes backwards and erases what is unused.
//
// Ops of other dialects are entered, and their effects are respected, but they
// are never shared or erased on their own.

#include "dialects/Sizes.h"
#include "dialects/transforms/Fold.h"
#include "dialects/transforms/Passes.h"
#include "dialects/transforms/Rules.h"

using namespace mlir;
using namespace vyre;

/// Whether `value` has the form of a term. Binds the variables on the way.
static bool match(const Rewrite &rewrite, TermId id, Value value,
                  MutableArrayRef<Value> bindings) {
  const Term &term = rewrite.equation->terms[id];
  if (term.kind == Term::Kind::Constant)
    return getConstantBits(value) == term.value &&
           getDataType(value) == term.type;
  if (term.kind == Term::Kind::Variable) {
    if (bindings[term.value])
      return bindings[term.value] == value;
    bindings[term.value] = value;
    bool needsConstant = (rewrite.constantVariables >> term.value) & 1;
    return getDataType(value) == term.type &&
           (!needsConstant || getConstantBits(value));
  }
  Operation *op = value.getDefiningOp();
  if (getOpcode(op) != term.opcode || getDataType(value) != term.type)
    return false;
  return llvm::all_of(
      llvm::zip_equal(term.operands, op->getOperands()), [&](auto pair) {
        return match(rewrite, std::get<0>(pair), std::get<1>(pair), bindings);
      });
}

/// The one condition that can be seen to hold is `ge(x, 0)` of a size.
static bool isConditionMet(const Equation &equation, ArrayRef<Value> bindings) {
  if (!equation.condition)
    return true;
  const Term &condition = equation.terms[*equation.condition];
  if (condition.opcode != Opcode::Ge)
    return false;
  const Term &x = equation.terms[condition.operands[0]];
  const Term &bound = equation.terms[condition.operands[1]];
  return x.kind == Term::Kind::Variable && x.type == DataType::Index &&
         bound.kind == Term::Kind::Constant && bound.value == 0 &&
         isNonNegative(bindings[x.value]);
}

namespace {
struct EqualOps : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *first, Operation *second) {
    auto isKey = [](Operation *op) {
      return op == getEmptyKey() || op == getTombstoneKey();
    };
    return first == second ||
           (!isKey(first) && !isKey(second) &&
            OperationEquivalence::isEquivalentTo(
                first, second, OperationEquivalence::IgnoreLocations));
  }
};

/// The forward sweep over one region that is isolated from above.
class Simplifier {
public:
  static void run(Operation *isolated, bool rewritesFloats) {
    for (Region &region : isolated->getRegions())
      if (!region.empty())
        Simplifier(region.front(), rewritesFloats).visit(region);
  }

private:
  Simplifier(Block &entry, bool rewritesFloats)
      : entry(entry), rewritesFloats(rewritesFloats) {}

  void visit(Region &region) {
    for (Block &block : region) {
      size_t outer = scope.size();
      for (Operation *op = block.empty() ? nullptr : &block.front(); op;)
        op = visit(op);
      while (scope.size() > outer)
        available.erase(scope.pop_back_val());
    }
  }

  /// Returns the op to visit next.
  Operation *visit(Operation *op) {
    if (auto branch = dyn_cast<IfOp>(op))
      if (std::optional<uint64_t> taken =
              getConstantBits(branch.getCondition()))
        return inlineBranch(branch, *taken ? branch.getThenRegion()
                                           : branch.getElseRegion());
    Operation *next = op->getNextNode();
    if (op->hasTrait<OpTrait::IsIsolatedFromAbove>()) {
      run(op, rewritesFloats);
    } else if (op->getNumRegions() != 0) {
      for (Region &region : op->getRegions())
        visit(region);
    } else if (auto dim = dyn_cast<DimOp>(op)) {
      resolveSize(dim);
    } else if (op->getNumResults() == 1 && lookupOp(op) &&
               isMemoryEffectFree(op)) {
      simplifyValue(op);
    }
    return next;
  }

  static Operation *inlineBranch(IfOp branch, Region &taken) {
    Block &body = taken.front();
    branch->replaceAllUsesWith(getYielded(taken));
    body.back().erase();
    branch->getBlock()->getOperations().splice(std::next(branch->getIterator()),
                                               body.getOperations());
    Operation *next = branch->getNextNode();
    branch.erase();
    return next;
  }

  void resolveSize(DimOp dim) {
    Operation *previous = dim->getPrevNode();
    IrBuilder builder(dim);
    dim.replaceAllUsesWith(getSize(builder, dim.getBuffer(), dim.getAxis()));
    Operation *built =
        previous ? previous->getNextNode() : &dim->getBlock()->front();
    while (built != dim)
      simplifyValue(std::exchange(built, built->getNextNode()));
    dim.erase();
  }

  /// Returns the value that stands for a pure op, which may be erased.
  Value simplifyValue(Operation *op) {
    Value value;
    if (auto constant = dyn_cast<ConstOp>(op))
      value = hoist(constant);
    else if (const OpInfo *info = lookupOp(op); info->isScalar())
      value = rewriteScalar(op, info->opcode);
    if (!value)
      value = share(op);
    if (value != op->getResult(0)) {
      op->getResult(0).replaceAllUsesWith(value);
      op->erase();
    }
    return value;
  }

  Value hoist(ConstOp op) {
    Value &known = constants[{op.getType(), op.getBits()}];
    if (known)
      return known;
    if (lastConstant)
      op->moveAfter(lastConstant);
    else
      op->moveBefore(&entry.front());
    lastConstant = op;
    return known = op;
  }

  Value share(Operation *op) {
    auto [known, isNew] = available.insert(op);
    if (isNew)
      scope.push_back(op);
    return (*known)->getResult(0);
  }

  /// Null if nothing applies.
  Value rewriteScalar(Operation *op, Opcode opcode) {
    Value result = op->getResult(0);
    DataType type = getDataType(op->getOperands().back());
    IrBuilder builder(op);

    SmallVector<uint64_t, 3> operands;
    for (Value operand : op->getOperands())
      if (std::optional<uint64_t> bits = getConstantBits(operand))
        operands.push_back(*bits);
    if (operands.size() == op->getNumOperands()) {
      auto bits = foldScalar(opcode, type, getDataType(result), operands);
      return bits ? buildConstant(builder, getDataType(result), *bits)
                  : Value();
    }

    for (const Rewrite &rewrite : getRewrites(opcode, type)) {
      const Equation &equation = *rewrite.equation;
      Values bindings(equation.variables.size());
      if ((rewritesFloats || !rewrite.involvesFloats) &&
          match(rewrite, rewrite.pattern, result, bindings) &&
          isConditionMet(equation, bindings))
        return build(builder, equation, rewrite.replacement, bindings);
    }
    return {};
  }

  Value buildConstant(IrBuilder &builder, DataType type, uint64_t bits) {
    return simplifyValue(builder.constant(type, bits).getDefiningOp());
  }

  Value build(IrBuilder &builder, const Equation &equation, TermId id,
              ArrayRef<Value> bindings) {
    const Term &term = equation.terms[id];
    if (term.kind == Term::Kind::Variable)
      return bindings[term.value];
    if (term.kind == Term::Kind::Constant)
      return buildConstant(builder, term.type, term.value);
    Values operands;
    for (TermId operand : term.operands)
      operands.push_back(build(builder, equation, operand, bindings));
    return simplifyValue(builder.createOp(
        term.opcode, operands, equation.getOperandType(term), term.type));
  }

  Block &entry;
  bool rewritesFloats;
  DenseMap<std::pair<Type, uint64_t>, Value> constants;
  Operation *lastConstant = nullptr;
  /// The pure ops that dominate the current one, as a set and as a stack.
  DenseSet<Operation *, EqualOps> available;
  SmallVector<Operation *> scope;
};
} // namespace

/// A `while` and a `check` declare no effects, so they and whatever holds them
/// are never dead.
static void eraseDeadOps(Operation *parent) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : llvm::reverse(region)) {
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
        if (lookupOp(&op) && isOpTriviallyDead(&op))
          op.erase();
        else
          eraseDeadOps(&op);
      }
    }
  }
}

static LogicalResult simplifyWithin(Operation *isolated, bool rewritesFloats) {
  Simplifier::run(isolated, rewritesFloats);
  eraseDeadOps(isolated);
  return success();
}

LogicalResult vyre::simplify(Operation *isolated) {
  return simplifyWithin(isolated, /*rewritesFloats=*/true);
}

LogicalResult vyre::simplifyIndices(Operation *isolated) {
  return simplifyWithin(isolated, /*rewritesFloats=*/false);
}
