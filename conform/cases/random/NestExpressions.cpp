// The indices and the values of a random loop nest.

#include "conform/cases/random/Nests.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;
using llvm::StringRef;
using enum DataType;

void NestWriter::emit(StringRef pattern, Pieces pieces) {
  std::string line = fill(pattern, pieces);
  indent -= line.starts_with("}");
  body += std::string(2 * size_t{indent}, ' ') + line + "\n";
  indent += line.ends_with("{");
}

std::string NestWriter::makeName() { return fill("%v$", {nameCount++}); }

std::string NestWriter::define(StringRef pattern, Pieces pieces) {
  Name name = makeName();
  emit("$ = $", {name, fill(pattern, pieces)});
  return name;
}

std::string NestWriter::constant(int64_t value, DataType of) {
  return define("const $ : $",
                {isSigned(of) || isFloat(of) ? value : std::abs(value), of});
}

std::string NestWriter::apply(StringRef op, const Name &x, const Name &y,
                              DataType of) {
  return define("$ $, $ : $", {op, x, y, of});
}

std::string NestWriter::shift(const Name &index, int64_t amount) {
  return apply(amount < 0 ? "sub" : "add", index,
               constant(std::abs(amount), Index), Index);
}

std::string NestWriter::drawIndex(const Extent &size, Names &used) {
  Names fitting;
  Names any{"%zero"};
  for (const Counter &counter : scope.counters) {
    any.push_back(counter.name);
    if (counter.extent.name == size.name &&
        !llvm::is_contained(used, counter.name))
      fitting.push_back(counter.name);
  }
  Name index = fitting.empty() ? pick(any) : pick(fitting);
  used.push_back(index);
  if (!chance(missRate))
    return index;
  switch (random.below(9)) {
  case 0:
  case 1:
    return shift(index, random.between(-2, 2));
  case 2:
    return apply("sub", shift(size.name, -1), index, Index);
  case 3:
    return apply("mul", index,
                 constant(pick<int64_t>({2, 3, -1, INT64_MIN}), Index), Index);
  case 4:
    return apply(chance(50) ? "div" : "rem", index, constant(2, Index), Index);
  case 5:
    return apply(chance(70) ? "add" : "mul", index, "%p", Index);
  case 6:
    return apply("add", index, pick(any), Index);
  case 7:
    return define("load %keys[$] : index", {index});
  default:
    return pick(any);
  }
}

std::string NestWriter::flatten(const Name &row, const Extent &width,
                                const Name &column) {
  Name stride = width.name;
  bool isNarrow = chance(30);
  if (chance(missRate))
    stride = chance(40)   ? shift(stride, random.between(-1, 2))
             : chance(60) ? "%p"
                          : constant(isNarrow ? INT32_MIN : INT64_MIN, Index);
  Names parts{row, stride, column};
  DataType of = isNarrow ? I32 : Index;
  for (Name &part : parts)
    part = define("cast $ : index to $", {part, of});
  Name sum = apply("add", apply("mul", parts[0], parts[1], of), parts[2], of);
  return define("cast $ : $ to index", {sum, of});
}

/// `indices` are the first ones, if they are already chosen.
std::string NestWriter::drawElement(const Table &table, Names indices) {
  Names used = indices;
  indices.resize(std::min(indices.size(), table.sizes.size()));
  while (indices.size() < table.sizes.size())
    indices.push_back(drawIndex(table.sizes[indices.size()], used));
  if (table.isFlat && chance(80))
    return fill("$[$]",
                {table, flatten(indices[0], table.sizes[1], indices[1])});
  if (table.isFlat)
    return fill("$[$]", {define("reshape $ sizes [$] : $[?]",
                                {table, table.sizes, type}),
                         indices});
  if (indices.size() == 2 && chance(10))
    return fill(
        "$[$]",
        {define("pick $[$] : $[?, ?]", {table, indices[0], type}), indices[1]});
  if (indices.size() == 2 && chance(5))
    return fill("$[$, $]",
                {define("transpose $ axes [1, 0] : $[?, ?]", {table, type}),
                 indices[1], indices[0]});
  if (indices.size() == 1 && chance(5))
    return fill("$[$]", {define("slice $ offsets [$] sizes [$] : $[?]",
                                {table, chance(50) ? "%p" : "%zero",
                                 table.sizes[0], type}),
                         indices});
  return fill("$[$]", {table, indices});
}

/// Mostly one whose axes the counters at hand can all index.
NestWriter::Table NestWriter::drawTable(bool isWritten) {
  bool wantsWritable = isWritten || chance(missRate + 5);
  std::vector<Table> fitting;
  std::vector<Table> any;
  for (const Table &table : scope.tables) {
    if (table.isWritable != wantsWritable)
      continue;
    any.push_back(table);
    if (llvm::all_of(table.sizes, [&](const Extent &size) {
          return llvm::any_of(scope.counters, [&](const Counter &counter) {
            return counter.extent.name == size.name;
          });
        }))
      fitting.insert(fitting.end(), 1 + 2 * table.sizes.size(), table);
  }
  return pick(fitting.empty() ? any : fitting);
}

std::string NestWriter::load(const Element &element) {
  return define("load $ : $", {element, type});
}

void NestWriter::store(const Name &value, const Element &element) {
  emit("store $, $ : $", {value, element, type});
}

std::string NestWriter::drawValue(unsigned depth) {
  if (!scope.values.empty() && chance(45))
    return chance(60) ? scope.values.back() : pick(scope.values);
  if (depth < 2 && chance(45))
    return define("$ $, $ : $",
                  {pick<StringRef>({"mul", "mul", "add", "sub"}),
                   drawValue(depth + 1), drawValue(depth + 1), type});
  if (!scope.counters.empty() && chance(8))
    return define("cast $ : index to $", {pick(scope.counters), type});
  return load(drawElement(drawTable(false)));
}

std::string NestWriter::drawCondition() {
  StringRef test = pick<StringRef>({"lt", "le", "gt", "ge", "ne", "eq"});
  if (scope.counters.empty() || chance(65))
    return define("$ $, $ : $", {test, drawValue(2),
                                 constant(random.between(0, 5), type), type});
  return define("$ $, $ : index",
                {test, scope.counters.back(),
                 chance(60) ? pick(scope.counters).name : Name("%p")});
}

std::string NestWriter::drawCombiner() {
  if (chance(60))
    return "add";
  if (isExact)
    return pick<Name>({"sub", "min", "max"});
  if (isFloat(type))
    return pick<Name>({"sub", "mul", "min", "max", "minnum", "maxnum"});
  return pick<Name>({"sub", "mul", "min", "max", "and", "or", "xor"});
}

/// One or two terms on a running value, perhaps under a guard.
std::string NestWriter::combine(const Name &running, const Name &combiner) {
  auto step = [&](const Name &from) {
    Name term = drawValue();
    bool isSwapped = chance(combiner == "sub" ? missRate : 30);
    return apply(combiner, isSwapped ? term : from, isSwapped ? from : term,
                 type);
  };
  switch (random.below(10)) {
  case 0:
    return step(step(running));
  case 1:
    return define("select $, $, $ : $",
                  {drawCondition(), step(running), running, type});
  case 2: {
    Name result = define("if $ -> $ {", {drawCondition(), type});
    emit("yield $ : $", {step(running), type});
    emit("} else {");
    emit("yield $ : $", {chance(70) ? running : step(running), type});
    emit("}");
    return result;
  }
  default:
    return step(running);
  }
}
