// Buffers, views, accesses, and the library ops that take buffers.

#include "conform/cases/random/Writer.h"

#include "dialects/Literal.h"
#include "dialects/SourceLibrary.h"
#include "ir/Module.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

std::vector<size_t> Array::getFreeAxes() const {
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    if (!fixed.contains(axis))
      axes.push_back(axis);
  return axes;
}

std::string Array::formatType() const {
  return fill("$[$]", {type, std::vector<std::string>(sizes.size(), "?")});
}

bool Array::takesAtomics() const {
  return isContended || (isReadable && isWritable &&
                         lookupOp(Opcode::AtomicAdd)->supports(type));
}

std::optional<Array> Writer::findArray(ArrayTest test) {
  std::vector<Array> found;
  llvm::copy_if(scope.arrays, std::back_inserter(found), test);
  return found.empty() ? std::nullopt : std::optional(pickRecent(found));
}

std::optional<Array> Writer::findWholeArray(ArrayTest test) {
  std::optional<Array> array = findArray([&](const Array &each) {
    bool fixesLeadingAxes = each.fixed.empty() ||
                            each.fixed.rbegin()->first + 1 == each.fixed.size();
    return fixesLeadingAxes && test(each);
  });
  if (!array || array->fixed.empty())
    return array;
  auto indices = llvm::make_second_range(array->fixed);
  Array row = *array;
  row.name = makeName("row");
  row.sizes.erase(row.sizes.begin(), row.sizes.begin() + row.fixed.size());
  row.fixed.clear();
  emit("$ = pick $[$] : $",
       {row, *array, llvm::join(indices, ", "), array->formatType()});
  return row;
}

std::vector<std::string> Writer::drawIndices(const Array &array) {
  std::vector<std::string> indices;
  for (auto [axis, size] : llvm::enumerate(array.sizes))
    indices.push_back(array.fixed.contains(axis) ? array.fixed.at(axis)
                                                 : drawIndex(size).name);
  return indices;
}

Scalar Writer::load(const Array &array) {
  return define(array.type, "load $[$] : $",
                {array, drawIndices(array), array.type});
}

bool Writer::writeStore() {
  std::optional<Array> array = findArray(std::mem_fn(&Array::isWritable));
  if (!array)
    return false;
  // Reading the array as well gives a loop around it a dependence.
  Scalar value = array->isReadable && chance(30) ? drawUpdate(load(*array))
                                                 : draw(array->type);
  emit("store $, $[$] : $", {value, *array, drawIndices(*array), array->type});
  return true;
}

/// One commutative kind to a buffer keeps the program deterministic.
std::string Writer::getAtomicName(const Array &array) const {
  static constexpr const char *kinds[] = {"add", "min", "xor", "max",
                                          "add", "or",  "and"};
  return fill("atomic_$",
              {kinds[(array.root + atomicOffset) % std::size(kinds)]});
}

bool Writer::writeAtomic() {
  std::optional<Array> array = findArray(std::mem_fn(&Array::takesAtomics));
  if (!array)
    return false;
  std::string op = getAtomicName(*array);
  Types operands = {array->type};
  if (!scope.inParallel && chance(40)) {
    operands.resize(random.between(1, 2), array->type);
    op = operands.size() == 1 ? "atomic_exchange" : "atomic_compare_exchange";
  }
  emit("$ $, $[$] : $",
       {op, draw(operands), *array, drawIndices(*array), array->type});
  return true;
}

bool Writer::writeView() {
  std::optional<Array> source =
      findWholeArray([](const Array &) { return true; });
  if (!source)
    return false;
  Array view = *source;
  view.name = makeName("view");
  size_t rank = source->sizes.size();
  auto finish = [&](llvm::StringRef op, const std::string &clauses) {
    emit("$ = $ $$ : $", {view, op, *source, clauses, source->formatType()});
    scope.arrays.push_back(view);
    return true;
  };
  auto drawAxes = [&](size_t count) {
    std::vector<size_t> axes;
    for (size_t axis = 0; axis < count; ++axis)
      axes.insert(axes.begin() + random.between(0, axis), axis);
    return axes;
  };
  auto slice = [&] {
    if (chance(50))
      view.sizes = drawExtents(rank, maxWork);
    Scalars offsets, steps;
    for (const Extent &size : source->sizes) {
      auto step = pick<int64_t>({1, 1, 1, 2, 3, -1, -2, 0});
      view.isInjective &= step != 0;
      steps.push_back(index(step));
      offsets.push_back(step < 0 ? Scalar{size.name, DataType::Index}
                                 : drawIndex(size));
    }
    return finish("slice", fill(" offsets [$] sizes [$] steps [$]",
                                {offsets, view.sizes, steps}));
  };
  auto transpose = [&] {
    std::vector<size_t> axes = drawAxes(rank);
    for (size_t axis = 0; axis < rank; ++axis)
      view.sizes[axis] = source->sizes[axes[axis]];
    return finish("transpose", fill(" axes [$]", {axes}));
  };
  auto broadcast = [&] {
    std::vector<size_t> axes = drawAxes(rank + 1);
    axes.pop_back();
    view.sizes = drawExtents(rank + 1, maxWork);
    for (size_t axis = 0; axis < rank; ++axis)
      if (chance(80))
        view.sizes[axes[axis]] = source->sizes[axis];
    view.isInjective = false;
    return finish("broadcast", fill(" axes [$] sizes [$]", {axes, view.sizes}));
  };
  auto reshape = [&] {
    view.sizes = drawExtents(random.between(1, 2), maxWork);
    return finish("reshape", fill(" sizes [$]", {view.sizes}));
  };
  auto pickRow = [&] {
    view.sizes.erase(view.sizes.begin());
    return finish("pick", fill("[$]", {drawIndex(source->sizes.front())}));
  };
  return choose({{rank >= 1 ? 4U : 0U, slice},
                 {rank >= 2 ? 4U : 0U, transpose},
                 {rank <= 2 ? 2U : 0U, broadcast},
                 {2, reshape},
                 {rank >= 1 ? 1U : 0U, pickRow}});
}

Array Writer::addParameter(DataType type, const Extents &sizes,
                           BufferAccess access) {
  bool isInput = access == BufferAccess::Read;
  Array array{.name = makeName(isInput ? "x" : "y"),
              .type = type,
              .sizes = sizes,
              .root = rootCount++,
              .isReadable = access != BufferAccess::Write,
              .isWritable = !isInput,
              .isImmutable = isInput};
  parameters.push_back({array.name, type, sizes, access, chance(20)});
  return scope.arrays.emplace_back(array);
}

Array Writer::addConstantArray(DataType type) {
  Extent size = drawConstantExtent(9);
  std::vector<std::string> elements(size.bound);
  for (std::string &element : elements)
    element = formatLiteral(drawAny(type, random), type);
  Array array{.name = makeName("table"),
              .type = type,
              .sizes = {size},
              .root = rootCount++,
              .isWritable = false,
              .isImmutable = true};
  emit("$ = array [$] : $", {array, elements, type});
  return scope.arrays.emplace_back(array);
}

static bool areDeclarable(const Extents &sizes) {
  return llvm::none_of(
      sizes, [](const Extent &size) { return size.declared.empty(); });
}

Array Writer::addInput(DataType type, const Extents &sizes) {
  std::optional<Array> source = findWholeArray(
      [&](const Array &each) { return each.isReadable && each.type == type; });
  if (!scope.inCallee && areDeclarable(sizes) && (!source || chance(60)))
    return addParameter(type, sizes, BufferAccess::Read);
  if (!source)
    source = addConstantArray(type);
  Array view = *source;
  view.name = makeName("view");
  view.sizes = sizes;
  emit("$ = reshape $ sizes [$] : $",
       {view, *source, sizes, source->formatType()});
  return view;
}

Array Writer::addOutput(DataType type, const Extents &sizes) {
  if (!scope.inParallel && !scope.inCallee && areDeclarable(sizes) &&
      chance(70))
    return addParameter(type, sizes,
                        chance(70) ? BufferAccess::ReadWrite
                                   : BufferAccess::Write);
  Array array{makeName("t"), type, sizes, rootCount++};
  emit("$ = alloc [$] : $", {array, sizes, type});
  if (scope.nesting == 0)
    returned.push_back(array);
  return scope.arrays.emplace_back(array);
}

Array Writer::addOutput() {
  auto rank = pick<size_t>({0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3});
  // A lowering zeroes a private buffer in a loop.
  int64_t limit = scope.inParallel ? std::min<int64_t>(getTripLimit(), 16)
                                   : maxWork / scope.work;
  Extents sizes = drawExtents(rank, limit, scope.inParallel);
  return addOutput(chance(12) ? pick<DataType>({DataType::I32, DataType::U32})
                              : drawType(),
                   sizes);
}

namespace {
struct LibraryOp {
  const OpInfo *info;
  /// Each operand's sizes, as numbers that are equal where the sizes must be.
  std::vector<std::vector<size_t>> sizes = {};
  size_t sizeCount = 0;
};
} // namespace

/// A composition's own parameters say which sizes go together.
static std::vector<LibraryOp> listLibraryOps() {
  OwnedModule owner;
  SourceLibrary library = SourceLibrary::getCompositions(owner.context.get());
  std::vector<LibraryOp> ops;
  for (const OpInfo &info : getRegistry()) {
    if (info.composition.empty() || info.isScalar())
      continue;
    FuncOp function = library.lookup(info, info.types.front());
    LibraryOp &op = ops.emplace_back(&info);
    op.sizeCount = function.getSizeNames().size();
    op.sizes.resize(info.inputs.size());
    for (auto [position, sizes] : llvm::enumerate(op.sizes))
      for (int64_t size : function.getParameter(position).getShape()) {
        std::optional<size_t> named = ParameterAttr::decodeNamedSize(size);
        sizes.push_back(named ? *named : op.sizeCount++);
      }
  }
  return ops;
}

bool Writer::writeLibraryOp() {
  static const std::vector<LibraryOp> ops = listLibraryOps();
  LibraryOp op = pick(ops);
  DataType t = drawType();
  auto isAllowed = [&](const SlotInfo &slot) {
    return slot.variable == TypeVariable::T ||
           llvm::is_contained(allowedTypes, slot.type);
  };
  if (!op.info->supports(t) || !llvm::all_of(op.info->inputs, isAllowed) ||
      scope.inCombiner || scope.serialWork > 8 ||
      (op.info->needsHost && (scope.inParallel || scope.work > 1)))
    return false;

  Extents extents = drawExtents(
      op.sizeCount,
      scope.inParallel ? std::min<int64_t>(getTripLimit(), 16) : getTripLimit(),
      scope.inParallel);
  std::vector<std::string> operands;
  for (auto [slot, numbers] : llvm::zip_equal(op.info->inputs, op.sizes)) {
    DataType type = slot.variable == TypeVariable::T ? t : slot.type;
    Extents sizes;
    for (size_t number : numbers)
      sizes.push_back(extents[number]);
    if (!slot.rank) {
      operands.push_back(drawLeaf(type).name);
    } else if (slot.access == BufferAccess::Read) {
      operands.push_back(addInput(type, sizes).name);
    } else {
      Array output = addOutput(type, sizes);
      if (!output.isReadable && slot.access == BufferAccess::ReadWrite)
        parameters.back().access = BufferAccess::ReadWrite;
      operands.push_back(output.name);
    }
  }
  Types results;
  for (const SlotInfo &slot : op.info->outputs)
    results.push_back(slot.variable == TypeVariable::T ? t : slot.type);
  for (const Scalar &result :
       begin(results, "$ $ : $", {op.info->name, operands, t})) {
    expose({result});
    emit("store $, $[] : $", {result, addOutput(result.type, {}), result.type});
  }
  fuel -= 20;
  return true;
}
