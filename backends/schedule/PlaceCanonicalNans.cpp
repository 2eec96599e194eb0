// Hardware gives whatever NaN it likes, and the spec wants the canonical one.
// Most uses cannot tell (an add, a comparison), so the fix is put off until the
// bits can be seen.
//
// Floats flow unchanged through selects, loops and reductions. A value is
// "computed" if all that flows into it comes from arithmetic, so that any NaN
// in it is due to be canonical. Such a value is fixed where it is stored or
// reinterpreted, or where it joins other values on the way to such a use.

#include "backends/schedule/Combiners.h"
#include "backends/schedule/Passes.h"
#include "dialects/Literal.h"
#include "dialects/analysis/Dependents.h"

using namespace mlir;
using namespace vyre;

using ValueSet = llvm::DenseSet<Value>;

static bool isFloatScalar(Value value) {
  return isa<FloatType>(value.getType());
}

bool vyre::keepsBits(Operation *op) {
  return llvm::is_contained({Opcode::Select, Opcode::Neg, Opcode::Abs,
                             Opcode::Copysign, Opcode::Bitcast},
                            getOpcode(op));
}

/// An op that reads and gives values rather than bits.
static bool isArithmetic(Operation *op) {
  const OpInfo *info = lookupOp(op);
  return info && info->isScalar() && !keepsBits(op);
}

/// The values into which an operand's payload may flow.
static Values getTargets(OpOperand &use) {
  Operation *op = use.getOwner();
  Opcode opcode = getOpcode(op);
  if (keepsBits(op) && opcode != Opcode::Bitcast &&
      !(opcode == Opcode::Copysign && use.getOperandNumber() == 1))
    return {op->getResult(0)};

  auto reduce = dyn_cast<ReduceOp>(isa<YieldOp>(op) ? op->getParentOp() : op);
  if (!reduce)
    return Values(getFlowTargets(use));
  unsigned count = reduce.getNumResults();
  unsigned position = use.getOperandNumber() - (op->getNumOperands() - count);
  Region &combiner = reduce.getCombiner();
  Values targets{combiner.getArgument(position),
                 combiner.getArgument(count + position)};
  if (op->getParentRegion() != &reduce.getBody())
    targets.push_back(reduce.getResult(position));
  return targets;
}

namespace {
/// The floats of a function, and how they flow.
struct FlowGraph {
  explicit FlowGraph(FuncOp function);

  /// `seeds`, and all that they reach along `edges`.
  static ValueSet close(Values seeds,
                        const llvm::DenseMap<Value, Values> &edges);

  Values values;
  llvm::DenseMap<Value, Values> successors, predecessors;
};
} // namespace

FlowGraph::FlowGraph(FuncOp function) {
  function.walk([&](Block *block) {
    llvm::copy_if(block->getArguments(), std::back_inserter(values),
                  isFloatScalar);
    for (Operation &op : *block)
      llvm::copy_if(op.getResults(), std::back_inserter(values), isFloatScalar);
  });
  for (Value value : values)
    for (OpOperand &use : value.getUses())
      for (Value target : getTargets(use)) {
        successors[value].push_back(target);
        predecessors[target].push_back(value);
      }
}

ValueSet FlowGraph::close(Values seeds,
                          const llvm::DenseMap<Value, Values> &edges) {
  ValueSet reached(seeds.begin(), seeds.end());
  while (!seeds.empty())
    for (Value next : edges.lookup(seeds.pop_back_val()))
      if (reached.insert(next).second)
        seeds.push_back(next);
  return reached;
}

static bool mayComputeNan(Value value) {
  Operation *op = value.getDefiningOp();
  return isArithmetic(op) && isFloat(getTypeOf(op));
}

/// Whether a value is a source of NaNs that must keep their bits.
static bool isRawSource(Value value, const FlowGraph &graph) {
  Operation *op = value.getDefiningOp();
  DataType type = getDataType(value);
  if (std::optional<uint64_t> bits = getConstantBits(value))
    return *bits != getCanonicalNan(type) &&
           APFloat(getSemantics(type), APInt(getBitWidth(type), *bits)).isNaN();
  if (keepsBits(op))
    return getOpcode(op) != Opcode::Select;
  return !isArithmetic(op) && !graph.predecessors.contains(value);
}

static bool observesBits(OpOperand &use) {
  return !isArithmetic(use.getOwner()) && getTargets(use).empty();
}

/// Every prefix of a scan but the first is a result of its combiner. If that
/// reads and gives only values, its NaNs are fixed once, in the prefix. Returns
/// the yields that are spared so.
static llvm::DenseSet<Operation *> deferToPrefixes(FuncOp function) {
  llvm::DenseSet<Operation *> spared;
  function.walk([&](ScanOp scan) {
    Region &combiner = scan.getCombiner();
    if (!matchScalarOps(combiner) ||
        !llvm::all_of(combiner.front().without_terminator(),
                      [](Operation &op) { return isArithmetic(&op); }))
      return;
    spared.insert(combiner.front().getTerminator());
    Block &consumer = scan.getConsumer().front();
    size_t rank = scan.getExtents().size();
    SchedBuilder b(&consumer.front());
    Value any = b.index(0);
    for (Value index : consumer.getArguments().take_front(rank))
      any = b.bitOr(any, index);
    for (Value prefix : consumer.getArguments().drop_front(rank)) {
      if (!isFloatScalar(prefix))
        continue;
      SmallVector<OpOperand *> uses(llvm::make_pointer_range(prefix.getUses()));
      Value fixed =
          b.select(b.eq(any, 0), prefix, b.apply(Opcode::Canonicalize, prefix));
      for (OpOperand *use : uses)
        use->set(fixed);
    }
  });
  return spared;
}

static void placeIn(FuncOp function) {
  llvm::DenseSet<Operation *> spared = deferToPrefixes(function);
  // These are arithmetic like any other, but need no instruction of their own.
  SmallVector<Operation *> identities;
  function.walk([&](Operation *op) {
    if (getOpcode(op) == Opcode::Canonicalize)
      identities.push_back(op);
  });
  FlowGraph graph(function);
  auto where = [&](function_ref<bool(Value)> predicate) {
    return llvm::filter_to_vector<6>(graph.values, predicate);
  };
  ValueSet raw = FlowGraph::close(
      where([&](Value value) { return isRawSource(value, graph); }),
      graph.successors);
  ValueSet dirty = FlowGraph::close(where(mayComputeNan), graph.successors);
  ValueSet observed =
      FlowGraph::close(where([](Value value) {
                         return llvm::any_of(value.getUses(), observesBits);
                       }),
                       graph.predecessors);

  auto needsCanonical = [&](OpOperand &use) {
    return observesBits(use) ||
           llvm::any_of(getTargets(use), [&](Value target) {
             return raw.contains(target) && observed.contains(target);
           });
  };
  for (Value value : graph.values) {
    if (raw.contains(value) || !dirty.contains(value))
      continue;
    for (OpOperand &use : llvm::make_early_inc_range(value.getUses()))
      if (!spared.contains(use.getOwner()) && needsCanonical(use))
        use.set(IrBuilder(use.getOwner()).apply(Opcode::Canonicalize, value));
  }
  for (Operation *op : identities)
    replaceOp(op, op->getOperand(0));
}

LogicalResult vyre::placeCanonicalNans(ModuleOp module) {
  module.walk(placeIn);
  return success();
}
