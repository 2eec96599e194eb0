// One subgroup computes each tile of the result. It stages the operands' tiles
// in workgroup memory by checked loads, which pad ragged edges with zeros.

#include "backends/schedule/Decompose.h"

#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

void vyre::decomposeTensorMatmul(Operation *matmul, const Target &target) {
  constexpr int64_t tile = sched::MmaOp::tileSize;
  SchedBuilder b(matmul);
  Value left = matmul->getOperand(0);
  Value right = matmul->getOperand(1);
  Value result = matmul->getOperand(2);
  Value depth = getSize(b, left, 1);
  // Rows beyond the depth must read as zeros, whatever the buffer holds there.
  right = SliceOp::create(
      b, right.getType(), right, ValueRange{b.index(0), b.index(0)},
      ValueRange{depth, getSize(b, right, 1)}, ValueRange());

  int64_t lanes = target.device.subgroupSize;
  auto dispatch =
      DispatchOp::create(b,
                         ValueRange{b.ceilDiv(getSize(b, result, 0), tile),
                                    b.ceilDiv(getSize(b, result, 1), tile)},
                         ArrayRef(lanes));
  SmallVector<Type> idTypes(3, b.getIndexType());
  b.fillRegion(dispatch.getBody(), idTypes, [&](ValueRange ids) {
    Values tiles =
        llvm::map_to_vector(matmul->getOperandTypes(), [&](Type type) -> Value {
          return WorkgroupAllocOp::create(b, type,
                                          ArrayRef<int64_t>{tile, tile});
        });
    auto forEachElement = [&](Value top, Value first,
                              function_ref<void(Value, ValueRange)> visit) {
      b.createFor(ids[2], b.index(tile * tile), b.index(lanes),
                  [&](Value offset) {
                    visit(offset, {b.add(top, b.div(offset, tile)),
                                   b.add(first, b.rem(offset, tile))});
                  });
    };
    auto stage = [&](Value source, Value top, Value first, Value staged) {
      forEachElement(top, first, [&](Value offset, ValueRange indices) {
        b.storeTuple(loadElements(b, source, indices), staged, offset);
      });
    };

    Value row = b.mul(ids[0], tile);
    Value column = b.mul(ids[1], tile);
    b.createFor(b.index(0), depth, b.index(tile), [&](Value k) {
      stage(left, row, k, tiles[0]);
      stage(right, k, column, tiles[1]);
      BarrierOp::create(b);
      sched::MmaOp::create(b, tiles[0], tiles[1], tiles[2],
                           b.getType(getTypeOf(matmul)));
      BarrierOp::create(b);
    });
    forEachElement(row, column, [&](Value offset, ValueRange indices) {
      storeElements(b, b.load(tiles[2], offset), result, indices);
    });
    return Values();
  });
  matmul->erase();
}
