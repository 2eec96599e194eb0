// A bounds check costs little by itself, but it puts a branch or a mask round
// every access. So the host tests, once, that the accesses of a whole form are
// in bounds, and then runs a copy without those checks. The original stays as
// the other arm, and is marked so that it is scheduled plainly.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Passes.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"
#include "dialects/transforms/Passes.h"

using namespace mlir;
using namespace vyre;

namespace {
class CheckHoister {
public:
  explicit CheckHoister(Operation *form) : form(form), b(form), ranges(form) {}
  void run();

private:
  /// The host's test that a check always passes, or null.
  Value getTest(Operation *check);
  bool isGuarded(Operation *op);
  bool comparesIndices(Value condition, unsigned depth);
  void widenCasts(Value index);
  Value widen(Value value);

  Operation *form;
  SchedBuilder b;
  HostRanges ranges;
  llvm::DenseMap<Value, Value> widened;
  llvm::DenseSet<Value> visited;
};
} // namespace

/// The signed integer behind an operand of `isWithin`.
static Value getSigned(Value value) {
  Operation *op = value.getDefiningOp();
  return getOpcode(op) == Opcode::Cast && isInteger(getTypeOf(op))
             ? op->getOperand(0)
             : Value();
}

bool CheckHoister::comparesIndices(Value condition, unsigned depth) {
  Operation *op = condition.getDefiningOp();
  const OpInfo *info = lookupOp(op);
  if (!info || !info->isScalar() || depth == 0)
    return false;
  if (getTypeOf(op) == DataType::Bool)
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return comparesIndices(operand, depth - 1);
    });
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return ranges.get(operand).has_value();
  });
}

/// An access that the program itself keeps within bounds would fail the test.
bool CheckHoister::isGuarded(Operation *op) {
  for (op = op->getParentOp(); op != form; op = op->getParentOp())
    if (auto branch = dyn_cast<IfOp>(op);
        branch && comparesIndices(branch.getCondition(), 6))
      return true;
  return false;
}

/// Whether a sum of sizes, which are seldom negative, is at least 0.
static bool isLikelyNonNegative(const LinearForm &sum) {
  return sum.constant >= 0 &&
         llvm::all_of(sum.terms, [](auto &term) { return term.second > 0; });
}

Value CheckHoister::getTest(Operation *check) {
  if (getOpcode(check) != Opcode::Lt || getTypeOf(check) != DataType::U64 ||
      isGuarded(check))
    return nullptr;
  Value index = getSigned(check->getOperand(0));
  Value size = getSigned(check->getOperand(1));
  if (std::optional<uint64_t> bits = getConstantBits(check->getOperand(1)))
    size = b.index(static_cast<int64_t>(*bits));
  if (!index || !size)
    return nullptr;
  std::optional<HostRanges::Range> range = ranges.get(index);
  std::optional<HostRanges::Range> limit = ranges.get(size);
  if (!range || !limit ||
      !(LinearForm::of(limit->low) == LinearForm::of(limit->high)))
    return nullptr;

  // A program may count on reading zeros beyond an edge. That check stays.
  LinearForm below{{}, -1}, beyond = LinearForm::of(range->high);
  below.add(LinearForm::of(range->low), -1);
  beyond.add(LinearForm::of(limit->low), -1);
  if (isLikelyNonNegative(below) ||
      (beyond.terms.empty() && beyond.constant >= 0))
    return nullptr;
  return b.bitAnd(
      b.bitAnd(range->isValid, limit->isValid),
      b.bitAnd(b.gt(range->low, -1), b.lt(range->high, limit->low)));
}

/// The same number as an `index`, given that nothing on the way to it wraps.
Value CheckHoister::widen(Value value) {
  if (getDataType(value) == DataType::Index)
    return value;
  if (Value known = widened.lookup(value))
    return known;
  SchedBuilder after(form);
  after.setInsertionPointAfterValue(value);
  Operation *op = value.getDefiningOp();
  Opcode opcode =
      op && form->isProperAncestor(op) ? getOpcode(op) : Opcode::None;
  Value wide;
  if (opcode == Opcode::Cast)
    wide = widen(op->getOperand(0));
  else if (opcode == Opcode::Add || opcode == Opcode::Sub ||
           opcode == Opcode::Mul)
    wide = after.apply(opcode,
                       {widen(op->getOperand(0)), widen(op->getOperand(1))});
  else
    wide = after.cast(value, DataType::Index);
  return widened[value] = wide;
}

/// Narrow arithmetic hides a stride, since it might wrap.
void CheckHoister::widenCasts(Value index) {
  Operation *op = index.getDefiningOp();
  if (!op || !form->isProperAncestor(op) || !visited.insert(index).second)
    return;
  for (Value operand : op->getOperands())
    if (isInteger(getDataType(operand)))
      widenCasts(operand);
  for (Operation *user : llvm::to_vector(index.getUsers()))
    if (getOpcode(user) == Opcode::Cast &&
        user->getResult(0).getType().isIndex() &&
        user->getResult(0) != widen(index))
      user->getResult(0).replaceAllUsesWith(widen(index));
}

/// Runs `op` without the checks if they are known to pass, once `prepare` has
/// had its way with it, and otherwise the copy that this returns.
static Operation *addUncheckedArm(
    Operation *op, Value passes, ArrayRef<Operation *> checks,
    function_ref<void()> prepare = [] {}) {
  SchedBuilder b(op);
  Value yes = b.boolean(true);
  Operation *checked = op->clone();
  prepare();
  for (Operation *check : checks)
    replaceOp(check, yes);
  b.setInsertionPointAfter(op);
  Values results = b.createIf(
      passes,
      [&] {
        op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
        return Values(op->getResults());
      },
      [&] { return Values(b.insert(checked)->getResults()); });
  for (auto [result, chosen] : llvm::zip_equal(op->getResults(), results))
    result.replaceAllUsesExcept(chosen, op->getNextNode());
  return checked;
}

void CheckHoister::run() {
  SmallVector<Operation *> checks;
  Value passes = b.boolean(true);
  form->walk([&](Operation *op) {
    if (Value test = getTest(op)) {
      checks.push_back(op);
      passes = b.bitAnd(passes, test);
    }
  });
  if (checks.empty())
    return;

  Operation *checked = addUncheckedArm(form, passes, checks, [&] {
    for (Operation *check : checks)
      widenCasts(getSigned(check->getOperand(0)));
  });
  markRare(checked);
}

/// The same for an innermost loop whose range is data, as a sparse row's is.
/// The kernel tests that range before the loop.
static void hoistOutOfLoop(ForOp loop) {
  if (loop.getStep() || !isSmall(loop.getBody(), 64))
    return;
  auto isInvariant = [&](Value value) {
    return !loop.getBody().isAncestor(value.getParentRegion());
  };
  SchedBuilder b(loop);
  SmallVector<Operation *> checks;
  Value passes;
  for (Operation &check : loop.getBody().front()) {
    if (getOpcode(&check) != Opcode::Lt || getTypeOf(&check) != DataType::U64)
      continue;
    Value index = getSigned(check.getOperand(0)),
          size = getSigned(check.getOperand(1));
    if (!index || !size || !index.getType().isIndex() ||
        !size.getType().isIndex() || !isInvariant(size) || !isNonNegative(size))
      continue;
    LinearForm form = LinearForm::of(index);
    if (form.take(loop.getCounter()) != 1 ||
        !llvm::all_of(llvm::make_first_range(form.terms), isInvariant))
      continue;
    Value first = b.add(loop.getLower(), form.constant);
    for (auto [term, coefficient] : form.terms)
      first = b.add(first, b.mul(term, coefficient));
    Value last = b.sub(b.sub(loop.getUpper(), loop.getLower()), 1);
    Value fits =
        b.bitAnd(b.isWithin(first, size), b.isWithin(last, b.sub(size, first)));
    passes = passes ? b.bitAnd(passes, fits) : fits;
    checks.push_back(&check);
  }
  if (passes)
    addUncheckedArm(loop, passes, checks);
}

/// Lets the forms of one row share their address arithmetic.
static void hoistInvariants(Operation *inner) {
  Region &body = inner->getRegion(0);
  for (Operation &op : llvm::make_early_inc_range(body.front())) {
    const OpInfo *info = lookupOp(&op);
    if (info && info->isScalar() && !isFloat(getTypeOf(&op)) &&
        llvm::none_of(op.getOperands(), [&](Value operand) {
          return operand.getParentRegion() == &body;
        }))
      op.moveBefore(inner);
  }
}

LogicalResult vyre::hoistBounds(ModuleOp module) {
  for (Operation *form : getOutermostForms(module))
    if (isParallelForm(form))
      CheckHoister(form).run();
  if (failed(simplifyIndices(module)))
    return failure();
  for (Operation *form : getOutermostForms(module))
    if (isParallelForm(form) && !isRare(form))
      form->walk([&](ForOp loop) {
        if (!HostRanges(form).get(loop.getCounter()))
          hoistOutOfLoop(loop);
      });
  module.walk([](Operation *op) {
    if (!isParallelForm(op))
      return;
    collapseAxes(op);
    if (!isOutermost(op))
      hoistInvariants(op);
  });
  return simplifyIndices(module);
}
