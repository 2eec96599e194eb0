// The parallel forms. Before its body, a form claims a few writable arrays, and
// gives each iteration a part of each, or nothing but atomics on it. All other
// arrays become read-only, and other views of a claimed one go out of sight.

#include "conform/cases/random/Writer.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

std::vector<Writer::Claim> Writer::drawClaims() {
  std::vector<Claim> claims;
  do {
    auto isDivisible = [](const Array &array) {
      return array.isInjective && !array.getFreeAxes().empty();
    };
    std::optional<Array> array = findArray([&](const Array &each) {
      return each.isWritable && (isDivisible(each) || each.takesAtomics()) &&
             (claims.empty() || each.root != claims[0].array.root);
    });
    if (!array)
      break;
    claims.push_back(
        {*array, array->takesAtomics() && (!isDivisible(*array) || chance(35)),
         chance(10), static_cast<unsigned>(random.below(24))});
  } while (claims.size() < 2 && chance(40));
  return claims;
}

Scalar Writer::flatten(const Box &box) {
  Scalar position{box.front().name, DataType::Index};
  for (const Counter &counter : llvm::drop_begin(box))
    position = apply(
        "add", apply("mul", position, {counter.extent.name, DataType::Index}),
        {counter.name, DataType::Index});
  return position;
}

void Writer::hideRoot(unsigned root) {
  std::erase_if(scope.arrays,
                [&](const Array &array) { return array.root == root; });
}

void Writer::grant(llvm::ArrayRef<Claim> claims, const Box &box,
                   bool mayWrite) {
  for (const Claim &claim : claims)
    hideRoot(claim.array.root);
  for (const Claim &claim : claims) {
    Array array = claim.array;
    std::vector<size_t> axes = array.getFreeAxes();
    if (claim.isTransposed)
      std::ranges::reverse(axes);
    if (claim.isContended) {
      array.isContended = true;
      array.isReadable = array.isWritable = false;
    } else if (axes.size() < box.size()) {
      array.fixed[axes.front()] = flatten(box).name;
    } else {
      for (auto [axis, counter] : llvm::zip(axes, box))
        array.fixed[axis] = counter.name;
      static constexpr std::pair<const char *, int64_t> permutations[] = {
          {"add", 1}, {"sub", 2}, {"mul", 2}, {"xor", 1}};
      std::string &last = array.fixed[axes[box.size() - 1]];
      if (claim.permutation < std::size(permutations)) {
        auto [op, operand] = permutations[claim.permutation];
        last = apply(op, {last, DataType::Index}, index(operand)).name;
      }
    }
    scope.arrays.push_back(array);
  }
  for (Array &array : scope.arrays) {
    array.isWritable &=
        mayWrite && llvm::any_of(claims, [&](const Claim &claim) {
          return claim.array.root == array.root;
        });
    array.isContended &= mayWrite;
  }
  std::erase_if(scope.arrays, [](const Array &array) {
    return !array.isReadable && !array.isWritable && !array.isContended;
  });
}

/// On the host, each trip of a loop around a form launches kernels.
bool Writer::mayStartForm() const {
  return !scope.inCombiner && (scope.inParallel || scope.work <= 40);
}

int64_t Writer::getFormLimit() const {
  return scope.inParallel ? getTripLimit() : maxWork / scope.work;
}

Box Writer::makeBox(const Extents &extents, llvm::StringRef stem) {
  Box box;
  for (const Extent &extent : extents)
    box.push_back({makeName(stem), extent});
  return box;
}

Box Writer::drawBox(const std::optional<Array> &output) {
  auto rank = pick<size_t>({1, 1, 1, 1, 1, 1, 1, 2, 2, 3});
  if (output && !output->getFreeAxes().empty() && chance(50))
    rank = output->getFreeAxes().size();
  return makeBox(drawLoopExtents(
      output, rank,
      output ? getFormLimit() : std::min<int64_t>(getFormLimit(), 9000)));
}

/// A backend spreads the outermost form over invocations, unless its order
/// `isSerial`.
void Writer::enterForm(const Box &box, bool isSerial) {
  bool isOutermost = !std::exchange(scope.inParallel, true);
  enterLoop(box);
  if (isOutermost)
    scope.serialWork =
        multiplyBounds(getExtents(box)) / (isSerial ? 1 : 1024) + 1;
}

Scalars Writer::combine(const Scalars &left, const Scalars &right) {
  Scalars results;
  if (left.size() == 2 && chance(60)) {
    Scalar keepsLeft = apply(chance(50) ? "le" : "gt", left[0], right[0]);
    for (auto [x, y] : llvm::zip_equal(left, right))
      results.push_back(
          define(x.type, "select $, $, $ : $", {keepsLeft, x, y, x.type}));
    return results;
  }
  for (auto [x, y] : llvm::zip_equal(left, right)) {
    // A law lets a backend choose the order. Without one it has no choice.
    std::vector<llvm::StringRef> lawful;
    for (const OpInfo &op : getRegistry())
      if (op.hasLaw(AlgebraicLaw::Associative, x.type) && op.inputs.size() == 2)
        lawful.push_back(op.name);
    bool isBool = x.type == DataType::Bool;
    if (!lawful.empty() && chance(25))
      results.push_back(apply(pick(lawful), x, y));
    else if (chance(45))
      results.push_back(apply(isBool ? "xor" : "add", x, y));
    else
      results.push_back(
          apply(isBool ? "lt" : "sub", chance(40) ? x : drawUpdate(x), y));
  }
  return results;
}

/// Ends the body, and writes the combiner up to its closing brace.
void Writer::writeCombiner(const Types &types, const Box &box) {
  Nested nested(scope);
  enterForm(box, /*isSerial=*/true);
  scope.counters.resize(scope.counters.size() - box.size());
  scope.scalars.resize(scope.scalars.size() - box.size());
  // A scan runs it a dozen times for each element.
  scope.work *= 12;
  scope.serialWork *= 12;
  scope.inCombiner = true;
  scope.depth = 2;
  std::erase_if(scope.arrays,
                [](const Array &array) { return !array.isImmutable; });
  Scalars left = makeScalars(types, "a");
  Scalars right = makeScalars(types, "b");
  emit("} combine ($, $) {", {left, right});
  expose(left);
  expose(right);
  emitValues("yield", combine(left, right));
}

bool Writer::writeMap() {
  std::vector<Claim> claims = drawClaims();
  if (!mayStartForm() || claims.empty())
    return false;
  Box box = drawBox(claims.front().array);
  emit("map ($) in ($) {", {box, getExtents(box)});
  Nested nested(scope);
  enterForm(box, /*isSerial=*/false);
  grant(claims, box, /*mayWrite=*/true);
  writeStatements();
  emit("}");
  return true;
}

Scalars Writer::writeReduce(const Types &types) {
  if (!mayStartForm())
    return {};
  Box box = drawBox();
  Scalars inits;
  for (DataType type : types)
    inits.push_back(drawLeaf(type));
  Scalars results = begin(types, "reduce $ ($) in ($) init($ : $) {",
                          {chance(50) ? "halving" : "adjacent", box,
                           getExtents(box), inits, types});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/false);
    bool writes = chance(20);
    grant(writes ? drawClaims() : std::vector<Claim>(), box, writes);
    if (writes)
      writeStatement();
    emitValues("yield", writeBlock(types));
  }
  writeCombiner(types, box);
  emit("}");
  expose(results);
  return results;
}

Scalars Writer::writeContract(const Types &types) {
  if (!mayStartForm())
    return {};
  Box box = drawBox();
  bool isFused = llvm::all_of(types, isFloat) && chance(60);
  Scalars inits;
  Types yielded;
  for (DataType type : types) {
    inits.push_back(drawLeaf(type));
    yielded.insert(yielded.end(), isFused ? 2 : 1, type);
  }
  Scalars results = begin(types, "contract $ ($) in ($) init($ : $) {",
                          {chance(50) ? "blocked" : "sequential", box,
                           getExtents(box), inits, types});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/true);
    grant({}, box, /*mayWrite=*/false);
    emitValues("yield", writeBlock(yielded));
  }
  if (!isFused)
    writeCombiner(types, box);
  emit(isFused ? "} fused" : "}");
  expose(results);
  return results;
}

bool Writer::writeScan() {
  std::vector<Claim> claims = drawClaims();
  if (!mayStartForm() || claims.empty())
    return false;
  Box box = drawBox(claims.front().array);
  Types types = drawTypes(claims.front().array.type);
  emit("scan ($) in ($) {", {box, getExtents(box)});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/false);
    grant(claims, box, /*mayWrite=*/false);
    emitValues("yield", writeBlock(types));
  }
  writeCombiner(types, box);

  Nested nested(scope);
  box = makeBox(getExtents(box));
  Scalars prefix = makeScalars(types, "prefix");
  emit("} then ($, $) {", {box, prefix});
  enterForm(box, /*isSerial=*/false);
  grant(claims, box, /*mayWrite=*/true);
  expose(prefix);
  if (Array output = scope.arrays[scope.arrays.size() - claims.size()];
      output.isWritable)
    emit("store $, $[$] : $",
         {prefix.front(), output, drawIndices(output), output.type});
  if (claims.front().isContended || claims.size() > 1 || chance(20))
    writeStatement();
  emit("}");
  return true;
}

/// One or two arrays of one rank that a form may accumulate into, or none.
std::vector<Array> Writer::findDestinations(std::optional<size_t> rank) {
  std::vector<Array> found;
  do {
    std::optional<Array> array = findWholeArray([&](const Array &each) {
      size_t free = each.getFreeAxes().size();
      return each.isReadable && each.isWritable && each.isInjective &&
             rank.value_or(free) == free &&
             (found.empty() || each.root != found[0].root);
    });
    if (!array)
      break;
    rank = array->sizes.size();
    found.push_back(*array);
  } while (found.size() < 2 && chance(50));
  return found;
}

/// "into(%y : f32[?])", and the element types.
static std::pair<std::string, Types>
describeDestinations(const std::vector<Array> &destinations) {
  std::vector<std::string> bufferTypes;
  Types types;
  for (const Array &array : destinations) {
    bufferTypes.push_back(array.formatType());
    types.push_back(array.type);
  }
  return {fill("into($ : $)", {destinations, bufferTypes}), types};
}

bool Writer::writeScatter() {
  if (!mayStartForm())
    return false;
  std::vector<Array> destinations = findDestinations(std::nullopt);
  // A lowering may visit every position.
  if (destinations.empty() ||
      multiplyBounds(destinations[0].sizes) > getFormLimit())
    return false;
  auto [into, types] = describeDestinations(destinations);
  Box box = drawBox();
  // Inside another form, a blocked scatter rereads its sources for each
  // position.
  int64_t positions =
      scope.inParallel ? multiplyBounds(destinations[0].sizes) : 1;
  bool isBlocked = chance(50) && multiplyBounds(getExtents(box)) * positions <=
                                     getFormLimit();
  emit("scatter $ ($) in ($) $ {",
       {isBlocked ? "blocked" : "sequential", box, getExtents(box), into});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/true);
    if (isBlocked)
      scope.serialWork *= positions;
    grant({}, box, /*mayWrite=*/false);
    for (const Array &array : destinations)
      hideRoot(array.root);
    Scalars yielded;
    for (const Extent &size : destinations[0].sizes) {
      // Few positions, so that many terms meet at each.
      Scalar position = chance(50) ? drawIndex(size) : draw(DataType::Index);
      yielded.push_back(
          chance(25) ? position
                     : apply("and", position, index(random.between(1, 7))));
    }
    llvm::append_range(yielded, writeBlock(types));
    emitValues("yield", yielded);
  }
  writeCombiner(types, box);
  emit("}");
  return true;
}

bool Writer::writePairwise() {
  if (!mayStartForm())
    return false;
  std::vector<Array> destinations = findDestinations(1);
  if (destinations.empty())
    return false;
  auto [into, types] = describeDestinations(destinations);
  Extent count =
      drawLoopExtents(destinations[0], 1, scope.work == 1 ? 70 : 17).front();
  Box box = makeBox({count, count});
  emit("pairwise ($) in ($) $ {", {box, count, into});
  {
    Nested nested(scope);
    enterForm(box, /*isSerial=*/true);
    grant({}, box, /*mayWrite=*/false);
    Scalars terms = writeBlock(types);
    llvm::append_range(terms, draw(types));
    emitValues("yield", terms);
  }
  writeCombiner(types, box);
  emit("}");
  return true;
}
