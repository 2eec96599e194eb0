#include "conform/reference/Trees.h"

#include "dialects/Ops.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::reference;

Status AdjacentTree::append(Element element, Combine combine) {
  subtrees.push_back(std::move(element));
  // Each carry in the count joins two subtrees of one size.
  for (uint64_t carries = count++; carries % 2 == 1; carries /= 2) {
    VYRE_TRY(combine(subtrees[subtrees.size() - 2], subtrees.back()));
    subtrees.pop_back();
  }
  return {};
}

Result<Element> AdjacentTree::getTotal(Combine combine) const {
  Element total = subtrees.back();
  for (Element left : llvm::drop_begin(llvm::reverse(subtrees))) {
    VYRE_TRY(combine(left, total));
    total = std::move(left);
  }
  return total;
}

Result<Element> HalvingTree::halve(size_t level, Combine combine) {
  std::vector<Element> &x = levels[level];
  for (size_t h = halvingBlockSize / 2; h != 0; h /= 2)
    for (size_t i = 0; i < h && i + h < x.size(); ++i)
      VYRE_TRY(combine(x[i], x[i + h]));
  Element result = std::move(x.front());
  x.clear();
  return result;
}

Status HalvingTree::append(size_t level, Element element, Combine combine) {
  if (level == levels.size())
    levels.emplace_back();
  if (levels[level].size() == halvingBlockSize) {
    VYRE_LET(block, halve(level, combine));
    VYRE_TRY(append(level + 1, std::move(block), combine));
  }
  levels[level].push_back(std::move(element));
  return {};
}

Result<Element> HalvingTree::getTotal(Combine combine) {
  for (size_t level = 0;; ++level) {
    VYRE_LET(block, halve(level, combine));
    if (level + 1 == levels.size())
      return block;
    VYRE_TRY(append(level + 1, std::move(block), combine));
  }
}
