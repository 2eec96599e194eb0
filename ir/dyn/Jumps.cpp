// `break`, `continue` and `return` in a language that has none. A jump sets a
// flag for each loop that it leaves; what follows it moves under an `if`, and a
// loop tests its flag before each trip.

#include "ir/Structure.h"
#include "ir/core/Try.h"
#include "ir/dyn/Draft.h"

#include <atomic>

namespace vyre::dyn {

static std::atomic<uint64_t> functionCount;

Ids::Ids() : last(++functionCount << 32) {}

Value Appender::apply(Opcode opcode, Values operands, DataType result,
                      std::vector<int64_t> numbers) const {
  Value value = ids.define({result});
  nodes.push_back({.opcode = opcode,
                   .operands = std::move(operands),
                   .results = {value},
                   .numbers = std::move(numbers),
                   .location = location});
  return value;
}

static Node getAssignment(Opcode opcode, Variable variable, Value value) {
  return {.opcode = opcode,
          .operands = {value},
          .numbers = {static_cast<int64_t>(variable.id)}};
}

void Appender::declare(Variable variable, Value initial) const {
  nodes.push_back(getAssignment(drafted::declare, variable, initial));
}

void Appender::write(Variable variable, Value value) const {
  nodes.push_back(getAssignment(drafted::write, variable, value));
}

void Appender::read(Variable variable, Value result) const {
  nodes.push_back({.opcode = drafted::read,
                   .results = {result},
                   .numbers = {static_cast<int64_t>(variable.id)}});
}

Value Appender::read(Variable variable, DataType type) const {
  Value result = ids.define({type});
  read(variable, result);
  return result;
}

void Appender::unless(Variable flag, Nodes body) const {
  Node branch{.opcode = Opcode::If,
              .operands = {read(flag, DataType::Bool)},
              .regions = std::vector<Region>(2),
              .location = location};
  branch.regions[1].nodes = std::move(body);
  nodes.push_back(std::move(branch));
}

Error getNestingError(Location location) {
  return {ErrorCode::LimitExceeded,
          "regions nest more than " + std::to_string(maxNesting) + " deep",
          std::move(location),
          {{"what follows a break, a continue or a return is one deeper"}}};
}

static bool isLoop(const Node &node) {
  return node.opcode == Opcode::For || node.opcode == Opcode::While;
}

/// Whether control may leave `node` other than by its end.
static bool mayJump(const Node &node, bool inLoop = false) {
  if (node.opcode == drafted::leaveFunction)
    return true;
  if (node.opcode == drafted::leaveTrip)
    return !inLoop;
  for (const Region &region : node.regions)
    for (const Node &inner : region.nodes)
      if (mayJump(inner, inLoop || isLoop(node)))
        return true;
  return false;
}

bool alwaysJumps(const Nodes &nodes) {
  return llvm::any_of(nodes, [](const Node &node) {
    return node.opcode == drafted::leaveFunction ||
           node.opcode == drafted::leaveTrip ||
           (node.opcode == Opcode::If && alwaysJumps(node.regions[0].nodes) &&
            alwaysJumps(node.regions[1].nodes));
  });
}

static Status skip(Nodes &nodes, Variable skipped, Ids &ids, unsigned depth) {
  auto jump = llvm::find_if(nodes, [](const Node &n) { return mayJump(n); });
  if (jump == nodes.end())
    return {};
  if (depth > maxNesting)
    return getNestingError(jump->location);
  Nodes rest(std::make_move_iterator(jump + 1),
             std::make_move_iterator(nodes.end()));
  nodes.erase(jump + 1, nodes.end());

  Node &node = nodes.back();
  if (node.opcode == Opcode::If) {
    // If one arm always jumps, the rest belongs to the other, and needs no
    // flag.
    for (unsigned arm : {0, 1})
      if (alwaysJumps(node.regions[arm].nodes)) {
        llvm::move(rest, std::back_inserter(node.regions[1 - arm].nodes));
        rest.clear();
      }
    for (Region &arm : node.regions)
      VYRE_TRY(skip(arm.nodes, skipped, ids, depth + 1));
  } else if (!isLoop(node)) {
    rest.clear();
  }
  if (rest.empty())
    return {};
  VYRE_TRY(skip(rest, skipped, ids, depth + 1));
  Appender{nodes, ids, node.location}.unless(skipped, std::move(rest));
  return {};
}

/// Keeps the depth of a draft, and so of every recursion over it, bounded.
static Status checkDepth(const Nodes &nodes, unsigned depth) {
  for (const Node &node : nodes)
    for (const Region &region : node.regions) {
      if (depth > maxNesting)
        return getNestingError(node.location);
      VYRE_TRY(checkDepth(region.nodes, depth + 1));
    }
  return {};
}

Status skipAfterJumps(Nodes &body, Variable skipped, Ids &ids) {
  VYRE_TRY(skip(body, skipped, ids, 1));
  return checkDepth(body, 1);
}

/// The same trips as a `for`, whose counter becomes a variable.
static void turnIntoWhile(Node &loop, const Appender &outer) {
  Value upper = loop.operands[1];
  Value step = loop.operands[2];
  Variable counter{outer.ids.take()};
  outer.declare(counter, loop.operands[0]);

  Region test;
  Appender inTest{test.nodes, outer.ids, loop.location};
  Value more =
      inTest.apply(Opcode::Lt, {inTest.read(counter, DataType::Index), upper},
                   DataType::Bool);
  if (step) {
    Value ascends = outer.apply(
        Opcode::Gt, {step, outer.constant(DataType::Index, 0)}, DataType::Bool);
    more = inTest.apply(Opcode::And, {more, ascends}, DataType::Bool);
  }
  test.nodes.push_back({.opcode = Opcode::Condition,
                        .operands = {more},
                        .location = loop.location});

  Region body;
  Appender inBody{body.nodes, outer.ids, loop.location};
  Value index = loop.regions[0].arguments[0];
  inBody.read(counter, index);
  // The counter is below `upper`, so only a longer step can overflow.
  inBody.write(
      counter,
      inBody.apply(step ? Opcode::AddSat : Opcode::Add,
                   {index, step ? step : outer.constant(DataType::Index, 1)},
                   DataType::Index));
  llvm::move(loop.regions[0].nodes, std::back_inserter(body.nodes));

  loop.opcode = Opcode::While;
  loop.operands.clear();
  loop.regions[0] = std::move(test);
  loop.regions.push_back(std::move(body));
}

void stopAfterJumps(Node &loop, Variable stopped, const Appender &outer) {
  outer.declare(stopped, outer.constant(DataType::Bool, 0));
  bool wasFor = loop.opcode == Opcode::For;
  if (wasFor)
    turnIntoWhile(loop, outer);

  Nodes &test = loop.regions[0].nodes;
  Node condition = std::move(test.back());
  test.pop_back();
  Value more = condition.operands[0];
  Appender inTest{test, outer.ids, condition.location};
  if (wasFor || llvm::all_of(test, [](const Node &node) {
        return node.opcode == Opcode::Const;
      })) {
    Value going = inTest.apply(
        Opcode::Not, {inTest.read(stopped, DataType::Bool)}, DataType::Bool);
    more = inTest.apply(Opcode::And, {more, going}, DataType::Bool);
  } else {
    // The user's test may have effects, and must not run after a jump.
    Variable proceed{outer.ids.take()};
    inTest.write(proceed, more);
    Nodes guarded = std::exchange(test, {});
    inTest.declare(proceed, inTest.constant(DataType::Bool, 0));
    inTest.unless(stopped, std::move(guarded));
    more = inTest.read(proceed, DataType::Bool);
  }
  condition.operands = {more};
  test.push_back(std::move(condition));
}

} // namespace vyre::dyn
