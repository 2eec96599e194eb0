// `tensor_matmul` on NVIDIA's GPUs of compute capability 8.0 and later.
//
// A workgroup computes a tile of the result, with its sums in registers. The
// operands pass through a ring of stages in shared memory, 64 terms to a stage,
// filled by asynchronous copies of 16 bytes. An operand that such copies cannot
// read is first packed into scratch memory, which takes time in proportion to
// its size and not to the product's.

#include "backends/schedule/Bounds.h"
#include "backends/schedule/Decompose.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t panel = sched::PanelProductOp::width;
static constexpr int64_t elementBytes = 2, warpSize = 32;
/// The elements of one copy.
static constexpr int64_t chunk = 16 / elementBytes;
/// Workgroups that run at once cover this many rows of tiles, so that they
/// share both operands in L2.
static constexpr int64_t bandRows = 16;

namespace {
struct Shape {
  int64_t rows, columns;
  /// Those of one warp.
  int64_t warpRows, warpColumns;
  int64_t stages;
  /// The products that may still run while the next stage is awaited.
  int64_t pending = 0;

  int64_t getGroupSize() const {
    return rows / warpRows * (columns / warpColumns) * warpSize;
  }
  int64_t getStageElements() const { return (rows + columns) * panel; }
  /// Padded so that the rows of a warp's sums fall in different banks.
  int64_t getSlabPitch() const { return columns + 8; }
};

/// A matrix whose rows start on multiples of 16 bytes, and can be read up to
/// the next such multiple.
struct Matrix {
  Value buffer, pitch;
};

struct Problem {
  Matrix left, right;
  /// `depth` is a multiple of `chunk`.
  Value rows, columns, depth;
  Value result;
};

class TensorTiling {
public:
  TensorTiling(SchedBuilder &b, const Problem &problem, Shape shape,
               bool usesWarpgroups)
      : b(b), problem(problem), shape(shape), usesWarpgroups(usesWarpgroups) {}

  void launch();

private:
  /// A copy that one invocation makes for each stage.
  struct Piece {
    Value buffer;
    /// Where it is for the terms from 0 on, and how far each later start moves
    /// it.
    Value offset, stride;
    /// The first of the stage's terms that it belongs to.
    Value term;
    Value place;
  };

  void locateTile(Value group, Value down, Value across);
  void listPieces();
  void fetchLastTerms(Value steps);
  void fetch(Value step, Value steps);
  Value getStage(Value step);
  Values accumulate();
  void finish(ValueRange sums);

  SchedBuilder &b;
  const Problem &problem;
  Shape shape;
  bool usesWarpgroups;
  Value id, arena;
  /// Where the tile starts in the result, and the warp's part in the tile.
  Value top, first, warpTop, warpFirst;
  SmallVector<Piece, 16> pieces;
};
} // namespace

static Value roundUp(SchedBuilder &b, Value size) {
  return b.mul(b.ceilDiv(size, chunk), chunk);
}

void TensorTiling::locateTile(Value group, Value down, Value across) {
  Value band = b.mul(across, bandRows);
  Value above = b.mul(b.div(group, band), bandRows);
  Value height = b.min(b.sub(down, above), bandRows);
  Value within = b.rem(group, band);
  top = b.mul(b.add(above, b.rem(within, height)), shape.rows);
  first = b.mul(b.div(within, height), shape.columns);

  Value warp = b.quotient(id, warpSize);
  int64_t warpsDown = shape.rows / shape.warpRows;
  warpTop = b.mul(b.remainder(warp, warpsDown), shape.warpRows);
  warpFirst = shape.warpColumns == shape.columns
                  ? b.index(0)
                  : b.mul(b.quotient(warp, warpsDown), shape.warpColumns);
}

/// A stage is the left operand's panel, and then the right one's. Beyond the
/// result's edge the last row or chunk is repeated, and its sums are not
/// stored.
void TensorTiling::listPieces() {
  constexpr int64_t chunks = panel / chunk;
  Value line = b.quotient(id, chunks);
  Value along = b.mul(b.remainder(id, chunks), chunk);
  Value swizzled =
      b.apply(Opcode::Xor, {along, b.mul(b.remainder(line, chunks), chunk)});
  Value own = b.add(b.mul(line, panel), swizzled);
  const Matrix &left = problem.left, &right = problem.right;
  Value lastChunk = b.sub(roundUp(b, problem.columns), chunk);

  for (int64_t done = 0; done < shape.rows + shape.columns;
       done += shape.getGroupSize() / chunks) {
    Value place = b.add(own, done * panel);
    if (int64_t beyond = done - shape.rows; beyond < 0) {
      Value row = b.min(b.add(b.add(top, line), done), b.sub(problem.rows, 1));
      pieces.push_back({left.buffer, b.add(b.mul(row, left.pitch), along),
                        b.index(1), along, place});
    } else {
      Value term = b.add(line, beyond % panel);
      Value column =
          b.min(b.add(b.add(first, along), beyond / panel * panel), lastChunk);
      pieces.push_back({right.buffer, b.add(b.mul(term, right.pitch), column),
                        right.pitch, term, place});
    }
  }
}

/// The order of the sum is free. So step 0 takes the last terms, which may not
/// fill a stage, and no later step has anything to check.
void TensorTiling::fetchLastTerms(Value steps) {
  Value start = b.mul(b.max(b.sub(steps, 1), 0), panel);
  Value count = b.sub(problem.depth, start);
  for (const Piece &piece : pieces)
    b.createIf(
        b.lt(piece.term, count),
        [&] {
          sched::CopyOp::create(b, piece.buffer,
                                b.add(piece.offset, b.mul(start, piece.stride)),
                                arena, piece.place, chunk, elementBytes);
          return Values();
        },
        [&] {
          // The arena's own elements are twice as wide.
          for (int64_t word = 0; word < chunk / 2; ++word)
            b.store(b.constant(DataType::F32, 0), arena,
                    b.add(b.quotient(piece.place, 2), word));
          return Values();
        });
}

Value TensorTiling::getStage(Value step) {
  Value stage = b.rem(b.cast(step, DataType::U64), shape.stages);
  return b.mul(b.cast(stage, DataType::Index), shape.getStageElements());
}

void TensorTiling::fetch(Value step, Value steps) {
  b.createIf(b.lt(step, steps), [&] {
    Value start = b.mul(b.sub(step, 1), panel), stage = getStage(step);
    for (const Piece &piece : pieces)
      sched::CopyOp::create(
          b, piece.buffer, b.add(piece.offset, b.mul(start, piece.stride)),
          arena, b.add(stage, piece.place), chunk, elementBytes);
  });
}

Values TensorTiling::accumulate() {
  // A stage is refilled after the barrier that follows its product's end.
  auto ahead = static_cast<uint32_t>(shape.stages - 1 - shape.pending);
  Value steps = b.ceilDiv(problem.depth, panel);
  fetchLastTerms(steps);
  b.createFor(b.index(1), b.index(ahead), {}, [&](Value step) {
    sched::AwaitOp::create(b, ahead);
    fetch(step, steps);
  });

  // A warpgroup multiplies the rows of its four warps together.
  Value teamTop =
      usesWarpgroups ? b.bitAnd(warpTop, -4 * shape.warpRows) : warpTop;
  Value left = b.mul(teamTop, panel);
  Value right = b.mul(b.add(warpFirst, shape.rows), panel);
  Values zeros(shape.warpRows * shape.warpColumns / warpSize,
               b.constant(DataType::F32, 0));
  Values sums = b.createFor(
      b.index(0), steps, {}, zeros, [&](Value step, ValueRange partial) {
        sched::AwaitOp::create(b, ahead - 1, usesWarpgroups);
        sched::BarrierOp::create(b, /*local=*/true);
        // A warp's product is not asynchronous, so the copies start first.
        if (!usesWarpgroups)
          fetch(b.add(step, ahead), steps);
        Value stage = getStage(step);
        auto product = sched::PanelProductOp::create(
            b, partial.getTypes(), arena, b.add(stage, left),
            b.add(stage, right), partial,
            b.getType(getDataType(problem.left.buffer)), shape.warpRows,
            usesWarpgroups);
        if (usesWarpgroups) {
          fetch(b.add(step, ahead), steps);
          sched::SettleOp::create(b, TypeRange(), ValueRange(), shape.pending);
        }
        return Values(product.getResults());
      });
  if (!usesWarpgroups)
    return sums;
  return sched::SettleOp::create(b, ValueRange(sums).getTypes(), sums, 0)
      .getResults();
}

/// The sums pass through the memory of the stages, so that the stores to the
/// result, which may be any view, coalesce and need little code.
void TensorTiling::finish(ValueRange sums) {
  int64_t pitch = shape.getSlabPitch();
  Value lane = b.remainder(id, warpSize);
  Value own = b.add(b.mul(b.add(warpTop, b.quotient(lane, 4)), pitch),
                    b.add(warpFirst, b.mul(b.remainder(lane, 4), 2)));
  sched::BarrierOp::create(b, /*local=*/true);
  int64_t blocksAcross = shape.warpColumns / 8;
  for (int64_t i : llvm::seq<int64_t>(sums.size())) {
    int64_t row = i / 4 / blocksAcross * 16 + i / 2 % 2 * 8;
    int64_t column = i / 4 % blocksAcross * 8 + i % 2;
    b.store(sums[i], arena, b.add(own, row * pitch + column));
  }
  sched::BarrierOp::create(b, /*local=*/true);

  constexpr int64_t batch = 8;
  int64_t rowsAtOnce = shape.getGroupSize() / shape.columns;
  Value line = b.quotient(id, shape.columns);
  Value column = b.remainder(id, shape.columns);
  Value present = b.min(b.sub(problem.rows, top), shape.rows);
  b.createFor(b.index(0), b.ceilDiv(present, batch * rowsAtOnce), {},
              [&](Value round) {
                Value row = b.add(b.mul(round, batch * rowsAtOnce), line);
                Value place = b.add(b.mul(row, pitch), column);
                std::array<Value, batch> held;
                for (int64_t i : llvm::seq(batch))
                  held[i] = b.load(arena, b.add(place, i * rowsAtOnce * pitch));
                for (int64_t i : llvm::seq(batch))
                  storeElements(b, held[i], problem.result,
                                {b.add(b.add(top, row), i * rowsAtOnce),
                                 b.add(first, column)});
              });
}

void TensorTiling::launch() {
  Value down = b.ceilDiv(problem.rows, shape.rows);
  Value across = b.ceilDiv(problem.columns, shape.columns);
  int64_t words = std::max(shape.stages * shape.getStageElements() / 2,
                           shape.rows * shape.getSlabPitch());
  b.createLaunch(b.getVolume({down, across}), b.index(1), shape.getGroupSize(),
                 [&](Value group, Value own) {
                   id = own;
                   arena = sched::ArenaOp::create(
                       b, BufferType::get(b.getF32Type(), 1), words);
                   locateTile(group, down, across);
                   listPieces();
                   finish(accumulate());
                 })
      .setSubgroupSize(warpSize);
}

static void emitProduct(SchedBuilder &b, const Problem &problem,
                        const Target &target) {
  // Without warpgroups the stages must fit the 99 KiB of sm_86.
  bool usesWarpgroups = target.device.hasWarpgroupMma;
  Shape large = usesWarpgroups ? Shape{128, 256, 16, 256, 4, 1}
                               : Shape{128, 128, 32, 64, 3};
  Shape small{64, 64, 16, 64, 4};
  // Large tiles must fill half a large device, and lie half within the result.
  Value tiles = b.getVolume({b.ceilDiv(problem.rows, large.rows),
                             b.ceilDiv(problem.columns, large.columns)});
  Value suits = b.bitAnd(b.gt(tiles, 63),
                         b.bitAnd(b.gt(problem.rows, large.rows / 2),
                                  b.gt(problem.columns, large.columns / 2)));
  auto launch = [&](Shape shape) {
    TensorTiling(b, problem, shape, usesWarpgroups).launch();
    return Values();
  };
  b.createIf(
      suits, [&] { return launch(large); }, [&] { return launch(small); });
}

/// A copy of these rows and columns, with zeros where the source has none.
static Matrix pack(SchedBuilder &b, Value source, Value rows, Value columns) {
  Value packed = b.createScratch(b.getType(getDataType(source)),
                                 b.getVolume({rows, columns}))[0];
  b.createMap({rows, columns}, [&](ValueRange at) {
    b.storeTuple(loadElements(b, source, at), packed,
                 b.linearize(at, {rows, columns}));
  });
  return {packed, columns};
}

/// A buffer that is no view, as it lies. `holds` gains the test that copies can
/// read these rows and columns of it.
static Matrix useInPlace(SchedBuilder &b, Value buffer, Value rows,
                         Value columns, Value &holds) {
  auto require = [&](Value test) { holds = b.bitAnd(holds, test); };
  auto getStride = [&](unsigned axis) {
    return sched::StrideOp::create(b, b.getIndexType(), buffer, axis);
  };
  for (auto [size, needed] :
       llvm::zip_equal(getSizes(b, buffer), Values{rows, columns}))
    require(b.apply(Opcode::Ge, {size, needed}));
  Value pitch = isStrided(buffer) ? getStride(0) : getSize(b, buffer, 1);
  require(b.eq(b.remainder(pitch, chunk), 0));
  if (isStrided(buffer))
    require(b.eq(getStride(1), 1));
  // The Plan's own buffers are aligned.
  if (isa<BlockArgument>(buffer)) {
    Value address = sched::AddressOp::create(b, b.getIndexType(), buffer);
    require(b.eq(b.remainder(address, chunk * elementBytes), 0));
  }
  return {buffer, pitch};
}

void vyre::tileOnTensorCores(Operation *matmul, const Target &target) {
  SchedBuilder b(matmul);
  Value left = matmul->getOperand(0), right = matmul->getOperand(1);
  Value result = matmul->getOperand(2);
  Value rows = getSize(b, result, 0), columns = getSize(b, result, 1);
  // An empty result is not worth packing for.
  Value terms =
      b.select(b.eq(b.min(rows, columns), 0), b.index(0), getSize(b, left, 1));
  Value depth = roundUp(b, terms), width = roundUp(b, columns);

  auto emit = [&](Matrix first, Matrix second) {
    if (!first.buffer)
      first = pack(b, left, rows, depth);
    if (!second.buffer)
      second = pack(b, takeRows(b, right, terms), depth, width);
    emitProduct(b, {first, second, rows, columns, depth, result}, target);
    return Values();
  };
  Value holds = b.eq(depth, terms);
  Matrix first, second;
  if (!isView(left.getDefiningOp()))
    first = useInPlace(b, left, rows, depth, holds);
  if (!isView(right.getDefiningOp()))
    second = useInPlace(b, right, depth, width, holds);
  if (first.buffer || second.buffer)
    b.createIf(
        holds, [&] { return emit(first, second); },
        [&] { return emit({}, {}); });
  else
    emit({}, {});
  matmul->erase();
}
