#include "dialects/fuse/Footprint.h"

#include "dialects/analysis/Accesses.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

bool fuse::isLoop(Operation *op) {
  return isParallelForm(op) || isa<DispatchOp, ForOp, WhileOp>(op);
}

bool fuse::isInert(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

Footprint::Footprint(Operation *op) {
  SymbolTableCollection symbols;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    ++opCount;
    if (isInert(nested))
      return;
    if (nested != op && isLoop(nested))
      loops.push_back(nested);
    mayHang |= isa<WhileOp>(nested);
    mayFail |= isa<CheckOp>(nested);
    allocates |= isa<AllocOp>(nested);
    for (const BufferUse &use : getBufferUses(nested, symbols)) {
      // A library op checks the sizes of its buffers.
      mayFail |= lookupOp(nested)->hasSignature;
      Value root = getRootBuffer(use.buffer);
      if (!isDefinedOutside(root, op))
        continue;
      RootUse &known = roots[root];
      known.accesses.push_back(nested);
      known.isRead |= use.reads();
      known.isWritten |= use.writes();
    }
  });
}

bool Footprint::writes() const {
  return llvm::any_of(roots,
                      [](const auto &root) { return root.second.isWritten; });
}

bool Footprint::writes(Value root) const {
  const auto *found = roots.find(root);
  return found != roots.end() && found->second.isWritten;
}

bool Footprint::sharesBufferWith(const Footprint &other) const {
  return llvm::any_of(roots, [&](const auto &root) {
    return other.roots.contains(root.first);
  });
}

Values Footprint::findConflicts(const Footprint &other) const {
  Values conflicts;
  for (const auto &[root, use] : roots)
    if (use.isWritten ? other.roots.contains(root) : other.writes(root))
      conflicts.push_back(root);
  return conflicts;
}

/// A failed run has no outputs, so a `check` may move before work that surely
/// ends. Nothing moves before a `check`, which may be what bounds its size.
bool fuse::mustPrecede(const Footprint &early, const Footprint &late) {
  return early.mayFail || (early.mayHang && late.mayFail) ||
         !early.findConflicts(late).empty();
}
