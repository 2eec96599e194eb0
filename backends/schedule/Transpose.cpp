// When a map's accesses run along two different axes, a CPU takes it in
// squares, so that each cache line is used up at once. A load that lies across
// the lanes is then made along memory, and turned over in registers.

#include "backends/schedule/Indexing.h"
#include "backends/schedule/Schedule.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;

static constexpr int64_t side = 16;

std::optional<unsigned> vyre::findCrossAxis(MapOp map) {
  Block::BlockArgListType indices = map.getBody().getArguments();
  Strides lanes(indices.back());
  for (BlockArgument index :
       hasLoop(map.getBody()) ? indices.take_front(0) : indices.drop_back()) {
    Strides across(index);
    for (const FlatAccess &access : FlatAccess::collect(map))
      if (lanes.getCost(access) >= Strides::scatteredCost &&
          across.get(access.offset) == 1)
        return index.getArgNumber();
  }
  return std::nullopt;
}

/// Those that may be made ahead of the body.
static SmallVector<sched::LoadOp> findCrossLoads(MapOp map) {
  Region &body = map.getBody();
  Strides lanes(body.getArguments().back());
  Strides rows(body.getArguments().drop_back().back());
  return llvm::filter_to_vector(
      body.getOps<sched::LoadOp>(), [&](sched::LoadOp load) {
        return lanes.getCost(*FlatAccess::match(load)) >=
                   Strides::scatteredCost &&
               rows.get(load.getOffset()) == 1 &&
               isIndexArithmetic(load.getOffset(), body) &&
               llvm::all_of(load.getBuffer().getUsers(), [&](Operation *user) {
                 return isa<sched::LoadOp>(user) || !map->isAncestor(user);
               });
      });
}

/// Each round interleaves the first half of the vectors with the second.
static void transpose(SchedBuilder &b, Values &vectors) {
  for (int64_t round = 1; round < side; round *= 2) {
    Values next;
    for (int64_t low = 0; low < side / 2; ++low)
      for (int64_t start : {int64_t{0}, side / 2})
        next.push_back(b.permute(vectors[low], vectors[low + side / 2], side,
                                 [&](int64_t lane) {
                                   return start + lane / 2 + lane % 2 * side;
                                 })[0]);
    vectors = next;
  }
}

static void runWholeSquare(SchedBuilder &b, MapOp map,
                           ArrayRef<sched::LoadOp> loads, ValueRange outer,
                           Value top, Value left) {
  Region &body = map.getBody();
  auto bind = [&](Value row, Value column) {
    IRMapping mapping;
    mapping.map(body.getArguments(), concat(outer, {row, column}));
    return mapping;
  };
  Values squares;
  for (sched::LoadOp load : loads) {
    squares.push_back(b.createLocal(load.getType(), side * side)[0]);
    b.createLanes(b.index(side), [&](Value lane) {
       Values vectors;
       for (int64_t column = 0; column < side; ++column)
         vectors.push_back(
             recompute(b, load.getResult(), map,
                       bind(b.add(top, lane), b.add(left, column)))[0]);
       transpose(b, vectors);
       for (int64_t row = 0; row < side; ++row)
         b.store(vectors[row], squares.back(), b.add(lane, row * side));
     }).setWidth(side);
  }
  b.createFor(b.index(0), b.index(side), {}, [&](Value row) {
    b.createLanes(b.index(side), [&](Value lane) {
      IRMapping mapping = bind(b.add(top, row), b.add(left, lane));
      for (auto [load, square] : llvm::zip_equal(loads, squares))
        mapping.map(load->getResult(0),
                    b.load(square, b.add(b.mul(row, side), lane)));
      for (Operation &op : body.front().without_terminator())
        if (!llvm::is_contained(loads, &op))
          b.clone(op, mapping);
    });
  });
}

void vyre::runInSquares(SchedBuilder &b, MapOp map, const Target &target) {
  constexpr int64_t height = 128, width = 128;
  Values grid(map.getExtents());
  Value columns = clampSize(b, grid.pop_back_val());
  Value rows = clampSize(b, grid.pop_back_val());
  grid.append({b.ceilDiv(rows, height), b.ceilDiv(columns, width)});
  unsigned lanes = chooseVectorWidth(map.getBody(), target);
  SmallVector<sched::LoadOp> loads = findCrossLoads(map);

  auto runSquare = [&](ValueRange outer, Value top, Value left) {
    Value bottom = b.min(b.add(top, side), rows);
    Value count = b.min(b.sub(columns, left), side);
    auto runPlainly = [&] {
      b.createFor(top, bottom, {}, [&](Value row) {
        b.createLanes(count, [&](Value lane) {
           b.inlineRegion(map.getBody(),
                          concat(outer, {row, b.add(left, lane)}));
         }).setWidth(lanes);
      });
      return Values();
    };
    if (loads.empty() || loads.size() > 4 || isRare(map)) {
      runPlainly();
      return;
    }
    b.createIf(
        b.eq(b.min(b.sub(bottom, top), count), side),
        [&] {
          runWholeSquare(b, map, loads, outer, top, left);
          return Values();
        },
        runPlainly);
  };
  auto forSquares = [&](Value tile, int64_t size, Value end,
                        function_ref<void(Value)> visit) {
    Value first = b.mul(tile, size);
    b.createFor(first, b.min(b.add(first, size), end), b.index(side), visit);
  };
  b.createLaunch(b.getVolume(grid), getGrain(b, b.index(height * width)), 1,
                 [&](Value group, Value) {
                   Values outer = b.delinearize(group, grid);
                   Value column = outer.pop_back_val(),
                         row = outer.pop_back_val();
                   forSquares(row, height, rows, [&](Value top) {
                     forSquares(column, width, columns, [&](Value left) {
                       runSquare(outer, top, left);
                     });
                   });
                 });
}
