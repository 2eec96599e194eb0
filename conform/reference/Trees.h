// The two trees of accumulation. Each takes its elements one at a time, and
// needs room only for the logarithm of their number.

#ifndef VYRE_CONFORM_REFERENCE_TREES_H
#define VYRE_CONFORM_REFERENCE_TREES_H

#include <vyre/Error.h>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace vyre::reference {

/// The scalars that one index contributes.
using Element = llvm::SmallVector<uint64_t, 4>;

/// Replaces `left` by the combination of `left` and `right`.
using Combine = llvm::function_ref<Status(Element &left, const Element &right)>;

/// Combines neighbouring pairs, carries an odd last element up, and repeats.
class AdjacentTree {
public:
  bool isEmpty() const { return count == 0; }
  Status append(Element element, Combine combine);
  /// The tree of the elements so far, of which there is at least one.
  Result<Element> getTotal(Combine combine) const;

private:
  uint64_t count = 0;
  /// One full subtree for each set bit of `count`, the largest first.
  std::vector<Element> subtrees;
};

/// Halves each block of 256, and repeats on the blocks' results.
class HalvingTree {
public:
  bool isEmpty() const { return levels.empty(); }
  Status append(Element element, Combine combine) {
    return append(0, std::move(element), combine);
  }
  /// The tree of all the elements, of which there is at least one. Nothing may
  /// be appended after it.
  Result<Element> getTotal(Combine combine);

private:
  Status append(size_t level, Element element, Combine combine);
  Result<Element> halve(size_t level, Combine combine);

  /// The last, open block of each round.
  std::vector<std::vector<Element>> levels;
};

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_TREES_H
