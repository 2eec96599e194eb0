// The entry function, and the means of writing text.

#include "conform/cases/random/Writer.h"

#include "dialects/Literal.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;
using llvm::StringRef;

std::string generator::fill(StringRef pattern, Pieces pieces) {
  std::string text;
  for (const Piece &piece : pieces) {
    auto [before, after] = pattern.split('$');
    text += before.str() + piece.text;
    pattern = after;
  }
  return text + pattern.str();
}

Types generator::getTypes(const Scalars &scalars) {
  Types types;
  for (const Scalar &scalar : scalars)
    types.push_back(scalar.type);
  return types;
}

Extents generator::getExtents(const Box &box) {
  Extents extents;
  for (const Counter &counter : box)
    extents.push_back(counter.extent);
  return extents;
}

int64_t generator::multiplyBounds(const Extents &extents) {
  int64_t product = 1;
  for (const Extent &extent : extents)
    product *= std::max<int64_t>(extent.bound, 1);
  return product;
}

bool Writer::choose(std::initializer_list<Choice> choices) {
  std::vector<Choice> left = choices;
  while (true) {
    uint64_t total = 0;
    for (const Choice &choice : left)
      total += choice.weight;
    if (total == 0)
      return false;
    auto choice = left.begin();
    for (uint64_t at = random.below(total); at >= choice->weight; ++choice)
      at -= choice->weight;
    if (choice->attempt())
      return true;
    choice->weight = 0;
  }
}

std::string Writer::makeName(StringRef stem) {
  return fill("%$$", {stem, nameCount++});
}

Scalars Writer::makeScalars(const Types &types, StringRef stem) {
  Scalars scalars;
  for (DataType type : types)
    scalars.push_back({makeName(stem), type});
  return scalars;
}

void Writer::emit(StringRef pattern, Pieces pieces) {
  std::string line = fill(pattern, pieces);
  indent -= line.starts_with("}");
  body += std::string(2 * indent, ' ') + line + "\n";
  indent += line.ends_with("{");
  --fuel;
}

Scalars Writer::begin(const Types &types, StringRef pattern, Pieces pieces) {
  Scalars results = makeScalars(types, "v");
  emit("$$$", {results, results.empty() ? "" : " = ", fill(pattern, pieces)});
  return results;
}

void Writer::expose(const Scalars &scalars) {
  llvm::append_range(scope.scalars, scalars);
}

Scalar Writer::define(DataType type, StringRef pattern, Pieces pieces) {
  expose(begin({type}, pattern, pieces));
  return scope.scalars.back();
}

Scalar Writer::apply(StringRef op, const Scalar &x, const Scalar &y) {
  const SlotInfo &result = lookupOp(op)->outputs.front();
  return define(result.variable == TypeVariable::T ? x.type : result.type,
                "$ $, $ : $", {op, x, y, x.type});
}

void Writer::emitValues(StringRef terminator, const Scalars &values) {
  if (!values.empty())
    emit("$ $ : $", {terminator, values, getTypes(values)});
}

Scalar Writer::constant(DataType type, uint64_t bits) {
  std::string op = fill("const $ : $", {formatLiteral(bits, type), type});
  auto [known, isNew] = scope.constants.try_emplace(op);
  if (isNew)
    known->second = begin({type}, op, {}).front().name;
  return {known->second, type};
}

Writer::Writer(Random &random, Track track)
    : random(random), usesCompositions(chance(20)),
      atomicOffset(random.below(64)) {
  for (DataType type : getDataTypes())
    if (track == Track::Float || !isFloat(type))
      allowedTypes.push_back(type);
  // A few types to a program make its values meet.
  do
    palette = {pick(allowedTypes)};
  while (getTrack(palette.front()) != track);
  for (int64_t more = random.between(0, 2); more != 0; --more)
    palette.push_back(pick(allowedTypes));
}

static std::string formatParameter(const Declaration &parameter) {
  if (!parameter.sizes)
    return fill("$: $", {parameter, parameter.type});
  std::vector<std::string> sizes;
  for (const Extent &size : *parameter.sizes)
    sizes.push_back(size.declared);
  const char *access = parameter.access == BufferAccess::Write ? "write " : "";
  if (parameter.access == BufferAccess::ReadWrite)
    access = "read_write ";
  return fill("$: $$$[$]",
              {parameter, access, parameter.isStrided ? "strided " : "",
               parameter.type, sizes});
}

std::string Writer::writeProgram() {
  // The bounds of n, m and k: from several tiles of a scan to a few vectors.
  auto [n, m, k] = pick<std::array<int64_t, 3>>({{9000, 3, 2},
                                                 {2100, 5, 3},
                                                 {300, 33, 5},
                                                 {70, 33, 9},
                                                 {33, 17, 9},
                                                 {17, 9, 5}});
  Extents named = {{"%n", n, "%n"}, {"%m", m, "%m"}, {"%k", k, "%k"}};
  scope.extents = named;
  for (const Extents &sizes :
       {Extents{named[1], named[2]}, Extents{named[0]},
        chance(50) ? Extents{named[1], named[0]} : Extents{named[0], named[2]}})
    addParameter(drawType(), sizes, BufferAccess::Read);
  for (const Scalar &scalar : makeScalars({drawType(), DataType::Index}, "s")) {
    parameters.push_back({scalar.name, scalar.type});
    expose({scalar});
  }

  int64_t statements = random.between(1, 3);
  int64_t share = random.between(20, 64) / statements;
  if (chance(25)) {
    writeChain();
    --statements;
  }
  for (int64_t i = 0; i < statements; ++i) {
    fuel = static_cast<int>(share);
    if (i == 0 || chance(70))
      addOutput();
    writeStatement();
  }
  fuel = 8;
  Scalars scalars = chance(50) ? draw(drawTypes(drawType())) : Scalars();

  std::vector<std::string> results, types, declared;
  for (const Scalar &scalar : scalars) {
    results.push_back(scalar.name);
    types.emplace_back(getName(scalar.type));
  }
  for (const Array &array : returned) {
    results.push_back(array.name);
    types.push_back(array.formatType());
  }
  if (!results.empty())
    emit("return $ : $", {results, types});
  llvm::transform(parameters, std::back_inserter(declared), formatParameter);
  std::string text = callees + fill("vyre.func @main($) -> ($) {\n$}\n",
                                    {declared, types, body});
  if (!isFloat(palette.front()) || chance(85))
    return text;
  return fill("module attributes {vyre.allow = [$]} {\n$}\n",
              {pick<const char *>({R"("contract")", R"("reassociate")",
                                   R"("reassociate", "contract")"}),
               text});
}
