// The form of `tensor_matmul` for any device that multiplies 16 x 16 tiles. A
// workgroup computes a square of such tiles. It stages the operands in
// workgroup memory by checked loads, which pad ragged edges with zeros.

#include "backends/schedule/Decompose.h"

#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t tile = sched::MmaOp::tileSize;
static constexpr int64_t tileElements = tile * tile;
/// The three squares take 32 KiB.
static constexpr int64_t side = 64, tilesAcross = side / tile;
static constexpr int64_t groupSize = 256;

Value vyre::takeRows(SchedBuilder &b, Value matrix, Value count) {
  return SliceOp::create(
      b, matrix.getType(), matrix, ValueRange{b.index(0), b.index(0)},
      ValueRange{count, getSize(b, matrix, 1)}, ValueRange());
}

namespace {
/// An element of a square, and where workgroup memory keeps it.
struct Element {
  Values indices;
  Value place;
};
} // namespace

/// The elements that an invocation moves of the square at (`top`, `first`).
/// Each tile is contiguous, and they follow one another along the rows, or
/// else down the columns.
static SmallVector<Element, 0> listElements(SchedBuilder &b, Value id,
                                            Value top, Value first,
                                            bool isAlongRows) {
  int64_t down = (isAlongRows ? tilesAcross : 1) * tileElements;
  int64_t across = (isAlongRows ? 1 : tilesAcross) * tileElements;
  Value row = b.quotient(id, side), column = b.remainder(id, side);
  Value own = b.add(b.mul(b.quotient(column, tile), across),
                    b.add(b.mul(row, tile), b.remainder(column, tile)));
  SmallVector<Element, 0> elements;
  for (int64_t done = 0; done < side; done += groupSize / side)
    elements.push_back({{b.add(b.add(top, row), done), b.add(first, column)},
                        b.add(own, done / tile * down + done % tile * tile)});
  return elements;
}

/// All the loads are issued before any is waited for.
static void stage(SchedBuilder &b, Value source, Value square,
                  ArrayRef<Element> elements) {
  Values held = llvm::map_to_vector(elements, [&](const Element &element) {
    return loadElements(b, source, element.indices)[0];
  });
  for (auto [value, element] : llvm::zip_equal(held, elements))
    b.store(value, square, element.place);
}

void vyre::decomposeTensorMatmul(Operation *matmul, const Target &target) {
  if (target.hasAsyncCopies())
    return tileOnTensorCores(matmul, target);

  SchedBuilder b(matmul);
  Value left = matmul->getOperand(0);
  Value depth = getSize(b, left, 1);
  Value right = takeRows(b, matmul->getOperand(1), depth);
  Value result = matmul->getOperand(2);

  int64_t lanes = target.device.subgroupSize;
  auto dispatch =
      DispatchOp::create(b,
                         ValueRange{b.ceilDiv(getSize(b, result, 0), side),
                                    b.ceilDiv(getSize(b, result, 1), side)},
                         ArrayRef(groupSize));
  SmallVector<Type> idTypes(3, b.getIndexType());
  b.fillRegion(dispatch.getBody(), idTypes, [&](ValueRange ids) {
    Values squares =
        llvm::map_to_vector(matmul->getOperandTypes(), [&](Type type) -> Value {
          return WorkgroupAllocOp::create(b, type,
                                          ArrayRef<int64_t>{side, side});
        });
    Value row = b.mul(ids[0], side), column = b.mul(ids[1], side), id = ids[2];
    b.createFor(b.index(0), depth, b.index(side), [&](Value k) {
      stage(b, left, squares[0], listElements(b, id, row, k, true));
      stage(b, right, squares[1], listElements(b, id, k, column, false));
      BarrierOp::create(b);
      for (int64_t done = 0; done < tilesAcross * tilesAcross;
           done += groupSize / lanes) {
        Value own = b.add(b.quotient(id, lanes), done);
        b.createIf(b.lt(own, tilesAcross * tilesAcross), [&] {
          sched::MmaOp::create(
              b, squares[0], b.mul(b.quotient(own, tilesAcross), tile * side),
              squares[1], b.mul(b.remainder(own, tilesAcross), tile * side),
              squares[2], b.mul(own, tileElements),
              b.getType(getTypeOf(matmul)), tilesAcross);
        });
      }
      BarrierOp::create(b);
    });
    for (const Element &element : listElements(b, id, row, column, true))
      storeElements(b, b.load(squares[2], element.place), result,
                    element.indices);
    return Values();
  });
  matmul->erase();
}
