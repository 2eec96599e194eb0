// Scalars, indices and extents.

#include "conform/cases/random/Writer.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

int64_t generator::drawAwkwardSize(Random &random, int64_t limit,
                                   bool isLarge) {
  static constexpr int64_t sizes[] = {
      0,   1,   2,    3,    4,    5,    7,    8,    9,    15,   16,  17,
      31,  32,  33,   63,   64,   65,   70,   129,  255,  256,  257, 300,
      513, 777, 1023, 1024, 1025, 2049, 4095, 4096, 4097, 8193, 9000};
  auto count = llvm::upper_bound(sizes, std::max<int64_t>(limit, 0)) - sizes;
  return sizes[random.between(isLarge ? count * 3 / 4 : 0, count - 1)];
}

DataType Writer::drawType() {
  return chance(50) ? palette.front()
                    : pick(chance(92) ? palette : allowedTypes);
}

Types Writer::drawTypes(DataType first) {
  return chance(75) ? Types{first} : Types{first, drawType()};
}

Scalars Writer::draw(const Types &types) {
  Scalars values;
  for (DataType type : types)
    values.push_back(draw(type));
  return values;
}

Scalar Writer::draw(DataType type) {
  llvm::SaveAndRestore deeper(scope.depth, scope.depth + 1);
  if (fuel <= 0 || chance(20 * scope.depth - 15))
    return drawLeaf(type);
  if (!hasRoom() || chance(70))
    return drawOp(type);

  Types types = drawTypes(type);
  Scalars values;
  auto by = [&](Scalars (Writer::*write)(const Types &)) {
    return [&, write] { return !(values = (this->*write)(types)).empty(); };
  };
  choose({{3, by(&Writer::writeIf)},
          {4, by(&Writer::writeFor)},
          {2, by(&Writer::writeWhile)},
          {2, by(&Writer::writeCall)},
          {7, by(&Writer::writeReduce)},
          {4, by(&Writer::writeContract)}});
  // The second value must bear on something too.
  if (values.size() == 1)
    return values.front();
  return apply(type == DataType::Bool ? "xor" : "sub", values.front(),
               convert(values.back(), type));
}

Scalar Writer::convert(const Scalar &x, DataType type) {
  return x.type == type ? x
                        : define(type, "cast $ : $ to $", {x, x.type, type});
}

Scalar Writer::drawLeaf(DataType type) {
  Scalar leaf;
  auto reuse = [&] {
    Scalars known;
    llvm::copy_if(scope.scalars, std::back_inserter(known),
                  [&](const Scalar &each) { return each.type == type; });
    if (!known.empty())
      leaf = pickRecent(known);
    return !known.empty();
  };
  auto read = [&](bool isAnyType) {
    return [&, isAnyType] {
      std::optional<Array> array = findArray([&](const Array &each) {
        return each.isReadable && (isAnyType || each.type == type);
      });
      if (array)
        leaf = convert(load(*array), type);
      return array.has_value();
    };
  };
  auto cast = [&] {
    if (!scope.scalars.empty())
      leaf = convert(pickRecent(scope.scalars), type);
    return !scope.scalars.empty();
  };
  auto invent = [&] {
    leaf = constant(type, chance(50) ? fromInteger(type, random.between(-2, 9))
                                     : drawAny(type, random));
    return true;
  };
  choose(
      {{8, reuse}, {9, read(false)}, {3, read(true)}, {2, cast}, {3, invent}});
  return leaf;
}

Scalar Writer::drawOp(DataType type) {
  // Some lowerings of `rem` on floats, and some compositions, hold long loops.
  bool mayLoop = scope.serialWork <= 8 && !scope.inCombiner;
  while (true) {
    const OpInfo &op = getRegistry()[random.below(getRegistry().size())];
    if (!op.isScalar() || op.category != Category::A ||
        (!op.composition.empty() && !(usesCompositions && mayLoop)))
      continue;
    const SlotInfo &result = op.outputs.front();
    DataType t = result.variable == TypeVariable::T ? type : drawType();
    if (op.opcode == Opcode::Bitcast)
      t = pick(allowedTypes);
    bool fits = result.variable == TypeVariable::None ? result.type == type
                                                      : op.supports(type);
    if (!fits || !op.supports(t) ||
        (op.opcode == Opcode::Bitcast && getBitWidth(t) != getBitWidth(type)) ||
        (op.opcode == Opcode::Rem && isFloat(t) && !mayLoop))
      continue;
    // Ops of one operand would otherwise make most expressions mere chains.
    if (op.inputs.size() == 1 && !op.isConversion() && chance(60))
      continue;

    // The budget goes first, so that a deep expression cannot overdraw it.
    --fuel;
    Scalars operands;
    for (const SlotInfo &slot : op.inputs)
      operands.push_back(
          draw(slot.variable == TypeVariable::T ? t : slot.type));
    ++fuel;
    if (op.isConversion())
      return define(type, "$ $ : $ to $", {op.name, operands, t, type});
    return define(type, "$ $ : $", {op.name, operands, t});
  }
}

Scalar Writer::drawUpdate(const Scalar &x) {
  std::vector<const char *> ops = {"add", "add", "add", "sub", "mul", "max"};
  if (x.type == DataType::Bool)
    ops = {"xor", "or", "and", "lt"};
  const char *op = pick(ops);
  Scalar y = draw(x.type);
  return chance(70) ? apply(op, x, y) : apply(op, y, x);
}

Scalar Writer::drawIndex(const Extent &size) {
  Box matching;
  llvm::copy_if(
      scope.counters, std::back_inserter(matching),
      [&](const Counter &each) { return each.extent.name == size.name; });
  bool fits = !matching.empty() && chance(90);
  if (!fits)
    matching = scope.counters;
  if (!matching.empty() && chance(88)) {
    Scalar counter{pickRecent(matching).name, DataType::Index};
    // An access out of bounds hides its value, so most are kept inside.
    if (!fits && chance(75))
      return apply("rem", counter, {size.name, DataType::Index});
    if (chance(75))
      return counter;
    const char *op =
        pick<const char *>({"add", "sub", "sub", "mul", "div", "xor"});
    return apply(op, counter, index(random.between(1, 3)));
  }
  if (fuel <= 0 || scope.depth > 4 || chance(40))
    return index(chance(50) ? 0 : random.between(-1, 2));
  llvm::SaveAndRestore deeper(scope.depth, scope.depth + 2);
  Scalar computed = draw(DataType::Index);
  if (chance(20))
    return computed;
  return apply("rem", apply("and", computed, index(INT32_MAX)),
               {size.name, DataType::Index});
}

Extent Writer::drawConstantExtent(int64_t limit) {
  int64_t size = drawAwkwardSize(random, std::min<int64_t>(limit, 33));
  // An empty box hides its body, and the named sizes are 0 often enough.
  if (size == 0 && chance(80))
    size = 1;
  return {index(size).name, size, std::to_string(size)};
}

Extent Writer::drawExtent(int64_t limit) {
  Extents fitting;
  llvm::copy_if(scope.extents, std::back_inserter(fitting),
                [&](const Extent &each) { return each.bound <= limit; });
  // A counter as an extent makes a triangle.
  for (const Counter &counter : scope.counters)
    if (counter.extent.bound <= limit && chance(20))
      fitting.push_back({counter.name, counter.extent.bound});
  Extent extent =
      fitting.empty() || chance(15) ? drawConstantExtent(limit) : pick(fitting);
  if (fuel <= 0 || scope.depth > 3 || chance(85))
    return extent;
  Scalar most{extent.name, DataType::Index};
  if (chance(30))
    return {apply("sub", most, index(1)).name, extent.bound};
  llvm::SaveAndRestore deeper(scope.depth, scope.depth + 2);
  Scalar data = draw(DataType::Index);
  if (chance(80))
    data = apply("sub", most, apply("and", data, index(1)));
  return {apply("min", data, most).name, extent.bound};
}

Extents Writer::drawExtents(size_t count, int64_t limit, bool areConstant) {
  Extents extents;
  while (extents.size() < count) {
    int64_t left = std::max<int64_t>(limit / multiplyBounds(extents), 1);
    extents.push_back(areConstant ? drawConstantExtent(left)
                                  : drawExtent(left));
  }
  if (chance(50))
    std::ranges::reverse(extents);
  return extents;
}
