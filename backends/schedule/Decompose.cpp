#include "backends/schedule/Decompose.h"

#include "backends/schedule/Passes.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"
#include "dialects/transforms/Tags.h"

using namespace mlir;
using namespace vyre;

Values vyre::loadElements(SchedBuilder &b, ValueRange buffers,
                          ValueRange indices) {
  return llvm::map_to_vector(buffers, [&](Value buffer) -> Value {
    return LoadOp::create(b, b.getType(getDataType(buffer)), buffer, indices);
  });
}

void vyre::storeElements(SchedBuilder &b, ValueRange values, ValueRange buffers,
                         ValueRange indices) {
  for (auto [value, buffer] : llvm::zip_equal(values, buffers))
    StoreOp::create(b, value, buffer, indices);
}

std::optional<SmallVector<uint64_t>> vyre::getNeutralSums(ContractOp contract) {
  std::optional<SmallVector<Opcode>> opcodes =
      contract.isFused()
          ? SmallVector<Opcode>(contract.getNumResults(), Opcode::Add)
          : matchScalarOps(contract.getCombiner());
  return opcodes ? getNeutralBits(*opcodes, contract.getResultTypes())
                 : std::nullopt;
}

static Values forEachSum(ContractOp contract,
                         function_ref<Value(size_t)> compute) {
  return Values(
      llvm::map_range(llvm::seq<size_t>(contract.getNumResults()), compute));
}

Values vyre::combineSums(SchedBuilder &b, ContractOp contract, ValueRange left,
                         ValueRange right) {
  if (!contract.isFused())
    return getCombine(b, contract.getCombiner())(left, right);
  return forEachSum(contract,
                    [&](size_t i) { return b.add(left[i], right[i]); });
}

static Values addTerm(SchedBuilder &b, ContractOp contract, ValueRange sums,
                      ValueRange term) {
  if (!contract.isFused())
    return combineSums(b, contract, sums, term);
  return forEachSum(contract, [&](size_t i) {
    return b.apply(Opcode::Fma, {term[2 * i], term[2 * i + 1], sums[i]});
  });
}

Values vyre::sumBlock(SchedBuilder &b, ContractOp contract, Value block) {
  ValueRange extents = contract.getExtents();
  Value first = b.mul(block, accumulationBlockSize);
  Value end = b.min(b.add(first, accumulationBlockSize), b.getVolume(extents));
  std::optional<SmallVector<uint64_t>> neutral = getNeutralSums(contract);
  Values inits = forEachSum(contract, [&](size_t i) {
    return b.constant(getDataType(contract.getResult(i)),
                      neutral ? (*neutral)[i] : 0);
  });
  return b.createFor(
      first, end, {}, inits, [&](Value position, ValueRange sums) {
        Values term = b.inlineRegion(contract.getBody(),
                                     b.delinearize(position, extents));
        auto step = [&] { return addTerm(b, contract, sums, term); };
        // The first term is not peeled off, which would double nested bodies.
        return neutral ? step()
                       : b.createIfOr(b.ne(position, first), step, term);
      });
}

/// sequential: a loop nest. blocked: an `adjacent` reduction of a loop a block.
static void decomposeContract(ContractOp contract) {
  SchedBuilder b(contract);
  ValueRange extents = contract.getExtents();
  if (contract.getOrder() == Order::Sequential) {
    if (isOutermost(contract))
      emitRemark(contract.getLoc(), "this 'contract' is sequential and stands "
                                    "in no 'map', so it runs serially");
    auto step = [&](ValueRange indices, ValueRange sums) {
      return addTerm(b, contract, sums,
                     b.inlineRegion(contract.getBody(), indices));
    };
    return replaceOp(contract,
                     b.createLoopNest(extents, contract.getInits(), step));
  }

  size_t count = contract.getNumResults();
  SmallVector<Type> types(contract.getResultTypes());
  auto reduce =
      ReduceOp::create(b, types, Order::Adjacent,
                       b.ceilDiv(b.getVolume(extents), accumulationBlockSize),
                       contract.getInits());
  b.fillRegion(reduce.getBody(), b.getIndexType(), [&](ValueRange block) {
    return sumBlock(b, contract, block[0]);
  });
  llvm::append_range(types, contract.getResultTypes());
  b.fillRegion(reduce.getCombiner(), types, [&](ValueRange both) {
    return combineSums(b, contract, both.take_front(count),
                       both.drop_front(count));
  });
  replaceOp(contract, reduce.getResults());
}

/// Each element visits all its partners, so each pair is evaluated twice and
/// no two iterations write one element. The results wait in scratch memory
/// until every element has read the old state.
static void decomposePairwise(PairwiseOp pairwise) {
  SchedBuilder b(pairwise);
  auto combine = getCombine(b, pairwise.getCombiner());
  ValueRange destinations = pairwise.getDestinations();
  size_t width = destinations.size();
  Value count = pairwise.getCount();
  Values results = b.createScratch(getTupleTypes(pairwise.getCombiner()),
                                   clampSize(b, count));

  b.createMap(count, [&](ValueRange self) {
    Values sums = b.createFor(
        b.index(0), self[0], {}, loadElements(b, destinations, self),
        [&](Value lower, ValueRange sum) {
          Values terms = b.inlineRegion(pairwise.getBody(), {lower, self[0]});
          return combine(sum, ValueRange(terms).drop_front(width));
        });
    sums = b.createFor(
        b.add(self[0], 1), count, {}, sums, [&](Value higher, ValueRange sum) {
          Values terms = b.inlineRegion(pairwise.getBody(), {self[0], higher});
          return combine(sum, ValueRange(terms).take_front(width));
        });
    b.storeTuple(sums, results, self[0]);
  });
  b.createMap(count, [&](ValueRange self) {
    storeElements(b, b.loadTuple(results, self[0]), destinations, self);
  });
  pairwise.erase();
}

/// A butterfly of shuffles. Its combiners commute, so every lane ends with the
/// `halving` tree's value.
static void decomposeSubgroupReduction(Operation *op, Opcode combiner) {
  SchedBuilder b(op);
  auto dispatch = op->getParentOfType<DispatchOp>();
  Values sizes = llvm::map_to_vector(
      dispatch.getWorkgroup(), [&](int64_t size) { return b.index(size); });
  Value lane =
      b.cast(b.linearize(dispatch.getLocalIds(), sizes), DataType::U32);
  Value value = op->getOperand(0);
  for (unsigned half = getSubgroupWidth(op) / 2; half != 0; half /= 2) {
    Operation *shuffle =
        b.createOp(Opcode::SubgroupShuffle,
                   {value, b.apply(Opcode::Xor, lane, half)}, getTypeOf(op));
    shuffle->setAttr(widthAttrName, op->getAttr(widthAttrName));
    value = b.apply(combiner, {value, shuffle->getResult(0)});
  }
  replaceOp(op, value);
}

static void decompose(Operation *op, const Target &target) {
  switch (getOpcode(op)) {

  case Opcode::Contract:
    return decomposeContract(cast<ContractOp>(op));
  case Opcode::Scatter:
    return decomposeScatter(cast<ScatterOp>(op), target);
  case Opcode::Pairwise:
    return decomposePairwise(cast<PairwiseOp>(op));
  case Opcode::SubgroupAdd:
    return decomposeSubgroupReduction(op, Opcode::Add);
  case Opcode::SubgroupMin:
    return decomposeSubgroupReduction(op, Opcode::Min);
  case Opcode::SubgroupMax:
    return decomposeSubgroupReduction(op, Opcode::Max);
  case Opcode::TensorMatmul:
    return decomposeTensorMatmul(op, target);
  default:
    return;
  }
}

LogicalResult vyre::decomposeForms(ModuleOp module, const Target &target) {
  module.walk([](IfOp branch) {
    if (hasTag(branch, Tag::Versioned))
      for (Operation &op : branch.getElseRegion().front())
        llvm::for_each(getOutermostForms(&op), markRare);
  });
  for (Operation *form : getOutermostForms(module)) {
    if (auto map = dyn_cast<MapOp>(form))
      splitBlockedContraction(map, target);
    splitBlockedScatter(form, target);
  }
  // Inner ops first, so that a region is final before it is copied.
  module.walk([&](Operation *op) { decompose(op, target); });
  return success();
}
