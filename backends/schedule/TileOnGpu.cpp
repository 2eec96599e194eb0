// A workgroup computes a tile of the result, and each invocation a small one in
// registers. Operands pass through two buffers of shared memory: while one is
// multiplied, the next steps are on their way from device memory to registers.

#include "backends/schedule/Accumulation.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t groupSize = Team::workgroupSize;

namespace {
/// How one side of a tile is shared out.
struct Split {
  int64_t invocations, each;

  int64_t getSize() const { return invocations * each; }
  /// An invocation has runs of up to four, which one wide load fetches.
  int64_t getRun() const { return std::min<int64_t>(each, 4); }
  int64_t getAhead(int64_t item) const {
    return item / getRun() * invocations * getRun() + item % getRun();
  }
  /// Rows are padded so that stores along the loop fall in different banks.
  int64_t getPitch() const { return getSize() + getRun(); }
};

struct Shape {
  Split rows, columns;
  int64_t depth;
};

class GpuTiling {
public:
  GpuTiling(const Product &product, const Target &target, Shape shape)
      : product(product), target(target), b(product.map), shape(shape),
        sides{{{product.left, shape.rows}, {product.right, shape.columns}}} {}

  bool fits() const;
  Value countTiles();
  void launch();

private:
  struct Side {
    const Product::Side &source;
    Split split;
    /// The tile's first index, how many of its indices exist, and the first
    /// that this invocation multiplies.
    Value first = nullptr, room = nullptr, own = nullptr;
    Values shared = {};
  };

  Value getExtent(const Side &side) {
    return product.map.getExtents()[side.source.axis];
  }
  Values getGrid();
  /// Visits the (index, step) pairs of the tile that this invocation fetches.
  void forEachFetched(const Side &side, function_ref<void(Value, Value)> visit);
  Values fetch(Value done);
  void share(ValueRange fetched, Value buffer);
  Values multiply(ValueRange sums, Value buffer, Value step);
  Values getInits();
  void finish(ValueRange sums);
  void emitTile(Value group);

  const Product &product;
  const Target &target;
  SchedBuilder b;
  Shape shape;
  std::array<Side, 2> sides;
  Value id, lower, trips;
  Values batch, common;
};
} // namespace

bool GpuTiling::fits() const {
  int64_t bytes = getTupleBytes(product.loop.getResultTypes()) *
                  shape.rows.invocations * shape.columns.getSize();
  for (const Side &side : sides) {
    if (side.split.getSize() * shape.depth < groupSize)
      return false;
    bytes += getTupleBytes(ValueRange(side.source.operands).getTypes()) * 2 *
             shape.depth * side.split.getPitch();
  }
  return Team::fits(target, bytes);
}

Values GpuTiling::getGrid() {
  Values grid{b.getVolume(product.getBatchExtents())};
  for (const Side &side : sides)
    grid.push_back(b.ceilDiv(b.max(getExtent(side), 0), side.split.getSize()));
  return grid;
}

Value GpuTiling::countTiles() {
  b.setInsertionPoint(product.map);
  return b.getVolume(getGrid());
}

void GpuTiling::forEachFetched(const Side &side,
                               function_ref<void(Value, Value)> visit) {
  int64_t size = side.split.getSize();
  int64_t line = side.source.runsAlongLoop ? shape.depth : size;
  for (int64_t done = 0; done < size * shape.depth; done += groupSize) {
    Value along = b.rem(id, line), across = b.add(b.div(id, line), done / line);
    side.source.runsAlongLoop ? visit(across, along) : visit(along, across);
  }
}

Values GpuTiling::fetch(Value done) {
  Value left = b.cast(b.min(b.sub(trips, done), shape.depth), DataType::I32);
  Values fetched;
  for (const Side &side : sides)
    forEachFetched(side, [&](Value index, Value step) {
      Value isThere = b.bitAnd(b.lt(b.cast(index, DataType::I32), side.room),
                               b.lt(b.cast(step, DataType::I32), left));
      auto emit = [&] {
        return product.emitOperands(b, side.source, batch,
                                    b.add(side.first, index),
                                    b.add(b.add(lower, done), step));
      };
      llvm::append_range(
          fetched,
          b.createIfOr(
              isThere, emit,
              b.getZeros(ValueRange(side.source.operands).getTypes())));
    });
  return fetched;
}

void GpuTiling::share(ValueRange fetched, Value buffer) {
  for (const Side &side : sides)
    forEachFetched(side, [&](Value index, Value step) {
      Value line = b.add(b.mul(buffer, shape.depth), step);
      b.storeTuple(fetched.take_front(side.shared.size()), side.shared,
                   b.add(b.mul(line, side.split.getPitch()), index));
      fetched = fetched.drop_front(side.shared.size());
    });
  sched::BarrierOp::create(b, /*local=*/true);
}

Values GpuTiling::multiply(ValueRange sums, Value buffer, Value step) {
  std::array<SmallVector<Values>, 2> operands;
  for (auto [side, loaded] : llvm::zip_equal(sides, operands)) {
    int64_t pitch = side.split.getPitch();
    Value first = b.add(b.add(b.mul(buffer, shape.depth * pitch), side.own),
                        b.mul(step, pitch));
    for (int64_t item = 0; item < side.split.each; ++item)
      loaded.push_back(
          b.loadTuple(side.shared, b.add(first, side.split.getAhead(item))));
  }
  size_t count = product.loop.getNumResults();
  Values next;
  for (const Values &left : operands[0])
    for (const Values &right : operands[1])
      llvm::append_range(next,
                         product.emitStep(b, common, left, right,
                                          sums.slice(next.size(), count)));
  return next;
}

/// An invocation beyond the edge repeats the last index, which it never stores.
Values GpuTiling::getInits() {
  std::array<Values, 2> indices;
  for (auto [side, own] : llvm::zip_equal(sides, indices))
    for (int64_t item = 0; item < side.split.each; ++item)
      own.push_back(
          b.min(b.add(b.add(side.first, side.own), side.split.getAhead(item)),
                b.sub(getExtent(side), 1)));
  Values inits;
  for (Value row : indices[0])
    for (Value column : indices[1])
      llvm::append_range(
          inits,
          product.emit(b, product.loop.getInits(),
                       product.bind(product.getIndices(batch, row, column))));
  return inits;
}

/// The sums pass through shared memory, a row of each invocation's at a time,
/// so that the epilogue's accesses coalesce and its code is copied less.
void GpuTiling::finish(ValueRange sums) {
  auto &[rows, columns] = sides;
  int64_t width = columns.split.getSize();
  int64_t size = rows.split.invocations * width;
  Values slab = b.createLocal(product.loop.getResultTypes(), size, true);
  Value first =
      b.add(b.mul(b.div(rows.own, rows.split.getRun()), width), columns.own);
  Value column = b.rem(id, width);
  for (int64_t line = 0; line < rows.split.each; ++line) {
    if (line != 0)
      sched::BarrierOp::create(b, /*local=*/true);
    for (int64_t item = 0; item < columns.split.each; ++item) {
      b.storeTuple(sums.take_front(slab.size()), slab,
                   b.add(first, columns.split.getAhead(item)));
      sums = sums.drop_front(slab.size());
    }
    sched::BarrierOp::create(b, /*local=*/true);
    b.createFor(b.index(0), b.index(size / groupSize), {}, [&](Value round) {
      Value owner = b.add(b.div(id, width), b.mul(round, groupSize / width));
      Value row =
          b.add(b.mul(owner, rows.split.getRun()), rows.split.getAhead(line));
      b.createIf(b.bitAnd(b.lt(b.cast(row, DataType::I32), rows.room),
                          b.lt(b.cast(column, DataType::I32), columns.room)),
                 [&] {
                   product.emitEpilogue(
                       b,
                       product.getIndices(batch, b.add(rows.first, row),
                                          b.add(columns.first, column)),
                       b.loadTuple(slab, b.add(id, b.mul(round, groupSize))));
                 });
    });
  }
}

void GpuTiling::emitTile(Value group) {
  Value zero = b.index(0);
  Values place = b.delinearize(group, getGrid());
  batch = product.getBatchIndices(b, place[0]);
  common =
      product.emit(b, product.common,
                   product.bind(product.getIndices(batch, zero, zero), zero));
  std::tie(lower, trips) = product.emitRange(b, batch);

  // A warp is 4 by 8 invocations, so that its loads of either side are few.
  int64_t warpsAcross = shape.columns.invocations / 8;
  Value warp = b.div(id, 32), lane = b.rem(id, 32);
  Values seats{b.add(b.mul(b.div(warp, warpsAcross), 4), b.div(lane, 8)),
               b.add(b.mul(b.rem(warp, warpsAcross), 8), b.rem(lane, 8))};
  for (auto [side, tile, seat] :
       llvm::zip_equal(sides, ValueRange(place).drop_front(), seats)) {
    int64_t size = side.split.getSize();
    side.first = b.mul(tile, size);
    side.room =
        b.cast(b.min(b.sub(getExtent(side), side.first), size), DataType::I32);
    side.own = b.mul(seat, side.split.getRun());
    side.shared = b.createLocal(ValueRange(side.source.operands).getTypes(),
                                2 * shape.depth * side.split.getPitch(), true);
  }

  Values sums = getInits();
  size_t count = sums.size();
  auto multiplyInTurn = [&](ValueRange now, Value buffer, Value steps) {
    return b.createFor(zero, steps, {}, now,
                       [&](Value step, ValueRange partial) {
                         return multiply(partial, buffer, step);
                       });
  };
  bool unrolls =
      target.hasNativeFloats() && count * shape.depth * product.stepOps <= 2048;
  Value rounds = b.div(trips, shape.depth);
  Values state = b.createFor(
      zero, rounds, {}, concat(sums, fetch(zero)),
      [&](Value round, ValueRange now) {
        Value buffer = b.bitAnd(round, 1);
        share(now.drop_front(count), buffer);
        Values fetched = fetch(b.mul(b.add(round, 1), shape.depth));
        Values next(now.take_front(count));
        if (!unrolls)
          next = multiplyInTurn(next, buffer, b.index(shape.depth));
        for (int64_t step = 0; unrolls && step < shape.depth; ++step)
          next = multiply(next, buffer, b.index(step));
        return concat(next, fetched);
      });
  Value buffer = b.bitAnd(rounds, 1);
  share(ValueRange(state).drop_front(count), buffer);
  finish(multiplyInTurn(ValueRange(state).take_front(count), buffer,
                        b.rem(trips, shape.depth)));
}

void GpuTiling::launch() {
  b.createLaunch(countTiles(), b.index(1), groupSize,
                 [&](Value group, Value own) {
                   id = own;
                   emitTile(group);
                 })
      .setResident(2);
}

void vyre::tileOnGpu(const Product &product, const Target &target) {
  int64_t bytes = getTupleBytes(product.loop.getResultTypes());
  if (bytes > 16)
    return;
  auto addShape = [&](Shape shape,
                      function_ref<Value(SchedBuilder &, Value)> suits) {
    while (shape.depth > 4 && !GpuTiling(product, target, shape).fits())
      shape.depth /= 2;
    GpuTiling tiling(product, target, shape);
    if (!tiling.fits())
      return;
    Value tiles = tiling.countTiles();
    SchedBuilder b(product.map);
    addVariant(product.map, suits(b, tiles), [&] { tiling.launch(); });
  };
  OperandRange extents = product.map.getExtents();
  Value m = extents[product.left.axis], n = extents[product.right.axis];

  // A large tile needs enough of them to fill the device, and most of each to
  // lie within the result.
  auto fills = [&](int64_t size) {
    return [=](SchedBuilder &b, Value tiles) {
      return b.bitAnd(b.gt(tiles, 95), b.gt(b.min(m, n), size / 2));
    };
  };
  if (target.hasNativeFloats() && bytes <= 8 && product.stepOps <= 4)
    addShape({{16, bytes <= 4 ? 8 : 4}, {16, 8}, tune("DEPTH", 8)}, fills(128));
  addShape({{16, 4}, {16, 4}, 16}, fills(64));
  addShape({{16, 1}, {16, 1}, 128},
           [](SchedBuilder &b, Value) { return b.boolean(true); });
}
