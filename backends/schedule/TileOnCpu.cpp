// Goto and van de Geijn's matrix product, with a task for each tile of the
// result. The right operands of 256 steps are packed to stay in L2, a few rows
// of the left ones in L1, and a small tile of sums stays in registers. The loop
// is only ever cut, so every sum keeps its order.

#include "backends/schedule/Combiners.h"
#include "backends/schedule/Product.h"
#include "backends/schedule/Ranges.h"
#include "backends/schedule/Schedule.h"

using namespace mlir;
using namespace vyre;

namespace {
class CpuTiling {
public:
  CpuTiling(const Product &product, const Target &target);

  bool isWorthwhile() const { return rows != 0 && maxWidth != 0; }
  void launch();

  /// The tile in registers.
  int64_t rows, columns;

private:
  static constexpr int64_t depth = 256, maxHeight = 480;

  void emitTile();
  Values getOperands(const Product::Side &side, Value index, Value step,
                     Value isThere);
  void packRight();
  void packRightTransposed();
  void packLeft(Value panel);
  Value getLeftOffset(Value row, Value step) {
    return product.left.runsAlongLoop ? b.add(b.mul(row, depth + 16), step)
                                      : b.add(b.mul(step, panelRows), row);
  }
  Value getRightOffset(Value column, Value step) {
    return b.add(b.mul(b.div(column, columns), depth * columns),
                 b.add(b.mul(step, columns), b.rem(column, columns)));
  }
  void multiply(Value panel, Value row, Value column);
  void forEachSum(function_ref<void(ValueRange, Value)> visit);
  Value roundUp(Value x, int64_t unit) {
    return b.mul(b.ceilDiv(x, unit), unit);
  }

  const Product &product;
  const Target &target;
  SchedBuilder b;
  int64_t vectorLanes, maxWidth, panelRows;

  /// The task's tile, and the steps that are packed.
  Values batch, common;
  Value top, height, start, width, firstStep, steps;
  Values sums, packedLeft, packedRight;
};
} // namespace

static TypeRange getTypes(ValueRange values) { return values.getTypes(); }

CpuTiling::CpuTiling(const Product &product, const Target &target)
    : product(product), target(target), b(product.map) {
  ResultRange results = product.loop.getResults();
  int64_t widest = 4;
  for (Value result : results)
    widest = std::max<int64_t>(widest, getByteSize(getDataType(result)));
  vectorLanes = target.lanes * 4 / widest;
  // Three quarters of the registers hold sums.
  int64_t vectors = target.vectorRegisters / 8;
  if (results.size() > 1)
    vectors /= 2;
  columns = vectors * vectorLanes;
  rows = std::min<int64_t>(
      target.vectorRegisters * 3 / 4 / vectors / std::ssize(results), 6);
  rows -= rows == 5;
  int64_t bytes =
      std::max({getTupleBytes(results.getTypes()),
                getTupleBytes(getTypes(product.right.operands)),
                getTupleBytes(getTypes(product.left.operands)), int64_t{4}});
  maxWidth = bytes <= 32 ? 1024 / bytes / columns * columns : 0;
  panelRows = product.left.runsAlongLoop ? rows : 48;
}

Values CpuTiling::getOperands(const Product::Side &side, Value index,
                              Value step, Value isThere) {
  return b.createIfOr(
      isThere,
      [&] {
        return product.emitOperands(
            b, side, batch, b.add(&side == &product.left ? top : start, index),
            b.add(firstStep, step));
      },
      b.getZeros(getTypes(side.operands)));
}

/// Lanes beyond the tile's edge keep what they held, which nothing stores.
void CpuTiling::packRight() {
  b.createFor(b.index(0), steps, {}, [&](Value step) {
    b.createFor(b.index(0), width, b.index(columns), [&](Value first) {
      Value offset = getRightOffset(first, step);
      auto pack = [&](Value count) {
        b.createLanes(count, [&](Value lane) {
          b.storeTuple(getOperands(product.right, b.add(first, lane), step,
                                   b.boolean(true)),
                       packedRight, b.add(offset, lane));
        });
        return Values();
      };
      Value left = b.sub(width, first);
      b.createIf(
          b.lt(left, columns),
          [&] {
            b.createLanes(b.index(columns), [&](Value lane) {
              b.storeTuple(b.getZeros(getTypes(product.right.operands)),
                           packedRight, b.add(offset, lane));
            });
            return pack(left);
          },
          [&] { return pack(b.index(columns)); });
    });
  });
}

/// Reads squares along the loop, and turns them over in registers.
void CpuTiling::packRightTransposed() {
  int64_t size = vectorLanes;
  Values square = b.createLocal(getTypes(product.right.operands), size * size);
  Value unit = b.index(size);
  b.createFor(b.index(0), roundUp(width, columns), unit, [&](Value first) {
    b.createFor(b.index(0), steps, unit, [&](Value step) {
      b.createFor(b.index(0), unit, {}, [&](Value line) {
        Value column = b.add(first, line);
        Value count = b.select(b.lt(column, width),
                               b.min(b.sub(steps, step), size), b.index(0));
        b.createLanes(unit, [&](Value lane) {
          Value isThere =
              b.lt(b.cast(lane, DataType::I32), b.cast(count, DataType::I32));
          b.storeTuple(
              getOperands(product.right, column, b.add(step, lane), isThere),
              square, b.add(b.mul(line, size), lane));
        });
      });
      Value offset = getRightOffset(first, step);
      b.createLanes(unit, [&](Value lane) {
         SmallVector<Values> lines;
         for (int64_t line = 0; line < size; ++line)
           lines.push_back(b.loadTuple(square, b.add(lane, line * size)));
         // Each round swaps one bit of the line with that bit of the lane.
         for (int64_t bit = 1; bit < size; bit *= 2)
           for (int64_t low = 0; low < size; ++low) {
             if (low & bit)
               continue;
             auto pick = [&](int64_t side) {
               return b.permute(
                   lines[low], lines[low + bit], size, [&](int64_t to) {
                     return (to & bit ? size : 0) + (to & ~bit) + side;
                   });
             };
             Values first = pick(0);
             lines[low + bit] = pick(bit);
             lines[low] = first;
           }
         for (int64_t line = 0; line < size; ++line)
           b.storeTuple(lines[line], packedRight,
                        b.add(b.add(offset, line * columns), lane));
       }).setWidth(size);
    });
  });
}

/// Rows beyond the tile's edge repeat the last one.
void CpuTiling::packLeft(Value panel) {
  auto pack = [&](Value row, Value source, Value step) {
    b.storeTuple(getOperands(product.left, source, step, b.boolean(true)),
                 packedLeft, getLeftOffset(row, step));
  };
  if (product.left.runsAlongLoop)
    return b.createFor(b.index(0), b.index(rows), {}, [&](Value row) {
      Value source = b.min(b.add(panel, row), b.sub(height, 1));
      b.createLanes(steps, [&](Value step) { pack(row, source, step); });
    });
  Value count = b.min(b.sub(height, panel), panelRows);
  b.createFor(b.index(0), steps, {}, [&](Value step) {
    b.createLanes(count,
                  [&](Value row) { pack(row, b.add(panel, row), step); });
    b.createFor(count, roundUp(count, rows), {},
                [&](Value row) { pack(row, b.sub(height, 1), step); });
  });
}

void CpuTiling::multiply(Value panel, Value row, Value column) {
  size_t count = sums.size();
  Value corner = b.add(b.mul(b.add(panel, row), maxWidth), column);
  Value right = b.mul(column, depth);
  b.createLanes(b.index(columns), [&](Value lane) {
     auto getPlace = [&](int64_t line) {
       return b.add(b.add(corner, line * maxWidth), lane);
     };
     Values tile;
     for (int64_t line = 0; line < rows; ++line)
       llvm::append_range(tile, b.loadTuple(sums, getPlace(line)));
     tile = b.createFor(
         b.index(0), steps, {}, tile, [&](Value step, ValueRange now) {
           Values operands = b.loadTuple(
               packedRight, b.add(b.add(right, b.mul(step, columns)), lane));
           Value left = getLeftOffset(row, step);
           Values next;
           for (int64_t line = 0; line < rows; ++line) {
             Value offset =
                 b.add(left, getLeftOffset(b.index(line), b.index(0)));
             llvm::append_range(
                 next,
                 product.emitStep(b, common, b.loadTuple(packedLeft, offset),
                                  operands, now.slice(line * count, count)));
           }
           return next;
         });
     for (int64_t line = 0; line < rows; ++line)
       b.storeTuple(ValueRange(tile).slice(line * count, count), sums,
                    getPlace(line));
   }).setWidth(columns);
}

void CpuTiling::forEachSum(function_ref<void(ValueRange, Value)> visit) {
  b.createFor(b.index(0), height, {}, [&](Value row) {
    b.createLanes(width, [&](Value column) {
      visit(product.getIndices(batch, b.add(top, row), b.add(start, column)),
            b.add(b.mul(row, maxWidth), column));
    });
  });
}

void CpuTiling::emitTile() {
  Value zero = b.index(0);
  // The limit on private memory leaves the sums no room.
  sums = b.createLocal(product.loop.getResultTypes(), maxHeight * maxWidth,
                       /*shared=*/true);
  packedLeft =
      b.createLocal(getTypes(product.left.operands), panelRows * (depth + 16));
  packedRight =
      b.createLocal(getTypes(product.right.operands), depth * maxWidth);
  common =
      product.emit(b, product.common,
                   product.bind(product.getIndices(batch, zero, zero), zero));
  forEachSum([&](ValueRange indices, Value place) {
    b.storeTuple(
        product.emit(b, product.loop.getInits(), product.bind(indices)), sums,
        place);
  });

  auto [lower, trips] = product.emitRange(b, batch);
  b.createFor(zero, trips, b.index(depth), [&](Value done) {
    firstStep = b.add(lower, done);
    steps = b.min(b.sub(trips, done), depth);
    product.right.runsAlongLoop ? packRightTransposed() : packRight();
    b.createFor(zero, height, b.index(panelRows), [&](Value panel) {
      packLeft(panel);
      b.createFor(zero, b.min(b.sub(height, panel), panelRows), b.index(rows),
                  [&](Value row) {
                    b.createFor(
                        zero, width, b.index(columns),
                        [&](Value column) { multiply(panel, row, column); });
                  });
    });
  });
  forEachSum([&](ValueRange indices, Value place) {
    product.emitEpilogue(b, indices, b.loadTuple(sums, place));
  });
}

/// Tiles are of equal size, and as large as leaves every thread equal work.
void CpuTiling::launch() {
  b.setInsertionPoint(product.map);
  Value m = product.map.getExtents()[product.left.axis];
  Value n = product.map.getExtents()[product.right.axis];
  Value batches = b.getVolume(product.getBatchExtents());
  Value tileWidth = roundUp(b.ceilDiv(n, b.ceilDiv(n, maxWidth)), columns);
  Value across = b.ceilDiv(n, tileWidth);
  Value others = b.max(b.getVolume({batches, across}), 1);
  Value threads = b.index(target.threads);
  Value tasks = b.getVolume({others, b.ceilDiv(m, maxHeight)});
  Value down = b.ceilDiv(b.mul(b.ceilDiv(tasks, threads), threads), others);
  Value tileHeight = b.max(roundUp(b.ceilDiv(m, down), rows), 24);

  Values grid{batches, across, b.ceilDiv(m, tileHeight)};
  Value work =
      b.mul(HostRanges(product.map).estimateWork(product.map.getBody()),
            b.mul(b.min(tileHeight, m), tileWidth));
  b.createLaunch(b.getVolume(grid), getGrain(b, b.div(work, 8)), 1,
                 [&](Value group, Value) {
                   Values place = b.delinearize(group, grid);
                   batch = product.getBatchIndices(b, place[0]);
                   start = b.mul(place[1], tileWidth);
                   top = b.mul(place[2], tileHeight);
                   width = b.min(b.sub(n, start), tileWidth);
                   height = b.min(b.sub(m, top), tileHeight);
                   emitTile();
                 });
}

void vyre::tileOnCpu(const Product &product, const Target &target) {
  CpuTiling tiling(product, target);
  if (!tiling.isWorthwhile())
    return;
  OperandRange extents = product.map.getExtents();
  Value m = extents[product.left.axis], n = extents[product.right.axis];
  // With few columns, most lanes would be idle. They take the rows instead.
  Product turned = product;
  std::swap(turned.left, turned.right);
  if (CpuTiling other(turned, target);
      other.isWorthwhile() &&
      getConstantIndex(n).value_or(0) <= tiling.columns / 4) {
    SchedBuilder b(product.map);
    addVariant(product.map,
               b.bitAnd(b.bitAnd(b.gt(n, 0), b.lt(n, tiling.columns / 4 + 1)),
                        b.gt(m, b.mul(n, 2))),
               [&] { other.launch(); });
  }
  // A row or two would not repay the packing, unless that also transposes.
  SchedBuilder b(product.map);
  addVariant(product.map,
             b.bitAnd(b.gt(m, product.right.runsAlongLoop ? 0 : 2), b.gt(n, 0)),
             [&] { tiling.launch(); });
}
