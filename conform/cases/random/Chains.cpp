// Chains of loops over the same rows, each reading what earlier ones wrote.
// Most links can be fused. The rest miss by a little: a shifted, transposed or
// fixed index, a shorter range, a view, an update in place, a `check` in
// between.

#include "conform/cases/random/Writer.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

struct Writer::Chain {
  DataType type;
  Extent rows;
  Extent columns;
  /// Inputs first, and then the stages' outputs in order. One of rank 1 has an
  /// element for each row, or is flat and has one for each row and column.
  std::vector<Array> arrays = {};
  Extent flatSize = {};
  /// The buffer that the present stage writes.
  std::optional<Array> target = std::nullopt;

  bool isFlat(const Array &array) const {
    return array.sizes.size() == 1 && array.sizes[0].name == flatSize.name;
  }
  bool hasColumns(const Array &array) const {
    return array.sizes.size() == 2 || isFlat(array);
  }
};

/// The `dim` of a new parameter, whose size is not declared.
Extent Writer::addUndeclaredExtent(int64_t size) {
  Array array =
      addParameter(DataType::U8, {{"", size, "?"}}, BufferAccess::Read);
  scope.arrays.pop_back();
  return {define(DataType::Index, "dim $, 0 : u8[?]", {array}).name, size, "?"};
}

/// Mostly `extent` itself, and otherwise another value near it or equal to it.
Extent Writer::drawChainExtent(const Extent &extent) {
  if (extent.declared == "?" && !scope.inParallel && chance(40)) {
    Extent twin = addUndeclaredExtent(extent.bound + chance(8));
    if (chance(15))
      emit("check $, 1", {apply("eq", {extent.name, DataType::Index},
                                {twin.name, DataType::Index})});
    return twin;
  }
  if (chance(90))
    return extent;
  Scalar changed = apply(chance(70) ? "sub" : "add",
                         {extent.name, DataType::Index}, index(1));
  return {changed.name, extent.bound + 1};
}

std::string Writer::formatElement(const Chain &chain, const Array &array,
                                  const Scalar &row, const Scalar &column) {
  if (!chain.hasColumns(array))
    return fill("$[$] : $", {array, row, array.type});
  if (!chain.isFlat(array))
    return fill("$[$, $] : $", {array, row, column, array.type});
  Scalar start = apply("mul", row, {chain.columns.name, DataType::Index});
  return fill("$[$] : $", {array, apply("add", start, column), array.type});
}

Scalar Writer::loadFromChain(const Chain &chain, Scalar row, Scalar column) {
  Array array = pickRecent(chain.arrays);
  // The target takes no access but at the iteration's own element.
  if (chain.target && array.root == chain.target->root)
    array = chain.arrays.front();
  if (chance(20)) {
    Scalar &changed = chance(50) ? row : column;
    switch (random.below(4)) {
    case 0:
      std::swap(row, column);
      break;
    case 1:
      changed = index(random.between(0, 1));
      break;
    default:
      changed = apply(chance(50) ? "add" : "sub", changed, index(1));
    }
  }
  return define(chain.type, "load $",
                {formatElement(chain, array, row, column)});
}

Scalar Writer::drawChainValue(const Chain &chain, const Scalar &row,
                              const Scalar &column) {
  Scalar value = loadFromChain(chain, row, column);
  if (chance(50))
    value = combine({value}, {loadFromChain(chain, row, column)}).front();
  if (chance(30))
    value = combine({value}, {drawLeaf(chain.type)}).front();
  if (chance(4))
    writeCheck();
  return value;
}

/// A value of a row, or with a null `row` of all rows, folded in any order.
/// With a `column`, it is an element of a product.
Scalar Writer::writeChainFold(const Chain &chain, const Scalar *row,
                              const Scalar *column) {
  Box box = makeBox({drawChainExtent(row ? chain.columns : chain.rows)});
  Scalar counter{box[0].name, DataType::Index};
  Scalar init = drawLeaf(chain.type);
  Scalar carried = makeScalars({chain.type}, "c").front();
  Scalar zero = index(0);
  std::string form = pick<const char *>(
      {"reduce halving", "reduce halving", "reduce adjacent", "for",
       "contract sequential", "contract sequential", "contract blocked"});
  bool isFor = form == "for";
  Scalars results =
      isFor ? begin({chain.type}, "for $ = $ to $ carry($ = $ : $) {",
                    {counter, zero, box[0].extent, carried, init, chain.type})
            : begin({chain.type}, "$ ($) in ($) init($ : $) {",
                    {form, counter, box[0].extent, init, chain.type});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/true);
    Scalar term = row ? drawChainValue(chain, *row, counter)
                      : drawChainValue(chain, counter, index(0));
    if (column)
      term = combine({term}, {loadFromChain(chain, counter, *column)}).front();
    emitValues("yield", isFor ? combine({carried}, {term}) : Scalars{term});
  }
  if (!isFor)
    writeCombiner({chain.type}, box);
  emit("}");
  expose(results);
  return results.front();
}

/// A new buffer, or one that an earlier stage wrote.
void Writer::drawChainTarget(Chain &chain, bool hasColumns) {
  Array old = pickRecent(chain.arrays);
  if (old.isWritable && chain.hasColumns(old) == hasColumns && chance(35)) {
    chain.target = old;
    return;
  }
  Extents sizes = {chain.rows};
  if (hasColumns && chance(10))
    sizes = {chain.flatSize};
  else if (hasColumns)
    sizes.push_back(chain.columns);
  if (!sizes[0].declared.empty() && chance(20)) {
    chain.target = addParameter(chain.type, sizes, BufferAccess::ReadWrite);
    scope.arrays.pop_back();
  } else {
    chain.target = {makeName("t"), chain.type, sizes, rootCount++};
    if (chance(8))
      sizes.back() = drawChainExtent(sizes.back());
    emit("$ = alloc [$] : $", {*chain.target, sizes, chain.type});
    if (scope.nesting == 0 && chance(15))
      returned.push_back(*chain.target);
  }
}

void Writer::storeToChain(const Chain &chain, Scalar value, const Scalar &row,
                          const Scalar &column) {
  std::string element = formatElement(chain, *chain.target, row, column);
  if (chance(25))
    value = combine({define(chain.type, "load $", {element})}, {value}).front();
  bool isGuarded = chance(5);
  if (isGuarded)
    emit("if $ {", {apply("ne", row, index(1))});
  emit("store $, $", {value, element});
  if (isGuarded)
    emit("}");
}

/// A `map` over rows and columns, as one form or as two.
void Writer::writeChainMap(Chain &chain) {
  bool hasColumns = chance(65);
  drawChainTarget(chain, hasColumns);
  Box box = makeBox({drawChainExtent(chain.rows), chain.columns});
  // Longer rows would overlap in a flat buffer.
  if (!chain.isFlat(*chain.target))
    box[1].extent = drawChainExtent(chain.columns);
  Scalar row{box[0].name, DataType::Index};
  Scalar column{box[1].name, DataType::Index};
  Nested nested(scope);
  if (hasColumns && chance(70)) {
    if (chance(10))
      std::swap(box[0], box[1]);
    emit("map ($) in ($) {", {box, getExtents(box)});
    enterForm(box, /*isSerial=*/false);
    storeToChain(chain,
                 chance(20) ? writeChainFold(chain, &row, &column)
                            : drawChainValue(chain, row, column),
                 row, column);
    emit("}");
    return;
  }
  emit("map ($) in ($) {", {row, box[0].extent});
  enterForm({box[0]}, /*isSerial=*/false);
  Scalar value = chance(70) ? writeChainFold(chain, &row)
                            : drawChainValue(chain, row, index(0));
  if (hasColumns) {
    emit("map ($) in ($) {", {column, box[1].extent});
    enterForm({box[1]}, /*isSerial=*/false);
    value = combine({drawChainValue(chain, row, column)}, {value}).front();
  }
  storeToChain(chain, value, row, column);
  if (hasColumns)
    emit("}");
  emit("}");
}

/// A `scan` or a `scatter` over the rows.
void Writer::writeChainAccumulation(Chain &chain) {
  drawChainTarget(chain, /*hasColumns=*/false);
  Box box = makeBox({drawChainExtent(chain.rows)});
  Scalar row{box[0].name, DataType::Index};
  bool isScan = chance(60);
  if (isScan)
    emit("scan ($) in ($) {", {box, getExtents(box)});
  else
    emit("scatter $ ($) in ($) into($ : $) {",
         {chance(50) ? "blocked" : "sequential", box, getExtents(box),
          *chain.target, chain.target->formatType()});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/!isScan);
    Scalars yielded = {drawChainValue(chain, row, index(0))};
    if (!isScan)
      yielded.insert(yielded.begin(), apply("and", row, index(3)));
    emitValues("yield", yielded);
  }
  writeCombiner({chain.type}, box);
  if (isScan) {
    Nested nested(scope);
    Scalars arguments = makeScalars({DataType::Index, chain.type}, "prefix");
    emit("} then ($) {", {arguments});
    storeToChain(chain, arguments[1], arguments[0], arguments[0]);
  }
  emit("}");
}

/// Another name for an array of the chain, whose writes show through it.
void Writer::writeChainView(Chain &chain) {
  Array source = pickRecent(chain.arrays);
  Array view = source;
  view.name = makeName("view");
  if (source.sizes.size() == 2 && chance(40)) {
    emit("$ = transpose $ axes [1, 0] : $",
         {view, source, source.formatType()});
  } else if (!chain.hasColumns(source) && chance(60)) {
    view.sizes = {chain.rows, drawChainExtent(chain.columns)};
    view.isWritable = false;
    emit("$ = broadcast $ axes [0] sizes [$] : $",
         {view, source, view.sizes, source.formatType()});
  } else {
    Scalars offsets;
    Extents sizes;
    for (const Extent &size : source.sizes) {
      offsets.push_back(index(chance(70) ? 0 : 1));
      sizes.push_back(drawChainExtent(size));
    }
    emit("$ = slice $ offsets [$] sizes [$] : $",
         {view, source, offsets, sizes, source.formatType()});
  }
  chain.arrays.push_back(view);
}

void Writer::writeChainStages(Chain &chain) {
  for (int64_t stages = random.between(2, 5); stages != 0; --stages) {
    chain.target.reset();
    if (chance(15))
      writeChainView(chain);
    if (chance(5))
      writeCheck();
    if (chance(70))
      writeChainMap(chain);
    else if (chance(35))
      writeChainAccumulation(chain);
    else
      emit("store $, $[] : $",
           {writeChainFold(chain),
            addParameter(chain.type, {}, BufferAccess::Write), chain.type});
    if (chain.target)
      chain.arrays.push_back(*chain.target);
  }
}

void Writer::writeChain() {
  // Only the inputs are in scope, so no other draw touches the chain's buffers.
  llvm::SaveAndRestore ownArrays(scope.arrays);
  std::erase_if(scope.arrays,
                [](const Array &array) { return !array.isImmutable; });
  fuel = 0;
  Chain chain{drawType(), scope.extents[1], scope.extents[2]};
  if (scope.extents[0].bound <= 300 && chance(50))
    chain.rows = scope.extents[0];
  if (chance(20))
    for (Extent *extent : {&chain.rows, &chain.columns})
      *extent = addUndeclaredExtent(drawAwkwardSize(random, extent->bound));
  chain.arrays.push_back(addParameter(chain.type, {chain.rows, chain.columns},
                                      BufferAccess::Read));
  Scalar count = apply("mul", {chain.rows.name, DataType::Index},
                       {chain.columns.name, DataType::Index});
  chain.flatSize = {count.name, chain.rows.bound * chain.columns.bound};
  writeChainStages(chain);

  if (chance(20)) {
    Chain steps = chain;
    Box box = makeBox({{index(3).name, 3}});
    emit("for $ = $ to $ {", {box, index(0), box[0].extent});
    Nested nested(scope);
    enterLoop(box);
    writeChainStages(steps);
    emit("}");
  }

  chain.target = addParameter(chain.type, {chain.rows, chain.columns},
                              BufferAccess::ReadWrite);
  Box box = makeBox({chain.rows, chain.columns});
  Scalar row{box[0].name, DataType::Index};
  Scalar column{box[1].name, DataType::Index};
  scope.arrays.pop_back();
  emit("map ($) in ($) {", {box, getExtents(box)});
  Nested nested(scope);
  enterForm(box, /*isSerial=*/false);
  storeToChain(chain, drawChainValue(chain, row, column), row, column);
  emit("}");
}
