// Statements, sequential control flow, calls and checks.

#include "conform/cases/random/Writer.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

bool Writer::hasOutput() const {
  return llvm::any_of(scope.arrays, [](const Array &array) {
    return array.isWritable || array.isContended;
  });
}

void Writer::writeStatement() {
  llvm::SaveAndRestore atRoot(scope.depth, 0U);
  if (hasRoom() && chance(25))
    writeView();
  if (hasRoom() && chance(5))
    addConstantArray(drawType());
  if (hasRoom() && chance(5))
    writeCheck();
  // A scratch buffer, which one statement fills for later ops to read.
  if (hasRoom() && scope.nesting != 0 && chance(hasOutput() ? 8 : 70)) {
    std::vector<Array> outer = scope.arrays;
    Array scratch = addOutput();
    for (Array &array : scope.arrays)
      array.isWritable = array.root == scratch.root;
    writeStatement();
    scope.arrays = outer;
    scratch.isWritable = false;
    scope.arrays.push_back(scratch);
  }

  if (!hasOutput())
    return;
  bool isContended = llvm::any_of(
      scope.arrays, [](const Array &array) { return array.isContended; });
  // An array with an axis that no loop covers yet asks for one.
  bool wantsLoop = llvm::any_of(scope.arrays, [&](const Array &array) {
    return array.isWritable &&
           array.getFreeAxes().size() + array.fixed.size() >
               std::max(array.fixed.size(), scope.counters.size());
  });
  unsigned room = hasRoom() ? 1 : 0;
  unsigned loop = room * (wantsLoop ? 6 : 1);
  unsigned onHost = scope.inParallel ? 0 : room;
  auto by = [&](bool (Writer::*write)()) {
    return [this, write] { return (this->*write)(); };
  };
  auto bare = [&](Scalars (Writer::*write)(const Types &)) {
    return [this, write] { return (this->*write)({}).empty(); };
  };
  choose({{scope.nesting == 0 ? 1U : 40U, by(&Writer::writeStore)},
          {isContended ? 60U : 3U, by(&Writer::writeAtomic)},
          {6 * room, bare(&Writer::writeIf)},
          {3 * room, bare(&Writer::writeCall)},
          {4 * loop, bare(&Writer::writeFor)},
          {loop, bare(&Writer::writeWhile)},
          {(5 + 5 * onHost) * loop, by(&Writer::writeMap)},
          {2 * loop, by(&Writer::writeScan)},
          {2 * loop, by(&Writer::writeScatter)},
          {10 * onHost, by(&Writer::writePairwise)},
          {25 * onHost, by(&Writer::writeDispatch)},
          {room + 12 * onHost, by(&Writer::writeLibraryOp)}});
}

void Writer::writeStatements() {
  do
    writeStatement();
  while (fuel > 0 && chance(35));
}

int64_t Writer::getTripLimit() const {
  return std::max<int64_t>(
      std::min(maxWork / scope.work, maxSerialWork / scope.serialWork), 1);
}

Extents Writer::drawLoopExtents(const std::optional<Array> &output,
                                size_t count, int64_t limit) {
  Extents extents;
  if (output)
    for (size_t axis : output->getFreeAxes()) {
      const Extent &size = output->sizes[axis];
      bool isCovered = llvm::any_of(scope.counters, [&](const Counter &each) {
        return each.extent.name == size.name;
      });
      if (extents.size() < count && chance(isCovered ? 70 : 95) &&
          size.bound <= limit / multiplyBounds(extents))
        extents.push_back(size);
    }
  llvm::append_range(extents, drawExtents(count - extents.size(),
                                          limit / multiplyBounds(extents)));
  return extents;
}

void Writer::enterLoop(const Box &box) {
  int64_t trips = multiplyBounds(getExtents(box));
  scope.work *= trips;
  scope.serialWork *= trips;
  ++scope.nesting;
  scope.depth = std::min(scope.depth, 1U);
  for (const Counter &counter : box) {
    scope.counters.push_back(counter);
    expose({{counter.name, DataType::Index}});
  }
}

/// The ops of a block, up to its terminator.
Scalars Writer::writeBlock(const Types &types, const Scalars &carried) {
  expose(carried);
  if (types.empty() || (hasRoom() && chance(15)))
    writeStatements();
  if (carried.empty())
    return draw(types);
  Scalars next;
  for (const Scalar &value : carried)
    next.push_back(chance(80) ? drawUpdate(value) : draw(value.type));
  if (types.size() == 2 && types[0] == types[1] && chance(50))
    return {carried[1], next[0]};
  return next;
}

Scalars Writer::writeIf(const Types &types) {
  Scalars results =
      begin(types, "if $ -> ($) {", {draw(DataType::Bool), types});
  auto writeBranch = [&] {
    Nested nested(scope);
    ++scope.nesting;
    emitValues("yield", writeBlock(types));
  };
  writeBranch();
  if (!types.empty() || chance(40)) {
    emit("} else {");
    writeBranch();
  }
  emit("}");
  expose(results);
  return results;
}

/// "%a = %init : f32" for each carried value.
static std::vector<std::string> formatCarried(const Scalars &carried,
                                              const Scalars &inits) {
  std::vector<std::string> list;
  for (auto [value, init] : llvm::zip_equal(carried, inits))
    list.push_back(fill("$ = $ : $", {value, init, value.type}));
  return list;
}

Scalars Writer::writeFor(const Types &types) {
  std::optional<Array> output;
  if (types.empty())
    output = findArray(std::mem_fn(&Array::isWritable));
  Extent extent = drawLoopExtents(output, 1, getTripLimit()).front();
  Scalar lower = index(chance(75) ? 0 : random.between(-1, 2));
  std::string step;
  if (chance(15))
    step = " step " + index(random.between(1, 3)).name;
  else if (chance(8))
    step = fill(" step $", {define(DataType::Index, "rem $, $ : index",
                                   {drawLeaf(DataType::Index), index(4)})});
  Counter counter{makeName("i"), extent};
  // The last step would overflow. Such a counter is no extent for inner loops.
  if (chance(3)) {
    lower = index(INT64_MAX - std::min<int64_t>(extent.bound, 4));
    extent.name = index(INT64_MAX).name;
    step = " step " + index(3).name;
  }

  Scalars inits;
  for (DataType type : types)
    inits.push_back(drawLeaf(type));
  Scalars carried = makeScalars(types, "c");
  Scalars results = begin(
      types, "for $ = $ to $$$ {",
      {counter, lower, extent, step,
       types.empty() ? ""
                     : fill(" carry($)", {formatCarried(carried, inits)})});
  {
    Nested nested(scope);
    enterLoop({counter});
    if (extent.name != counter.extent.name)
      scope.counters.pop_back();
    emitValues("yield", writeBlock(types, carried));
  }
  emit("}");
  expose(results);
  return results;
}

/// A counter makes sure that the loop ends; data may end it sooner.
Scalars Writer::writeWhile(const Types &types) {
  Extent extent = drawExtent(getTripLimit());
  Scalars inits = {index(0)};
  for (DataType type : types)
    inits.push_back(drawLeaf(type));
  Scalars before = makeScalars(getTypes(inits), "c");
  Scalars results =
      begin(getTypes(inits), "while ($) {", {formatCarried(before, inits)});
  {
    Nested nested(scope);
    enterLoop({{before.front().name, extent}});
    expose(before);
    Scalar more = apply("lt", before.front(), {extent.name, DataType::Index});
    if (chance(60))
      more = apply("and", more, draw(DataType::Bool));
    emitValues("condition " + more.name + ",", before);
  }
  Scalars after = makeScalars(getTypes(inits), "c");
  std::vector<std::string> arguments;
  for (const Scalar &value : after)
    arguments.push_back(fill("$ : $", {value, value.type}));
  emit("} do ($) {", {arguments});
  {
    Nested nested(scope);
    enterLoop({{after.front().name, extent}});
    Scalars next = writeBlock(types, {after.begin() + 1, after.end()});
    next.insert(next.begin(), apply("add", after.front(), index(1)));
    emitValues("yield", next);
  }
  emit("}");
  expose(results);
  return {results.begin() + 1, results.end()};
}

/// Turns a caller's array into the callee's, and gives its declaration.
/// `sizeNames` holds the callee's size for each of the caller's.
std::string Writer::declareInCallee(Array &array,
                                    std::map<std::string, Extent> &sizeNames) {
  array.name = makeName("p");
  for (Extent &size : array.sizes) {
    // Once in a while the sizes are declared equal, and may not be.
    if (!sizeNames.empty() && chance(3))
      sizeNames.emplace(size.name, sizeNames.begin()->second);
    size = sizeNames.emplace(size.name, Extent{makeName("n"), size.bound})
               .first->second;
    scope.extents.push_back(size);
  }
  scope.arrays.push_back(array);
  const char *access = array.isReadable ? "" : "write ";
  if (array.isContended || (array.isReadable && array.isWritable))
    access = "read_write ";
  return fill("$: $$[$]", {array, access, array.type, array.sizes});
}

/// Writes a callee for this one place, under the same constraints.
Scalars Writer::writeCall(const Types &types) {
  Scalars scalars = {drawLeaf(drawType()), drawLeaf(DataType::Index)};
  std::vector<Array> arrays;
  for (bool wantsOutput : {true, false}) {
    auto suits = [&](const Array &each) {
      return !scope.inCombiner &&
             (wantsOutput ? each.isWritable || each.isContended
                          : each.isReadable && (arrays.empty() ||
                                                each.root != arrays[0].root));
    };
    if (std::optional<Array> array = findWholeArray(suits))
      arrays.push_back(*array);
  }

  std::vector<std::string> operands, operandTypes, declared, resultTypes;
  std::string name = "@" + makeName("f").substr(1);
  std::optional<Array> made;
  {
    Nested nested(scope);
    llvm::SaveAndRestore ownBody(body, std::string());
    llvm::SaveAndRestore ownIndent(indent, 1U);
    scope = {.work = scope.work,
             .serialWork = scope.serialWork,
             .inParallel = scope.inParallel,
             .inCombiner = scope.inCombiner,
             .inCallee = true,
             .nesting = scope.nesting + 1};
    for (const Scalar &scalar : scalars) {
      operands.push_back(scalar.name);
      operandTypes.emplace_back(getName(scalar.type));
      expose(makeScalars({scalar.type}, "p"));
      declared.push_back(fill("$: $", {scope.scalars.back(), scalar.type}));
    }
    std::map<std::string, Extent> sizeNames;
    for (Array array : arrays) {
      operands.push_back(array.name);
      operandTypes.push_back(array.formatType());
      declared.push_back(declareInCallee(array, sizeNames));
    }
    if (types.empty() && !scope.inCombiner && chance(50))
      made = addOutput();
    emitValues("return", writeBlock(types));
    for (DataType type : types)
      resultTypes.emplace_back(getName(type));
    if (made) {
      resultTypes = {made->formatType()};
      emit("return $ : $", {*made, resultTypes});
    }
    callees += fill("vyre.func $($) -> ($) {\n$}\n\n",
                    {name, declared, resultTypes, body});
  }

  std::string call = fill("call $($) : ($) -> ($)",
                          {name, operands, operandTypes, resultTypes});
  if (!made) {
    Scalars results = begin(types, call, {});
    expose(results);
    return results;
  }
  made->name = makeName("t");
  emit("$ = $", {*made, call});
  for (auto [axis, size] : llvm::enumerate(made->sizes))
    size = {define(DataType::Index, "dim $, $ : $",
                   {*made, axis, made->formatType()})
                .name,
            size.bound};
  scope.arrays.push_back(*made);
  if (scope.nesting == 0)
    returned.push_back(*made);
  return {};
}

bool Writer::writeCheck() {
  if (scope.inCombiner)
    return false;
  // A failure hides the outputs, so most conditions seldom fail.
  DataType type = chance(30) ? DataType::Bool : drawType();
  Scalar condition = draw(type);
  if (type != DataType::Bool)
    condition = apply("ne", condition, constant(type, drawAny(type, random)));
  emit("check $, $$", {condition, random.between(1, 99),
                       chance(50) ? " \"it does not hold\"" : ""});
  return true;
}
