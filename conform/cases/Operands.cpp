#include "conform/cases/Operands.h"

#include "conform/cases/Values.h"
#include "dialects/Literal.h"

using namespace vyre;
using namespace vyre::conform;

using Types = llvm::ArrayRef<DataType>;
using Tuples = std::vector<Tuple>;

/// Longer than any unrolled vector body or workgroup, and a multiple of none.
static constexpr size_t minVectorLength = 263;
static constexpr size_t randomCount = 1021;
static constexpr size_t sampleCount = 300;
static constexpr size_t parameterCount = 48;
static constexpr size_t tuplesPerConstant = 48;

static Tuples cross(Types types,
                    llvm::function_ref<std::vector<uint64_t>(DataType)> list) {
  Tuples tuples(1);
  for (DataType type : types) {
    std::vector<uint64_t> values = list(type);
    Tuples longer;
    for (const Tuple &tuple : tuples)
      for (uint64_t value : values)
        longer.emplace_back(tuple).push_back(value);
    tuples = std::move(longer);
  }
  return tuples;
}

static Tuples crossEdges(Types types, size_t limit = SIZE_MAX) {
  return cross(types, [&](DataType type) {
    return getEdges(type).take_front(limit).vec();
  });
}

static unsigned countBits(Types types) {
  return llvm::sum_of(llvm::map_range(types, getBitWidth));
}

static bool isExhaustive(Types types) {
  return countBits(types) <= 17 &&
         llvm::all_of(types, [](DataType t) { return getByteSize(t) == 1; });
}

/// Minus the rounded product, so that a fused sum is all rounding error.
static uint64_t getCancellingAddend(DataType type, uint64_t x, uint64_t y) {
  auto read = [&](uint64_t bits) {
    return llvm::APFloat(getSemantics(type),
                         llvm::APInt(getBitWidth(type), bits));
  };
  return (-(read(x) * read(y))).bitcastToAPInt().getZExtValue();
}

static void appendRandom(Tuples &tuples, Types types, size_t count,
                         Random &random) {
  for (size_t i = 0; i < count; ++i) {
    Tuple &tuple = tuples.emplace_back();
    for (DataType type : types)
      tuple.push_back(drawAny(type, random));
    if (types.size() == 3 && isFloat(types[0]) && i % 4 == 0)
      tuple[2] = getCancellingAddend(types[0], tuple[0], tuple[1]);
  }
}

static Tuples listEdges(const Expression &expression) {
  Types types = expression.operands;
  if (types.size() == 1)
    return cross(types, getConversionEdges);
  // A full cross of three or four operands would take the reference minutes.
  return expression.isLarge && types.size() > 2 ? crossEdges(types, 7)
                                                : crossEdges(types);
}

static Tuples listAll(const Expression &expression, Random &random) {
  Types types = expression.operands;
  Tuples tuples;
  if (isExhaustive(types)) {
    tuples = cross(types, [](DataType type) {
      auto all = llvm::seq<uint64_t>(uint64_t{1} << getBitWidth(type));
      return std::vector<uint64_t>(all.begin(), all.end());
    });
  } else {
    tuples = listEdges(expression);
    appendRandom(tuples, types, randomCount, random);
  }
  if (tuples.size() < minVectorLength)
    appendRandom(tuples, types, minVectorLength - tuples.size(), random);
  return tuples;
}

/// The first few edges crossed: about 40 tuples, whatever the arity.
static Tuples listCore(Types types) {
  static constexpr size_t edgesByArity[] = {12, 6, 3};
  return crossEdges(types, edgesByArity[std::min<size_t>(types.size(), 3) - 1]);
}

static Tuples listSample(const Expression &expression, size_t count,
                         Random &random) {
  Types types = expression.operands;
  Tuples tuples = listCore(types);
  Tuples edges = listEdges(expression);
  while (tuples.size() < count * 3 / 4)
    tuples.push_back(edges[random.below(edges.size())]);
  appendRandom(tuples, types, count - std::min(count, tuples.size()), random);
  return tuples;
}

/// The constants that compilers have rules for, the likeliest to be wrong
/// first.
static std::vector<uint64_t> listTemptingConstants(DataType type) {
  if (type == DataType::Bool)
    return {0, 1};
  std::vector<uint64_t> values;
  for (int64_t value : {0, 1, -1, 2, 7})
    values.push_back(fromInteger(type, value));
  uint64_t sign = uint64_t{1} << (getBitWidth(type) - 1);
  if (isFloat(type))
    values.insert(values.end(), {sign, *parseLiteral("inf", type),
                                 getCanonicalNan(type) + 1});
  else
    values.insert(values.end(),
                  {sign, fromInteger(type, -10), getBitWidth(type) + 1});
  return values;
}

static Pins pinOne(size_t arity, size_t position, uint64_t bits) {
  Pins pins(arity);
  pins[position] = bits;
  return pins;
}

static OperandTable pinOneOperand(const Expression &expression,
                                  Random &random) {
  Types types = expression.operands;
  OperandTable table;
  for (auto [position, type] : llvm::enumerate(types)) {
    std::vector<uint64_t> values = listTemptingConstants(type);
    size_t count = position == 1 ? values.size() : 3;
    if (expression.isLarge)
      values = {fromInteger(type, 2)};
    for (uint64_t bits : llvm::ArrayRef(values).take_front(count))
      table.pins.push_back(pinOne(types.size(), position, bits));
  }
  for (size_t i = 0; i < tuplesPerConstant; ++i)
    for (const Pins &pins : table.pins) {
      Tuple &tuple = table.tuples.emplace_back();
      for (auto [type, pin] : llvm::zip_equal(types, pins)) {
        llvm::ArrayRef<uint64_t> edges = getEdges(type);
        tuple.push_back(
            pin.value_or(i < edges.size() ? edges[i] : drawAny(type, random)));
      }
    }
  return table;
}

static OperandTable pinAllOperands(Tuples tuples) {
  OperandTable table{std::move(tuples)};
  for (const Tuple &tuple : table.tuples)
    table.pins.emplace_back(tuple.begin(), tuple.end());
  return table;
}

static OperandTable repeatOwnTuples(const Tuples &own, Variant variant) {
  if (variant == Variant::Constants)
    return pinAllOperands(own);
  OperandTable table;
  if (variant == Variant::OneConstant) {
    for (size_t position : llvm::seq(own.front().size()))
      for (const Tuple &tuple : own) {
        table.tuples.push_back(tuple);
        table.pins.push_back(pinOne(tuple.size(), position, tuple[position]));
      }
    return table;
  }
  size_t length = variant == Variant::Vector ? minVectorLength
                  : variant == Variant::Tail ? sampleCount
                                             : 1;
  while (table.tuples.size() < length)
    llvm::append_range(table.tuples, own);
  return table;
}

OperandTable conform::makeOperands(const Expression &expression,
                                   Variant variant, uint64_t seed) {
  if (!expression.tuples.empty())
    return repeatOwnTuples(expression.tuples, variant);
  Types types = expression.operands;
  Random random(seed + static_cast<uint64_t>(variant),
                getOperandKey(expression));
  switch (variant) {
  case Variant::Vector:
    return {listAll(expression, random)};
  case Variant::Law: {
    Tuples tuples = crossEdges(types, types.size() > 2 ? 10 : SIZE_MAX);
    appendRandom(tuples, types, sampleCount, random);
    return {std::move(tuples)};
  }
  case Variant::Parameters:
    return {listSample(expression, parameterCount, random)};
  case Variant::OneConstant:
    return pinOneOperand(expression, random);
  case Variant::Constants: {
    Tuples tuples = expression.isLarge ? crossEdges(types, 1) : listCore(types);
    appendRandom(tuples, types, 2, random);
    return pinAllOperands(std::move(tuples));
  }
  default:
    return {listSample(expression, sampleCount, random)};
  }
}

std::string conform::getOperandKey(const Expression &expression) {
  if (!expression.tuples.empty())
    return expression.name;
  std::string key = expression.isLarge ? "large" : "";
  for (DataType type : expression.operands)
    key.append(" ").append(getName(type));
  return key;
}

bool conform::hasLongTable(const Expression &expression) {
  Types types = expression.operands;
  if (!expression.tuples.empty())
    return false;
  if (isExhaustive(types))
    return countBits(types) >= 16;
  return !expression.isLarge && types.size() > 2 && types[0] != DataType::Bool;
}
