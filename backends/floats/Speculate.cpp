// A guard on each op costs more than the op, and its branch keeps neighbours
// from overlapping. But sums and products of values that are not tiny are never
// subnormal. So a run of scalar ops is done with no guards, and with a test of
// just the operands whose size is not known. If any is tiny, the run is done
// again as it was.

#include "backends/floats/Subnormals.h"
#include "dialects/Builder.h"
#include "dialects/Literal.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::floats;

/// Longer runs keep too many operands alive for the second try.
static constexpr size_t longestRun = 512;

namespace {
class Speculator {
public:
  explicit Speculator(Operation *root) : flushProof(findFlushProofOps(root)) {
    // The analysis does not see through the branches that are to come.
    llvm::for_each(flushProof, markFlushProof);
  }
  void visit(Block &block);

private:
  bool isGuarded(Operation *op) const;
  void speculate(ArrayRef<Operation *> run, Operation *end);
  void requireGrain(IrBuilder &b, Value value, int grain);
  void requireOperands(IrBuilder &b, Operation *op);

  DenseSet<Operation *> flushProof;
  SubnormalAnalysis analysis;
  /// In the copy of a run: whether a test has failed, and what was known before
  /// each test.
  Value isInDoubt;
  SmallVector<std::pair<Value, SubnormalAnalysis::Facts>> assumed;
};
} // namespace

bool Speculator::isGuarded(Operation *op) const {
  using enum Opcode;
  return llvm::is_contained({Add, Sub, Mul, Fma, Eq, Ne, Lt, Le, Gt, Ge, Min,
                             Max, Minnum, Maxnum},
                            getOpcode(op)) &&
         op->getOperandTypes()[0].isF32() && !flushProof.contains(op);
}

void Speculator::requireGrain(IrBuilder &b, Value value, int grain) {
  SubnormalAnalysis::Facts facts = analysis.get(value);
  grain = std::max(grain, getLeastNormal(value));
  if (facts.grain >= grain)
    return;
  assumed.emplace_back(value, facts);
  analysis.assume(value, {grain, facts.floor});

  // This orders magnitudes, with zero last.
  auto getRank = [](uint32_t bits) { return bits * 2 - 1; };
  Value rank = b.apply(
      Opcode::Sub, b.apply(Opcode::Shl, b.bitcast(value, DataType::U32), 1), 1);
  float least = std::ldexp(1.0F, grain + getPrecision(value) - 1);
  isInDoubt =
      b.apply(Opcode::Or,
              {isInDoubt, b.apply(Opcode::Lt, rank,
                                  getRank(std::bit_cast<uint32_t>(least)))});
}

void Speculator::requireOperands(IrBuilder &b, Operation *op) {
  int least = getLeastNormal(op->getOperand(0));
  if (llvm::is_contained({Opcode::Mul, Opcode::Fma}, getOpcode(op))) {
    // The factors' grains must add up. They share the burden, unless one is
    // known to need less than its half.
    Value x = op->getOperand(0), y = op->getOperand(1);
    if (analysis.get(x).grain < analysis.get(y).grain)
      std::swap(x, y);
    requireGrain(b, x, least / 2);
    requireGrain(b, y, least - analysis.get(x).grain);
  }
  for (Value operand : op->getOperands())
    requireGrain(b, operand, least);
}

void Speculator::speculate(ArrayRef<Operation *> run, Operation *end) {
  if (llvm::count_if(run, [&](Operation *op) { return isGuarded(op); }) < 2)
    return;
  IrBuilder b(end);
  IRMapping fast;
  isInDoubt = b.boolean(false);
  for (Operation *op : run) {
    b.setLoc(op->getLoc());
    Operation *copy = b.clone(*op, fast);
    analysis.record(copy);
    if (!isGuarded(op))
      continue;
    if (!analysis.isFlushProof(copy)) {
      requireOperands(b, copy);
      analysis.record(copy);
    }
    markFlushProof(copy);
  }
  for (auto [value, facts] : llvm::reverse(assumed))
    analysis.assume(value, facts);
  assumed.clear();

  DenseSet<Operation *> members(run.begin(), run.end());
  auto isOutside = [&](Operation *user) { return !members.contains(user); };
  Values results, guesses;
  for (Operation *op : run)
    if (llvm::any_of(op->getUsers(), isOutside)) {
      results.push_back(op->getResult(0));
      guesses.push_back(fast.lookup(op->getResult(0)));
    }
  Values merged = b.createIf(
      isInDoubt,
      [&] {
        for (Operation *op : run)
          op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
        return results;
      },
      [&] { return guesses; });
  for (auto [result, value] : llvm::zip_equal(results, merged)) {
    analysis.assume(value, analysis.get(result));
    result.replaceUsesWithIf(value, [&](OpOperand &use) {
      return !value.getDefiningOp()->isAncestor(use.getOwner());
    });
  }
}

/// A run is the guarded ops and the scalar ops that follow from them. They have
/// no effects, so they may all wait until another op needs one.
void Speculator::visit(Block &block) {
  llvm::SetVector<Operation *> run;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    const OpInfo *info = lookupOp(&op);
    bool isScalar = info && info->isScalar();
    bool follows = !run.empty() && llvm::any_of(getInputs(&op), [&](Value x) {
      return run.contains(x.getDefiningOp());
    });
    if ((follows && !isScalar) || run.size() == longestRun ||
        &op == &block.back())
      speculate(run.takeVector(), &op);
    analysis.record(&op);
    if (isScalar && (follows || isGuarded(&op)))
      run.insert(&op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        visit(inner);
  }
}

void floats::speculateOnNormals(Operation *root) {
  Speculator speculator(root);
  for (Block &block : root->getRegion(0))
    speculator.visit(block);
}
