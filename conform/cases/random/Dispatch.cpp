// The explicit dispatch. Each workgroup has some rows of an output and memory
// of its own. Barriers cut its body into phases, and each phase divides those
// arrays among the invocations afresh, as a `map` would.

#include "conform/cases/random/Writer.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

struct Writer::Workgroup {
  Box lanes;
  /// Each invocation's own buffer, which outlasts the barriers.
  std::optional<Array> own;
  /// Values that are the same in all invocations.
  Extent trips;
  Scalar flag;
};

void Writer::writePhase(const Workgroup &workgroup) {
  // Scalars stay in scope, so that some live across a barrier.
  llvm::SaveAndRestore shared(scope.arrays);
  grant(drawClaims(), workgroup.lanes, /*mayWrite=*/true);
  if (workgroup.own)
    scope.arrays.insert(scope.arrays.begin(), *workgroup.own);
  fuel = std::max(fuel / 2, 4);
  writeStatements();
}

/// A phase that surely writes `target`, from `source` if there is one.
void Writer::writeTransfer(const Workgroup &workgroup, const Array &target,
                           const std::optional<Array> &source) {
  llvm::SaveAndRestore shared(scope.arrays);
  bool isContended =
      target.isContended || (target.takesAtomics() && chance(30));
  grant(Claim{target, isContended, false,
              static_cast<unsigned>(random.below(24))},
        workgroup.lanes, /*mayWrite=*/true);
  Array part = scope.arrays.back();
  fuel = 4;
  Scalar value = source ? convert(load(*source), part.type) : draw(part.type);
  if (chance(50))
    value = drawUpdate(value);
  emit("$ $, $[$] : $", {isContended ? getAtomicName(part) : "store", value,
                         part, drawIndices(part), part.type});
}

/// No invocation has a part of any array here, so none may write.
Scalar Writer::drawBetweenPhases(const Workgroup &workgroup) {
  llvm::SaveAndRestore shared(scope.arrays);
  grant({}, workgroup.lanes, /*mayWrite=*/false);
  return drawLeaf(drawType());
}

/// Leaves no access unordered with what follows, except at depth 0.
void Writer::writePhases(const Workgroup &workgroup, unsigned depth) {
  for (int64_t left = random.between(1, depth == 0 ? 2 : 1); left != 0;
       --left) {
    if (depth < 2 && chance(depth == 0 ? 30 : 15)) {
      Counter counter{makeName("i"), workgroup.trips};
      bool isLoop = chance(65);
      Scalars init = {drawBetweenPhases(workgroup)};
      Scalars carried = makeScalars(getTypes(init), "c");
      // The initial value may have been read from the shared arrays.
      emit("barrier");
      Scalars results =
          isLoop ? begin(getTypes(init), "for $ = $ to $ carry($ = $ : $) {",
                         {counter, index(0), counter.extent, carried, init,
                          getTypes(init)})
                 : begin({}, "if $ {", {workgroup.flag});
      {
        Nested nested(scope);
        enterLoop(isLoop ? Box{counter} : Box());
        if (isLoop)
          expose(carried);
        writePhases(workgroup, depth + 1);
        if (isLoop) {
          Scalar next = convert(pickRecent(scope.scalars), init[0].type);
          emitValues("yield",
                     {apply(next.type == DataType::Bool ? "xor" : "sub", next,
                            carried[0])});
        }
      }
      emit("}");
      expose(results);
    }
    writePhase(workgroup);
    if (depth != 0 || left != 1)
      emit("barrier");
  }
}

bool Writer::writeDispatch() {
  std::vector<Claim> claims = drawClaims();
  if (!mayStartForm() || scope.work > 4 || claims.empty())
    return false;
  auto shape = pick<std::vector<int64_t>>(
      {{1}, {3}, {8}, {13}, {32}, {64}, {4, 8}, {5, 3}, {2, 3, 2}, {256}});
  Extents local;
  for (int64_t size : shape)
    local.push_back({index(size).name, size, std::to_string(size)});
  int64_t count = multiplyBounds(local);
  Extent width{index(count).name, count, std::to_string(count)};
  // Mostly, just enough workgroups for the rows of the output.
  int64_t limit = getFormLimit() / count / 3;
  Extents grid = drawExtents(pick<size_t>({1, 1, 2, 3}), limit);
  if (const Extents &sizes = claims[0].array.sizes;
      !claims[0].isContended && sizes[0].bound / count < limit && chance(70)) {
    Scalar padded =
        apply("add", {sizes[0].name, DataType::Index}, index(count - 1));
    grid = {
        {apply("div", padded, index(count)).name, sizes[0].bound / count + 1}};
  }
  Box groups = makeBox(grid, "g");
  Workgroup workgroup{makeBox(local, "l"), {}, {}, {}};
  emit("dispatch ($) in ($) local ($) in ($) {",
       {groups, getExtents(groups), workgroup.lanes, shape});

  Nested nested(scope);
  enterForm(groups, /*isSerial=*/false);
  scope.work *= count;
  for (const Claim &claim : claims)
    hideRoot(claim.array.root);
  grant({}, groups, /*mayWrite=*/false);
  workgroup.trips = drawExtent(3);
  workgroup.flag = drawLeaf(DataType::Bool);

  for (Claim &claim : claims) {
    Array array = claim.array;
    if (claim.isContended) {
      array.isContended = true;
      array.isReadable = array.isWritable = false;
    } else {
      Scalars offsets(array.sizes.size(), index(0));
      offsets[0] = apply("mul", flatten(groups), {width.name, DataType::Index});
      array.name = makeName("part");
      array.sizes[0] = width;
      emit("$ = slice $ offsets [$] sizes [$] : $",
           {array, claim.array, offsets, array.sizes, array.formatType()});
    }
    scope.arrays.push_back(array);
  }
  Array output = scope.arrays.back();
  std::optional<Array> shared;
  if (chance(80)) {
    shared = {makeName("shared"), drawType(),
              chance(70) ? Extents{width} : local, rootCount++};
    std::vector<std::string> sizes;
    for (const Extent &size : shared->sizes)
      sizes.push_back(size.declared);
    emit("$ = workgroup_alloc [$] : $", {*shared, sizes, shared->type});
    scope.arrays.push_back(*shared);
  }
  if (chance(20)) {
    workgroup.own = addOutput();
    scope.arrays.pop_back();
  }
  for (const Counter &lane : workgroup.lanes) {
    scope.counters.push_back(lane);
    expose({{lane.name, DataType::Index}});
  }
  if (shared && chance(80)) {
    llvm::SaveAndRestore ownFuel(fuel);
    writeTransfer(workgroup, *shared, std::nullopt);
    emit("barrier");
  }
  writePhases(workgroup, 0);
  if (shared) {
    emit("barrier");
    writeTransfer(workgroup, output, shared);
  }
  emit("}");
  return true;
}
