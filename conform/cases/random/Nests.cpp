// The loops and the statements of a random loop nest.

#include "conform/cases/random/Nests.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;
using llvm::StringRef;
using enum DataType;

/// The most trips of a nest. All may run in one invocation.
static constexpr int64_t maxNestWork = 7'000;
static constexpr unsigned maxNameCount = 110;

NestWriter::NestWriter(Random &random, Track track, bool isExact)
    : random(random), isExact(isExact),
      type(isExact                 ? F64
           : track == Track::Float ? pick<DataType>({F32, F32, F64})
                                   : pick<DataType>({I32, I32, U8, I64})),
      missRate(pick<unsigned>({0, 5, 12, 30})) {}

bool NestWriter::hasRoom() const {
  return scope.counters.size() < 3 && nameCount < maxNameCount &&
         scope.work * (extents.back().bound + 3) <= maxNestWork;
}

/// Mostly one that no loop around has yet.
Extent NestWriter::drawExtent() {
  Extents choices;
  for (const Extent &extent : extents)
    if (scope.work * (extent.bound + 3) <= maxNestWork)
      choices.insert(choices.end(),
                     llvm::any_of(scope.counters,
                                  [&](const Counter &counter) {
                                    return counter.extent.name == extent.name;
                                  })
                         ? 1
                         : 3,
                     extent);
  return choices.empty() ? extents.back() : pick(choices);
}

/// An extreme and where it was, in each way that the test can be spelled.
NestWriter::Carry NestWriter::drawChoice() {
  Scalars inits{{drawValue(2), type}, {constant(-1, Index), Index}};
  inits.resize(random.between(1, 2), inits[0]);
  return {inits, [this](const Scalars &best) {
            Names offered{drawValue(), scope.counters.back().name};
            bool isSwapped = chance(30);
            Name takes = apply(pick<StringRef>({"lt", "le", "gt", "ge"}),
                               isSwapped ? best[0].name : offered[0],
                               isSwapped ? offered[0] : best[0].name, type);
            if (chance(10))
              takes = drawCondition();
            if (chance(25))
              takes = apply(chance(70) ? "and" : "or", takes, drawCondition(),
                            Bool);
            bool isNegated = chance(30);
            Names next;
            for (auto [old, fresh] : llvm::zip(best, offered))
              next.push_back(define("select $, $, $ : $",
                                    {takes, isNegated ? old.name : fresh,
                                     isNegated ? fresh : old.name, old.type}));
            return next;
          }};
}

NestWriter::Carry NestWriter::drawCarry() {
  if (chance(20))
    return drawChoice();
  Scalars init{{chance(60) ? constant(0, type) : drawValue(2), type}};
  if (chance(8))
    return {init, [this](const Scalars &) { return Names{drawValue()}; }};
  if (chance(12)) {
    // A derived counter, or the count of a compaction.
    Name step = chance(70) ? constant(random.between(-1, 2), Index) : "%p";
    return {{{"%zero", Index}}, [this, step](const Scalars &at) {
              Name next = apply("add", at[0].name, step, Index);
              if (chance(60)) {
                store(drawValue(), drawElement(drawTable(true), {at[0].name}));
                return Names{next};
              }
              Name keeps = drawCondition();
              emit("if $ {", {keeps});
              store(drawValue(), drawElement(drawTable(true), {at[0].name}));
              emit("}");
              return Names{
                  define("select $, $, $ : index", {keeps, next, at[0]})};
            }};
  }
  Name combiner = drawCombiner();
  return {init, [this, combiner](const Scalars &running) {
            if (chance(15) && hasRoom()) {
              writeLoop(drawExtent(),
                        {{running,
                          [&](const Scalars &inner) {
                            return Names{combine(inner[0].name, combiner)};
                          }}},
                        [] {});
              Name total = scope.values.back();
              scope.values.pop_back();
              return Names{total};
            }
            if (chance(missRate))
              scope.values.push_back(running[0].name);
            Name next = combine(running[0].name, combiner);
            if (chance(20))
              store(chance(70) ? next : running[0].name,
                    drawElement(drawTable(true)));
            return Names{next};
          }};
}

/// The loop's results join the values at hand.
void NestWriter::writeLoop(const Extent &extent,
                           const std::vector<Carry> &carries,
                           llvm::function_ref<void()> writeBody) {
  Name lower = "%zero";
  Name upper = extent.name;
  if (chance(12))
    lower = constant(random.between(-1, 2), Index);
  if (chance(12))
    upper = chance(70) ? shift(upper, random.between(-2, 1))
                       : define("min $, $ : index",
                                {apply("max", "%p", constant(-2, Index), Index),
                                 shift(upper, 2)});
  for (const Counter &outer : scope.counters)
    if (outer.extent.name == extent.name && chance(45))
      (chance(50) ? lower : upper) = shift(outer.name, random.between(0, 1));

  Scalars carried;
  Names bindings;
  Scalars outputs;
  for (const Carry &carry : carries)
    for (const Scalar &init : carry.inits) {
      carried.push_back({makeName(), init.type});
      outputs.push_back({makeName(), init.type});
      bindings.push_back(fill("$ = $ : $", {carried.back(), init, init.type}));
    }
  Name counter = makeName();
  Scalars next;
  bool isWhile = chance(15);
  if (isWhile) {
    DataType of = chance(50) ? I32 : Index;
    bool descends = chance(25);
    Names ends{define("cast $ : index to $", {descends ? upper : lower, of}),
               define("cast $ : index to $", {descends ? lower : upper, of})};
    Scalars tested{{makeName(), of}};
    llvm::append_range(tested, carried);
    bindings.insert(bindings.begin(),
                    fill("$ = $ : $", {tested[0], ends[0], of}));
    outputs.insert(outputs.begin(), {makeName(), of});
    emit("$ = while ($) {", {outputs, bindings});
    StringRef test = descends ? pick<StringRef>({"gt", "ge"})
                              : pick<StringRef>({"lt", "lt", "le"});
    emit("condition $, $ : $",
         {apply(test, tested[0].name, ends[1], of), tested, getTypes(tested)});
    Names passed;
    for (Scalar &value : tested) {
      value.name = makeName();
      passed.push_back(fill("$ : $", {value, value.type}));
    }
    emit("} do ($) {", {passed});
    carried.assign(tested.begin() + 1, tested.end());
    counter = define("cast $ : $ to index", {tested[0], of});
    next.push_back({apply(descends ? "sub" : "add", tested[0].name,
                          constant(chance(85) ? 1 : 2, of), of),
                    of});
  } else {
    Name step =
        chance(92) ? "" : " step " + constant(random.between(1, 3), Index);
    emit("$for $ = $ to $$$ {",
         {outputs.empty() ? "" : fill("$ = ", {outputs}), counter, lower, upper,
          step, outputs.empty() ? "" : fill(" carry($)", {bindings})});
  }
  {
    llvm::SaveAndRestore outer(scope);
    scope.counters.push_back({counter, extent});
    scope.work *= extent.bound + 3;
    writeBody();
    auto from = carried.begin();
    for (const Carry &carry : carries) {
      Scalars own(from, from + std::ssize(carry.inits));
      from += std::ssize(carry.inits);
      for (auto [name, value] : llvm::zip_equal(carry.step(own), own))
        next.push_back({name, value.type});
    }
    if (!next.empty())
      emit("yield $ : $", {next, getTypes(next)});
  }
  emit("}");
  for (const Scalar &output : llvm::drop_begin(outputs, isWhile)) {
    scope.values.push_back(output.type == type
                               ? output.name
                               : define("cast $ : index to $", {output, type}));
    if (indent == 1)
      results.push_back(output);
  }
}

void NestWriter::writeNest(std::vector<Carry> carries) {
  while (chance(carries.empty() ? 40 : 20))
    carries.push_back(drawCarry());
  bool hasResults = !carries.empty();
  writeLoop(drawExtent(), carries, [&] {
    for (bool more = !hasResults || chance(35); more; more = chance(30))
      writeStatement();
  });
  if (hasResults && indent > 1)
    store(drawValue(), drawElement(drawTable(true)));
}

void NestWriter::writeUpdate(const Element &element) {
  store(combine(load(element), drawCombiner()), element);
}

void NestWriter::writeInOrder(const Extent &extent,
                              llvm::function_ref<void(Name)> writeBody) {
  writeLoop(extent, {}, [&] { writeBody(scope.counters.back().name); });
}

/// A row that is filled and then read: allocated here, outside, or by the
/// caller.
void NestWriter::writeScratch() {
  Extent extent = drawExtent();
  Table row{chance(50) ? "%row" : "%w", {extent}, false};
  if (chance(40))
    row.name =
        define("alloc [$] : $", {scope.counters.empty() || chance(70)
                                     ? extent.name
                                     : shift(scope.counters.back().name, 1),
                                 type});
  auto fillRow = [&] {
    writeInOrder(extent, [&](const Name &index) {
      store(drawValue(), fill("$[$]", {row, index}));
    });
  };
  if (!chance(missRate))
    fillRow();
  llvm::SaveAndRestore outer(scope);
  scope.tables.insert(scope.tables.end(), 4, row);
  if (chance(30))
    writeInOrder(extent, [&](const Name &index) {
      writeUpdate(fill("$[$]", {row, index}));
    });
  writeLoop(extent, {drawCarry()}, [&] {
    scope.values.push_back(load(drawElement(row)));
    if (chance(40))
      writeStatement();
  });
  store(drawValue(), drawElement(drawTable(true)));
}

/// Each pair updates both of its elements.
void NestWriter::writePairs() {
  const Extent &extent = extents[1];
  Names pair{makeName(), makeName()};
  emit("for $ = %zero to $ {", {pair[0], extent});
  if (chance(70))
    emit("for $ = $ to $ {",
         {pair[1], shift(pair[0], chance(missRate) ? 0 : 1), extent});
  else
    emit("for $ = %zero to $ {", {pair[1], pair[0]});
  llvm::SaveAndRestore outer(scope);
  for (const Name &counter : pair)
    scope.counters.push_back({counter, extent});
  Name term = drawValue();
  for (auto [counter, op] : llvm::zip(pair, std::array{"add", "sub"})) {
    Element element = fill("%w[$]", {counter});
    store(apply(op, load(element), term, type), element);
  }
  emit("}");
  emit("}");
}

void NestWriter::writeStatement() {
  if (hasRoom() && (scope.counters.empty() || chance(55))) {
    if (!scope.counters.empty() && chance(25))
      return writeScratch();
    return writeNest();
  }
  Table table = drawTable(true);
  switch (random.below(12)) {
  case 0:
  case 1:
  case 2:
    return writeUpdate(drawElement(table));
  case 3:
  case 4: {
    Names used;
    Name key = define("load %keys[$] : index", {drawIndex(extents[0], used)});
    return writeUpdate(drawElement(table, {key}));
  }
  case 5: {
    llvm::SaveAndRestore outer(scope);
    emit("if $ {", {drawCondition()});
    writeStatement();
    if (chance(30)) {
      scope = outer.get();
      emit("} else {");
      writeStatement();
    }
    return emit("}");
  }
  case 6: {
    // An extreme that is kept in memory, and something beside it.
    Element best = drawElement(table);
    Name value = drawValue();
    emit("if $ {", {apply("gt", value, load(best), type)});
    store(value, best);
    if (chance(60))
      store(drawValue(), drawElement(drawTable(true)));
    return emit("}");
  }
  case 7: {
    Name index = scope.counters.back().name;
    Name previous = load(fill("%u[$]", {shift(index, -1)}));
    return store(combine(previous, drawCombiner()), fill("%u[$]", {index}));
  }
  case 8:
    if (chance(15) && !isExact)
      return emit("check $, 1", {drawCondition()});
    [[fallthrough]];
  default:
    scope.values.push_back(drawValue());
    return store(scope.values.back(), drawElement(table));
  }
}

std::string NestWriter::writeProgram() {
  auto [rows, columns, depth] = pick<std::array<int64_t, 3>>(
      {{2300, 0, 0}, {1100, 3, 2}, {40, 17, 5}, {13, 11, 9}, {9, 7, 5}});
  Extent n{"%n", rows, "%n"};
  Extent m{"%m", std::max<int64_t>(columns, 2), "%m"};
  Extent k{"%k", std::max<int64_t>(depth, 2), "%k"};
  extents = {n, m, k};
  scope.tables = {{"%x", {n}, false},         {"%y", {m}, false},
                  {"%a", {n, k}, false},      {"%b", {k, m}, false},
                  {"%c", {n, m}, false},      {"%e", {n, m}, false, true},
                  {"%u", {n}, true},          {"%w", {m}, true},
                  {"%r", {n, m}, true},       {"%s", {m, m}, true},
                  {"%f", {n, m}, true, true}, {"%t", {}, true}};
  Names declared{"%p: index", "%keys: index[%n]"};
  parameters = {{"%p", Index}, {"%keys", Index, Extents{n}}};
  for (const Table &table : scope.tables) {
    Extents sizes = table.sizes;
    if (table.isFlat)
      sizes = {{"%q", std::min<int64_t>(n.bound * m.bound, 600), "%q"}};
    parameters.push_back(
        {table.name, type, sizes,
         table.isWritable ? BufferAccess::ReadWrite : BufferAccess::Read});
    declared.push_back(
        fill("$: $$[$]",
             {table, table.isWritable ? "read_write " : "", type, sizes}));
  }
  emit("%zero = const 0 : index");
  emit("%row = alloc [$] : $", {pick(extents), type});
  for (bool more = true; more; more = chance(25) && hasRoom())
    chance(4) ? writePairs() : writeStatement();
  if (!results.empty())
    emit("return $ : $", {results, getTypes(results)});

  std::string text = fill("vyre.func @main($) -> ($) {\n$}\n",
                          {declared, getTypes(results), body});
  if (isExact || !isFloat(type) || chance(35))
    return text;
  return fill("module attributes {vyre.allow = [$]} {\n$}\n",
              {pick<StringRef>({R"("reassociate")", R"("contract")",
                                R"("reassociate", "contract")",
                                R"("reassociate", "contract")"}),
               text});
}
