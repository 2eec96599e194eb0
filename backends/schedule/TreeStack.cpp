#include "backends/schedule/TreeStack.h"

using namespace mlir;
using namespace vyre;

void TreeStack::push(Value count, ValueRange element) {
  Value carries = b.apply(Opcode::Ctz, b.add(count, 1));
  Values subtree = b.createFor(
      b.index(0), carries, {}, element, [&](Value level, ValueRange right) {
        return combine(b.loadTuple(slots, b.add(first, level)), right);
      });
  b.storeTuple(subtree, slots, b.add(first, carries));
}

Values TreeStack::fold(Value count) {
  auto getLowest = [&](Value bits) {
    return b.loadTuple(slots, b.add(first, b.apply(Opcode::Ctz, bits)));
  };
  auto dropLowest = [&](Value bits) { return b.bitAnd(bits, b.sub(bits, 1)); };
  Values carried = b.createWhile(
      concat(dropLowest(count), getLowest(count)),
      [&](ValueRange state) { return b.ne(state[0], 0); },
      [&](ValueRange state) {
        Values tree = combine(getLowest(state[0]), state.drop_front());
        return concat(dropLowest(state[0]), tree);
      });
  return ValueRange(carried).drop_front();
}
