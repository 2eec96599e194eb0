// The half of the builder that opens and closes functions and regions.

#include "ir/Structure.h"
#include "ir/dyn/State.h"

#include "llvm/ADT/StringExtras.h"

namespace vyre::dyn {

using Types = std::vector<Type>;

static constexpr Type indexType{DataType::Index};

static Types getTypes(const Values &values) {
  Types types;
  for (Value value : values)
    types.push_back(value.type);
  return types;
}

static std::string formatTypes(const Values &values) {
  auto format = [](Value value) { return value.type.str(); };
  return "(" + llvm::join(llvm::map_range(values, format), ", ") + ")";
}

static std::string quote(Opcode opcode) {
  return "'" + std::string(findOpRecord(opcode)->name) + "'";
}

/// How many regions an op has; 0 for none.
static unsigned countRegions(Opcode opcode) {
  static constexpr std::pair<Opcode, unsigned> counts[] = {
      {Opcode::Func, 1},     {Opcode::For, 1},      {Opcode::While, 2},
      {Opcode::If, 2},       {Opcode::Map, 1},      {Opcode::Reduce, 2},
      {Opcode::Scan, 3},     {Opcode::Contract, 2}, {Opcode::Scatter, 2},
      {Opcode::Pairwise, 2}, {Opcode::Dispatch, 1}};
  for (auto [known, count] : counts)
    if (known == opcode)
      return count;
  return 0;
}

static bool isForm(Opcode opcode) {
  return countRegions(opcode) != 0 &&
         findOpRecord(opcode)->kind == NodeKind::Parallel;
}

static bool isLoop(Opcode opcode) {
  return opcode == Opcode::For || opcode == Opcode::While;
}

static bool isInTest(const OpenOp &op) {
  return op.node.opcode == Opcode::While && op.node.regions.size() == 1;
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

Values Builder::State::openOp(Node node, const Types &arguments) {
  if (getFunction().open.size() >= maxNesting) {
    fail(getNestingError(location));
    return {};
  }
  node.location = location;
  getFunction().open.push_back({std::move(node)});
  return openRegion(arguments);
}

Values Builder::State::openRegion(const Types &arguments) {
  getOpen().region = getFunction().ids.take();
  Region &region = getOpen().node.regions.emplace_back();
  for (Type type : arguments)
    region.arguments.push_back(define(type, ExprKind::Argument));
  return region.arguments;
}

bool Builder::State::closeRegion(const Values &yielded) {
  Opcode opcode = getOpen().node.opcode;
  bool isTest = isInTest(getOpen());
  if (isTest && getTypes(yielded) != Types{{DataType::Bool}})
    return fail("the test of a 'while' gives " + formatTypes(yielded) +
                ", but needs (bool)");
  if (isTest || isForm(opcode))
    getNodes().push_back({.opcode = isTest ? Opcode::Condition : Opcode::Yield,
                          .operands = yielded,
                          .location = location});
  else if (!yielded.empty())
    return fail(quote(opcode) + " takes no values; assign them to variables");
  return true;
}

/// Runs what follows a jump in `body` only if the jump was not taken.
static Status addSkipping(Nodes &body, Variable skipped, Ids &ids,
                          const Location &location) {
  Nodes start;
  Appender atStart{start, ids, location};
  atStart.declare(skipped, atStart.constant(DataType::Bool, 0));
  body.insert(body.begin(), start.begin(), start.end());
  return skipAfterJumps(body, skipped, ids);
}

Values Builder::State::closeOp() {
  OpenFunction &function = getFunction();
  OpenOp closed = std::move(getOpen());
  function.open.pop_back();
  Node &node = closed.node;
  // The `else` may be left out, and so may the combiner of a `contract`.
  if (node.opcode == Opcode::If || node.opcode == Opcode::Contract)
    node.regions.resize(2);
  if (node.regions.size() < countRegions(node.opcode)) {
    fail(quote(node.opcode) + " has a further region, which 'next' opens");
    return {};
  }

  if (closed.exits.skipped.id)
    if (Status added =
            addSkipping(node.regions.back().nodes, closed.exits.skipped,
                        function.ids, node.location);
        !added)
      fail(added.error());
  if (closed.exits.stopped.id)
    stopAfterJumps(node, closed.exits.stopped,
                   {getNodes(), function.ids, node.location});
  if (node.opcode == Opcode::Reduce || node.opcode == Opcode::Contract)
    for (Type type : closed.element)
      node.results.push_back(define(type));
  getNodes().push_back(std::move(node));
  return getNodes().back().results;
}

void Builder::beginIf(Value condition, Site site) {
  if (state->enter(site, {condition}))
    state->openOp({Opcode::If, {condition}}, {});
}

Value Builder::beginFor(Value lower, Value upper, std::optional<Value> step,
                        Site site) {
  Values bounds{lower, upper};
  if (step)
    bounds.push_back(*step);
  if (!state->enter(site, bounds))
    return {};
  if (getTypes(bounds) == Types(bounds.size(), indexType))
    return state->openOp({Opcode::For, bounds}, {indexType})[0];
  state->fail("'for' counts in index values, but has " + formatTypes(bounds));
  return {};
}

void Builder::beginWhile(Site site) {
  if (state->enter(site))
    state->openOp({Opcode::While}, {});
}

Values Builder::beginForm(Opcode opcode, Values extents, Values operands,
                          Attributes attributes, Site site) {
  if (!state->enter(site, extents) || !state->enter(site, operands))
    return {};
  bool folds = opcode == Opcode::Reduce || opcode == Opcode::Contract;
  bool stores = opcode == Opcode::Scatter || opcode == Opcode::Pairwise;
  if (!isForm(opcode))
    state->fail("'beginForm' takes a parallel form or a 'dispatch'");
  else if (!folds && !stores && !operands.empty())
    state->fail(quote(opcode) + " takes no operands but its extents");
  if (!state->status)
    return {};

  if (!attributes.order && (folds || opcode == Opcode::Scatter))
    attributes.order =
        opcode == Opcode::Reduce ? Order::Adjacent : Order::Sequential;
  size_t rank = opcode == Opcode::Pairwise
                    ? 2
                    : extents.size() + attributes.numbers.size();
  llvm::append_range(extents, operands);
  Values indices = state->openOp({.opcode = opcode,
                                  .operands = std::move(extents),
                                  .numbers = std::move(attributes.numbers),
                                  .text = std::move(attributes.text),
                                  .order = attributes.order},
                                 Types(rank, indexType));
  for (Value operand : operands)
    state->getOpen().element.push_back({operand.type.element});
  return indices;
}

Values Builder::next(const Values &yielded, Site site) {
  if (!state->enter(site, yielded))
    return {};
  OpenOp &op = state->getOpen();
  size_t closed = op.node.regions.size();
  if (closed == countRegions(op.node.opcode)) {
    state->fail(quote(op.node.opcode) + " has no further region");
    return {};
  }
  if (!state->closeRegion(yielded))
    return {};
  if (op.node.opcode == Opcode::Scan && closed == 1)
    op.element = getTypes(yielded);
  // A combiner receives two elements, and the `then` of a scan indices and one.
  Types arguments =
      closed == 1 ? op.element : getTypes(op.node.regions[0].arguments);
  llvm::append_range(arguments, op.element);
  return state->openRegion(arguments);
}

Values Builder::end(const Values &yielded, Site site) {
  if (!state->enter(site, yielded))
    return {};
  if (state->getFunction().open.size() > 1)
    return state->closeRegion(yielded) ? state->closeOp() : Values();
  state->closeFunction(yielded);
  return {};
}

//===----------------------------------------------------------------------===//
// Jumps
//===----------------------------------------------------------------------===//

bool Builder::State::checkReach(size_t depth, const std::string &what) {
  for (const OpenOp &op : llvm::drop_begin(getFunction().open, depth + 1))
    if (isForm(op.node.opcode))
      return fail("a region of " + quote(op.node.opcode) + " cannot " + what +
                      " it",
                  {{"its iterations may run at once; a 'for' runs them in turn",
                    op.node.location}});
  return true;
}

/// Leaves the trip of the loop at `depth` or, at 0, the function.
void Builder::State::jump(size_t depth, bool stops) {
  if (!checkReach(depth, "jump out of"))
    return;
  auto raise = [&](Variable &flag) {
    if (!flag.id)
      flag.id = getFunction().ids.take();
    append().write(flag, append().constant(DataType::Bool, 1));
  };
  for (OpenOp &op : llvm::drop_begin(getFunction().open, depth)) {
    if (isInTest(op))
      fail("the test of a 'while' cannot jump");
    if (op.node.opcode != Opcode::If)
      raise(op.exits.skipped);
    if (stops && isLoop(op.node.opcode))
      raise(op.exits.stopped);
  }
  getNodes().push_back(
      {.opcode = depth == 0 ? drafted::leaveFunction : drafted::leaveTrip,
       .location = location});
}

void Builder::State::leaveLoop(bool stops, const std::string &what) {
  for (size_t depth = getFunction().open.size() - 1; depth > 0; --depth)
    if (isLoop(getFunction().open[depth].node.opcode))
      return jump(depth, stops);
  fail("there is no 'for' or 'while' to " + what);
}

void Builder::breakLoop(Site site) {
  if (state->enter(site))
    state->leaveLoop(/*stops=*/true, "break");
}

void Builder::continueLoop(Site site) {
  if (state->enter(site))
    state->leaveLoop(/*stops=*/false, "continue");
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void Builder::beginFunction(std::string name, Site site) {
  if (!state->status)
    return;
  state->locate(site);
  state->functions.push_back(
      {{.name = std::move(name), .location = state->location}});
  state->openOp({Opcode::Func}, {});
}

void Builder::declareGpuLegal(Site site) {
  if (state->enter(site))
    state->getFunction().isGpuLegal = true;
}

void Builder::declareVariant(Variant variant, Site site) {
  if (state->enter(site) &&
      std::exchange(state->getFunction().variant, std::move(variant)))
    state->fail("this function is a variant already");
}

/// Assigns the variables that hold the results of a function that returns
/// early.
bool Builder::State::setResults(const Values &results) {
  OpenFunction &function = getFunction();
  if (!function.returned) {
    function.returned = results;
    function.resultVariables.resize(results.size());
    for (Variable &variable : function.resultVariables)
      variable.id = function.ids.take();
  }
  if (getTypes(results) != getTypes(*function.returned))
    return fail("this returns " + formatTypes(results) +
                ", but an earlier return gives " +
                formatTypes(*function.returned));
  for (auto [value, first, variable] :
       llvm::zip_equal(results, *function.returned, function.resultVariables))
    if (!value.type.isBuffer())
      append().write(variable, value);
    else if (value != first)
      return fail("every return of a function must give the same buffers");
  return true;
}

void Builder::returnEarly(const Values &results, Site site) {
  if (state->enter(site, results) && state->setResults(results))
    state->jump(0, /*stops=*/true);
}

void Builder::State::closeFunction(Values results) {
  OpenFunction &function = getFunction();
  Region &body = getOpen().node.regions[0];
  if (function.returned) {
    if (!alwaysJumps(body.nodes) && !setResults(results))
      return;
    if (Status added = addSkipping(body.nodes, getOpen().exits.skipped,
                                   function.ids, location);
        !added) {
      fail(added.error());
      return;
    }
    Nodes start;
    Appender atStart{start, function.ids, location};
    results = *function.returned;
    for (auto [result, variable] :
         llvm::zip_equal(results, function.resultVariables))
      if (!result.type.isBuffer()) {
        atStart.declare(variable, atStart.constant(result.type.element, 0));
        result = append().read(variable, result.type.element);
      }
    body.nodes.insert(body.nodes.begin(), start.begin(), start.end());
  }

  for (Value result : results)
    function.signature.results.push_back({result.type.element,
                                          result.type.isBuffer(),
                                          result.type.rank.value_or(0)});
  body.nodes.push_back({.opcode = Opcode::Return,
                        .operands = std::move(results),
                        .location = location});
  body.arguments = function.parameters;
  llvm::append_range(body.arguments,
                     llvm::make_second_range(function.namedSizes));
  removeVariables(body, function.ids);
  module.functions.push_back({std::move(function.signature), std::move(body),
                              function.isGpuLegal,
                              std::move(function.variant)});
  functions.pop_back();
}

} // namespace vyre::dyn
