// Two forms may run as one if no element that either writes passes between
// different iterations. There are two ways to see that of a buffer.
//
// By axes: each shared index picks the position on some axis, in every access.
//
// By a store: one form stores to a set of elements in every iteration. Since
// that form has no race, those sets are disjoint, whatever the indices compute.
// It is enough that every other access stays within the set of its iteration.
// This covers flattened indices such as `i * n + j`, and any view.

#include "dialects/fuse/Match.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// How deep the comparison of two indices looks.
static constexpr unsigned maxIndexDepth = 6;
/// How many stores to a buffer are tried as the one that covers the rest.
static constexpr unsigned maxCoveringStores = 4;

namespace {
struct Access {
  Operation *op;
  Operation *form;
  Place place;
};

class Ownership {
public:
  Ownership(Operation *early, Operation *late, const Pairing &pairing);

  bool isOwnedByAxes(ArrayRef<Access> accesses);
  bool isCoveredBy(const Access &store, ArrayRef<Access> accesses);

private:
  bool isInvariant(Value value) const {
    return isDefinedOutside(value, early) && isDefinedOutside(value, late);
  }
  bool isSame(Value model, Value value, unsigned depth = maxIndexDepth);

  Operation *early;
  Operation *late;
  size_t sharedCount;
  /// The number of each shared index, under each of its names.
  DenseMap<Value, size_t> shared;
  /// The inner indices of a covering store, and what stands for each so far.
  llvm::SmallDenseMap<Value, Value> bindings;
};
} // namespace

Ownership::Ownership(Operation *early, Operation *late, const Pairing &pairing)
    : early(early), late(late), sharedCount(pairing.size()) {
  for (auto [number, pair] : llvm::enumerate(pairing))
    for (auto [form, position] :
         {std::pair(early, pair.first), std::pair(late, pair.second)})
      for (Region &region : form->getRegions())
        if (!getIndices(region).empty())
          shared[getIndices(region)[position]] = number;
}

/// Whether `value` computes what `model` does, from the same shared indices and
/// from inner indices that `model`'s could equal.
bool Ownership::isSame(Value model, Value value, unsigned depth) {
  if (auto inner = bindings.find(model); inner != bindings.end()) {
    if (!inner->second && isBelow(value, getExtentOf(model)))
      inner->second = value;
    return inner->second == value;
  }
  if (shared.contains(model))
    return shared.contains(value) && shared.at(model) == shared.at(value);
  if (model == value && isInvariant(model))
    return true;
  Operation *first = model.getDefiningOp();
  Operation *second = value.getDefiningOp();
  if (depth == 0 || !first || !second || !isInert(first) ||
      first->getName() != second->getName() || first->getNumResults() != 1 ||
      model.getType() != value.getType() ||
      first->getNumOperands() != second->getNumOperands() ||
      first->getPropertiesAsAttribute() != second->getPropertiesAsAttribute())
    return false;
  return llvm::all_of(
      llvm::zip(first->getOperands(), second->getOperands()), [&](auto pair) {
        return isSame(std::get<0>(pair), std::get<1>(pair), depth - 1);
      });
}

/// Stricter than `mayRepeatElements`: the positions of a `reshape` may wrap.
static bool isInjective(Value buffer) {
  while (auto slice = buffer.getDefiningOp<SliceOp>()) {
    if (!slice.getSteps().empty())
      return false;
    buffer = slice.getSource();
  }
  return !isView(buffer.getDefiningOp());
}

bool Ownership::isOwnedByAxes(ArrayRef<Access> accesses) {
  bindings.clear();
  const Access &model = accesses.front();
  if (!isInjective(model.place.base) ||
      llvm::any_of(accesses, [&](const Access &access) {
        return access.place.base != model.place.base;
      }))
    return false;
  llvm::SmallDenseSet<size_t> owners;
  for (auto [axis, index] : llvm::enumerate(model.place.indices)) {
    auto owner = shared.find(stripOffset(index, model.form));
    if (owner != shared.end() &&
        llvm::all_of(accesses, [&](const Access &access) {
          return isSame(index, access.place.indices[axis]);
        }))
      owners.insert(owner->second);
  }
  return owners.size() == sharedCount;
}

bool Ownership::isCoveredBy(const Access &store, ArrayRef<Access> accesses) {
  if (!store.place.isExact)
    return false;
  Values inner;
  for (Operation *op = store.op; op != store.form; op = op->getParentOp()) {
    if (!isa<MapOp, ReduceOp, ScanOp>(op->getParentOp()))
      return false;
    for (Value index : getIndices(*op->getParentRegion()))
      if (!shared.contains(index))
        inner.push_back(index);
  }
  if (!llvm::all_of(
          inner, [&](Value index) { return isInvariant(getExtentOf(index)); }))
    return false;

  return llvm::all_of(accesses, [&](const Access &access) {
    bindings.clear();
    for (Value index : inner)
      bindings[index] = nullptr;
    if (!isSame(store.place.base, access.place.base))
      return false;
    for (auto [model, index] :
         llvm::zip_equal(store.place.indices, access.place.indices))
      if (!isSame(model, index))
        return false;
    // An inner loop that nothing binds may be empty, and then stores nothing.
    return llvm::all_of(inner, [&](Value index) { return bindings[index]; });
  });
}

/// The combiner of a form belongs to none of its iterations.
static bool isInCombiner(Operation *access, Operation *form) {
  return form->getNumRegions() > 1 &&
         form->getRegion(1).isAncestor(access->getParentRegion());
}

bool fuse::staysWithinIterations(const Statement &early, const Statement &late,
                                 const Pairing &pairing) {
  Ownership ownership(early.op, late.op, pairing);
  for (Value root : early.footprint.findConflicts(late.footprint)) {
    SmallVector<Access> accesses;
    for (const Statement *statement : {&early, &late})
      for (Operation *op :
           statement->footprint.roots.find(root)->second.accesses) {
        accesses.push_back({op, statement->op, getPlace(op)});
        if (!accesses.back().place.base || isInCombiner(op, statement->op))
          return false;
      }
    bool isOwned = ownership.isOwnedByAxes(accesses);
    unsigned tried = 0;
    for (const Access &access : accesses)
      if (!isOwned && isa<StoreOp>(access.op) && tried++ < maxCoveringStores)
        isOwned = ownership.isCoveredBy(access, accesses);
    if (!isOwned)
      return false;
  }
  return true;
}
