// A workgroup computes a tile of the result, and each invocation a small one in
// registers. Operands pass through two buffers of shared memory: while one is
// multiplied, the next steps are on their way to the other.

#include "backends/floats/Subnormals.h"
#include "backends/schedule/Product.h"
#include "backends/schedule/Schedule.h"
#include "backends/schedule/Team.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t groupSize = Team::workgroupSize;

/// An `f32` of at least 2^-40 is a multiple of 2^-63. So products of two, and
/// their sums from at least 2^-103, are multiples of the least normal number.
static constexpr int leastOperand = -40, leastSum = -103;

/// Whether only subnormals keep a device from summing these products natively.
static bool canGoUnguarded(const Product &product, const Target &target) {
  if (target.floats.f32.subnormals || !target.floats.f32.fma)
    return false;
  Values operands = concat(product.left.operands, product.right.operands);
  auto areOperands = [&](ValueRange factors) {
    return llvm::all_of(
        factors, [&](Value x) { return llvm::is_contained(operands, x); });
  };
  auto isF32 = [](Value x) { return x.getType().isF32(); };
  for (auto [sum, next] : llvm::zip_equal(product.loop.getCarried(),
                                          getYielded(product.loop.getBody()))) {
    Operation *step = next.getDefiningOp();
    if (getOpcode(step) == Opcode::Add &&
        llvm::is_contained(step->getOperands(), sum)) {
      step = step->getOperand(step->getOperand(0) == sum).getDefiningOp();
      if (getOpcode(step) != Opcode::Mul)
        return false;
    } else if (getOpcode(step) != Opcode::Fma || step->getOperand(2) != sum) {
      return false;
    }
    if (!areOperands(step->getOperands().take_front(2)))
      return false;
  }
  return llvm::all_of(operands, isF32);
}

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
  /// Moves the steps of a round to their buffer, while `meanwhile` runs.
  /// `isFull` says that all of them exist.
  void fetch(Value round, Value buffer, bool isFull,
             function_ref<void()> meanwhile);
  bool canCopy(const Side &side) const;
  Values multiply(ValueRange sums, Value buffer, Value step);
  Values getInits();
  Values accumulate(bool unrolls);
  Values accumulateUnguarded();
  /// Raises `doubt`, if there is one, for a value that is nearer to zero than
  /// 2^exponent and is not zero.
  void noteTiny(ValueRange values, int exponent);
  void finish(ValueRange sums);
  void emitTile(Value group);

  const Product &product;
  const Target &target;
  SchedBuilder b;
  Shape shape;
  std::array<Side, 2> sides;
  Value id, lower, trips, doubt;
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
    Value along = b.remainder(id, line),
          across = b.add(b.quotient(id, line), done / line);
    side.source.runsAlongLoop ? visit(across, along) : visit(along, across);
  }
}

bool GpuTiling::canCopy(const Side &side) const {
  return target.hasAsyncCopies() &&
         llvm::all_of(side.source.operands, [](Value operand) {
           return operand.getDefiningOp<sched::LoadOp>() &&
                  getByteSize(getDataType(operand)) >= 4;
         });
}

/// Beyond the edge the last index is repeated, and its sums are never stored.
void GpuTiling::fetch(Value round, Value buffer, bool isFull,
                      function_ref<void()> meanwhile) {
  Value done = b.mul(round, shape.depth);
  SmallVector<std::tuple<Values, Values, Value>, 8> held;
  for (const Side &side : sides)
    forEachFetched(side, [&](Value index, Value step) {
      int64_t pitch = side.split.getPitch();
      Value place = b.add(b.mul(buffer, shape.depth * pitch),
                          b.add(b.mul(step, pitch), index));
      auto emit = [&] {
        Values operands = product.emitOperands(
            b, side.source, batch,
            b.min(b.add(side.first, index), b.sub(getExtent(side), 1)),
            b.add(b.add(lower, done), step));
        if (!canCopy(side))
          return operands;
        for (auto [operand, shared] : llvm::zip_equal(operands, side.shared)) {
          auto load = operand.getDefiningOp<sched::LoadOp>();
          sched::CopyOp::create(b, load.getBuffer(), load.getOffset(), shared,
                                place, 1, getByteSize(getDataType(operand)));
        }
        return Values();
      };
      Values zeros =
          canCopy(side)
              ? Values()
              : b.getZeros(ValueRange(side.source.operands).getTypes());
      Values operands =
          isFull ? emit()
                 : b.createIfOr(b.lt(step, b.sub(trips, done)), emit, zeros);
      if (!operands.empty())
        held.emplace_back(operands, side.shared, place);
    });
  meanwhile();
  for (const auto &[operands, shared, place] : held) {
    b.storeTuple(operands, shared, place);
    noteTiny(operands, leastOperand);
  }
  if (canCopy(sides[0]) || canCopy(sides[1]))
    sched::AwaitOp::create(b, 0);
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
  if (doubt)
    for (Value sum : next) {
      Operation *step = sum.getDefiningOp();
      floats::markFlushProof(step);
      for (Value operand : step->getOperands())
        if (getOpcode(operand.getDefiningOp()) == Opcode::Mul)
          floats::markFlushProof(operand.getDefiningOp());
    }
  return next;
}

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
  Value first = b.add(b.mul(b.quotient(rows.own, rows.split.getRun()), width),
                      columns.own);
  Value column = b.remainder(id, width);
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
      Value owner =
          b.add(b.quotient(id, width), b.mul(round, groupSize / width));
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

Values GpuTiling::accumulate(bool unrolls) {
  Value zero = b.index(0);
  Values state = concat(b.index(1), getInits());
  noteTiny(ValueRange(state).drop_front(), leastSum);
  auto advance = [&](Value from, Value to, bool isFull) {
    state = b.createFor(from, to, {}, state, [&](Value round, ValueRange now) {
      Value buffer = now[0];
      Value other = b.sub(b.index(1), buffer);
      Values sums(now.drop_front());
      fetch(b.add(round, 1), other, isFull, [&] {
        if (isFull) {
          for (int64_t step = 0; step < shape.depth; ++step)
            sums = multiply(sums, buffer, b.index(step));
          return;
        }
        Value steps =
            b.min(b.sub(trips, b.mul(round, shape.depth)), shape.depth);
        sums = b.createFor(zero, b.select(b.lt(round, 0), zero, steps), {},
                           sums, [&](Value step, ValueRange partial) {
                             return multiply(partial, buffer, step);
                           });
      });
      return concat(other, sums);
    });
  };
  // Round -1 only fetches.
  Value done = b.index(-1);
  unrolls &= state.size() * shape.depth * product.stepOps <= 2100;
  if (unrolls) {
    fetch(zero, zero, /*isFull=*/false, [] {});
    state[0] = zero;
    done = b.max(b.sub(b.div(trips, shape.depth), 1), 0);
    advance(zero, done, /*isFull=*/true);
  }
  advance(done, b.ceilDiv(trips, shape.depth), /*isFull=*/false);
  return ValueRange(state).drop_front();
}

void GpuTiling::noteTiny(ValueRange values, int exponent) {
  if (!doubt)
    return;
  for (Value value : values) {
    Value doubled = b.shl(b.bitcast(value, DataType::U32), 1);
    b.createIf(b.lt(b.sub(doubled, 1), (int64_t{exponent + 127} << 24) - 1),
               [&] {
                 b.update(Opcode::AtomicOr, doubt, b.index(0),
                          b.constant(DataType::I32, 1));
               });
  }
}

/// A guard on each step would cost ten times the step. So the tile is summed
/// with none, and again with them if any number was small enough to matter.
Values GpuTiling::accumulateUnguarded() {
  Value flag = doubt = b.createLocal(b.getI32Type(), 1, /*shared=*/true)[0];
  b.createIf(b.eq(id, 0),
             [&] { b.store(b.constant(DataType::I32, 0), flag, id); });
  sched::BarrierOp::create(b, /*local=*/true);
  Values sums = accumulate(/*unrolls=*/true);
  doubt = nullptr;
  return b.createIfOr(
      b.ne(b.load(flag, b.index(0)), 0),
      [&] { return accumulate(/*unrolls=*/false); }, sums);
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
  Value warp = b.quotient(id, 32), lane = b.remainder(id, 32);
  Values seats{
      b.add(b.mul(b.quotient(warp, warpsAcross), 4), b.quotient(lane, 8)),
      b.add(b.mul(b.remainder(warp, warpsAcross), 8), b.remainder(lane, 8))};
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

  finish(canGoUnguarded(product, target)
             ? accumulateUnguarded()
             : accumulate(target.hasNativeFloats()));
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

  // A large tile needs enough of them to fill the device, and half of each to
  // lie within the result.
  auto fills = [&](int64_t least) {
    return [=](SchedBuilder &b, Value tiles) {
      return b.bitAnd(b.gt(tiles, 95), b.gt(b.min(m, n), least - 1));
    };
  };
  if ((target.hasNativeFloats() || canGoUnguarded(product, target)) &&
      bytes <= 8 && product.stepOps <= 4) {
    addShape({{16, bytes <= 4 ? 8 : 4}, {16, 8}, 16}, fills(65));
    if (bytes <= 4)
      addShape({{4, 8}, {64, 4}, 16}, [=](SchedBuilder &b, Value tiles) {
        return b.bitAnd(b.bitAnd(b.gt(tiles, 95), b.gt(n, 127)),
                        b.bitAnd(b.gt(m, 8), b.lt(m, 33)));
      });
  }
  addShape({{16, 4}, {16, 4}, 16}, fills(32));
  addShape({{16, 1}, {16, 1}, 64},
           [](SchedBuilder &b, Value) { return b.boolean(true); });
}
