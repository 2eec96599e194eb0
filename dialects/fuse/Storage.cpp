// The temporaries that stay: when they are allocated, and whether they need
// zeroing.

#include "dialects/analysis/Nests.h"
#include "dialects/fuse/Fuse.h"
#include "dialects/fuse/Places.h"
#include "dialects/fuse/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

void fuse::sinkAllocs(Block &block) {
  DenseSet<Operation *> waiting;
  for (Operation &op : block) {
    if (isa<AllocOp>(op)) {
      waiting.insert(&op);
    } else if (!waiting.empty()) {
      op.walk([&](Operation *nested) {
        for (Value operand : nested->getOperands())
          if (Operation *alloc = operand.getDefiningOp(); waiting.erase(alloc))
            alloc->moveBefore(&op);
      });
    }
  }
}

using Indices = llvm::SmallDenseSet<Value>;

/// The indices of the forms around a store, if it runs once for each of their
/// values.
static std::optional<Indices> getIndicesAround(Operation *store,
                                               AllocOp alloc) {
  Indices indices;
  for (Operation *op = store; op->getBlock() != alloc->getBlock();
       op = op->getParentOp()) {
    if (!isa<MapOp, ReduceOp, ScanOp>(op->getParentOp()))
      return std::nullopt;
    indices.insert_range(getIndices(*op->getParentRegion()));
  }
  return indices;
}

/// How many positions from 0 on a flattened index such as `h * 64 + d` runs
/// through, or 0 if that is not evident. Its digits leave `unused`.
static int64_t countPositions(Value index, Indices &unused) {
  if (unused.erase(index))
    return std::max<int64_t>(getConstantIndex(getExtentOf(index)).value_or(0),
                             0);
  Operation *sum = index.getDefiningOp();
  if (getOpcode(sum) != Opcode::Add)
    return 0;
  for (unsigned side : {0, 1}) {
    Operation *high = sum->getOperand(side).getDefiningOp();
    Value low = sum->getOperand(1 - side);
    if (getOpcode(high) != Opcode::Mul || !unused.contains(low))
      continue;
    int64_t stride = countPositions(low, unused);
    int64_t count = 0;
    return getConstantIndex(high->getOperand(1)) == stride &&
                   !llvm::MulOverflow(
                       countPositions(high->getOperand(0), unused), stride,
                       count)
               ? count
               : 0;
  }
  return 0;
}

/// Whether a store reaches each element of `alloc`.
static bool covers(const Place &place, Indices unused, AllocOp alloc) {
  for (auto [axis, index] : llvm::enumerate(place.indices)) {
    if (unused.erase(index)) {
      if (!isExtentOfAxis(getExtentOf(index), alloc, axis))
        return false;
    } else if (int64_t count = countPositions(index, unused);
               count == 0 ||
               getConstantIndex(alloc.getSizes()[axis]) != count) {
      return false;
    }
  }
  return unused.empty();
}

/// Whether `value` is what `model` would be at the indices that `at` gives.
static bool isSameAt(Value model, Value value, const IRMapping &at,
                     unsigned depth = 4) {
  if (at.lookupOrDefault(model) == value)
    return true;
  Operation *first = model.getDefiningOp();
  Operation *second = value.getDefiningOp();
  return depth != 0 && isPlainOp(first) && second &&
         first->getName() == second->getName() &&
         model.getType() == value.getType() &&
         first->getPropertiesAsAttribute() ==
             second->getPropertiesAsAttribute() &&
         llvm::equal(
             first->getOperands(), second->getOperands(),
             [&](Value x, Value y) { return isSameAt(x, y, at, depth - 1); });
}

/// Whether only later ops read `alloc`, and they stay within the ranges of a
/// store's indices, as those of a triangle do.
static bool coversReads(Operation *store, const Place &place, Indices unused,
                        AllocOp alloc) {
  if (!llvm::all_of(place.indices,
                    [&](Value index) { return unused.erase(index); }) ||
      !unused.empty())
    return false;
  Operation *filler = alloc->getBlock()->findAncestorOpInBlock(*store);
  return llvm::all_of(getAccessors(alloc), [&](Operation *access) {
    if (!isa<LoadOp>(access))
      return isa<StoreOp>(access);
    Place read = getPlace(access);
    if (filler->isAncestor(access) || read.base != alloc)
      return false;
    IRMapping at;
    at.map(place.indices, read.indices);
    return llvm::equal(
        place.indices, read.indices, [&](Value own, Value index) {
          Value extent = getExtentOf(index);
          return extent && isSameAt(getExtentOf(own), extent, at);
        });
  });
}

static bool hidesZeros(Operation *access, AllocOp alloc) {
  Place place = getPlace(access);
  if (!isa<StoreOp>(access) || !place.isExact || place.base != alloc)
    return false;
  std::optional<Indices> indices = getIndicesAround(access, alloc);
  return indices && (covers(place, *indices, alloc) ||
                     coversReads(access, place, *indices, alloc));
}

/// The first access in the text is enough. A later read within the same forms
/// would be a race, unless it follows the store in that element's own
/// iteration.
LogicalResult vyre::markOverwrittenAllocs(ModuleOp module) {
  DenseSet<Value> seen;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isView(op) || isa<DimOp>(op))
      return;
    for (Value operand : op->getOperands())
      if (auto alloc = getRootBuffer(operand).getDefiningOp<AllocOp>();
          alloc && seen.insert(alloc).second && hidesZeros(op, alloc))
        alloc->setAttr(overwrittenAttrName, UnitAttr::get(op->getContext()));
  });
  return success();
}
