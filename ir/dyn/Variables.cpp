// Variables into SSA values. Each `if`, `for` and `while` first carries every
// outer variable that it assigns. Then whatever no op needs is removed again,
// since a loop with a needless carried value would not be the loop that the
// permissions and the lifter look for.

#include "ir/dyn/Draft.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

namespace vyre::dyn {

/// In order of declaration.
using VariableSet = std::set<uint64_t>;

static VariableSet findAssigned(const Node &node) {
  VariableSet assigned;
  VariableSet local;
  for (const Region &region : node.regions)
    walk(region, [&](const Node &inner) {
      if (inner.opcode == drafted::declare)
        local.insert(inner.numbers[0]);
      if (inner.opcode == drafted::write && !local.contains(inner.numbers[0]))
        assigned.insert(inner.numbers[0]);
    });
  return assigned;
}

namespace {
class Renamer {
public:
  explicit Renamer(Ids &ids) : ids(ids) {}

  void rename(Nodes &nodes);
  void findNeeded();
  void prune(Nodes &nodes);

private:
  void carry(Node &node);
  Values getCurrent(const VariableSet &variables);
  void setCurrent(const VariableSet &variables, const Values &values);
  Values redefine(const VariableSet &variables, ExprKind kind);
  Values finish(Region &region, const VariableSet &variables,
                const Node &owner);
  void link(const Values &receivers, const Values &given);
  std::vector<bool> getNeeded(const Values &one, const Values &other) const;

  Ids &ids;
  /// The value of each variable at this point, and of each read so far.
  llvm::DenseMap<uint64_t, Value> current;
  /// For a carried value, those that it may stand for.
  llvm::DenseMap<uint64_t, llvm::SmallVector<uint64_t, 2>> sources;
  llvm::DenseSet<uint64_t> needed;
};
} // namespace

Values Renamer::getCurrent(const VariableSet &variables) {
  Values values;
  for (uint64_t variable : variables)
    values.push_back(current.at(variable));
  return values;
}

void Renamer::setCurrent(const VariableSet &variables, const Values &values) {
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    current[variable] = value;
}

Values Renamer::redefine(const VariableSet &variables, ExprKind kind) {
  Values values = getCurrent(variables);
  for (Value &value : values)
    value = ids.define(value.type, kind);
  setCurrent(variables, values);
  return values;
}

/// Renames a region, and hands the variables to its terminator.
Values Renamer::finish(Region &region, const VariableSet &variables,
                       const Node &owner) {
  rename(region.nodes);
  if (region.nodes.empty() || region.nodes.back().opcode != Opcode::Condition)
    region.nodes.push_back(
        {.opcode = Opcode::Yield, .location = owner.location});
  Values values = getCurrent(variables);
  llvm::append_range(region.nodes.back().operands, values);
  return values;
}

void Renamer::link(const Values &receivers, const Values &given) {
  for (auto [receiver, source] : llvm::zip_equal(receivers, given))
    sources[receiver.id].push_back(source.id);
}

void Renamer::carry(Node &node) {
  VariableSet variables = findAssigned(node);
  Values before = getCurrent(variables);
  if (node.opcode == Opcode::If) {
    Values whenTrue = finish(node.regions[0], variables, node);
    setCurrent(variables, before);
    Values whenFalse = finish(node.regions[1], variables, node);
    node.results = redefine(variables, ExprKind::Result);
    link(node.results, whenTrue);
    link(node.results, whenFalse);
    return;
  }

  llvm::append_range(node.operands, before);
  Values carried = redefine(variables, ExprKind::Argument);
  llvm::append_range(node.regions[0].arguments, carried);
  Values passed = finish(node.regions[0], variables, node);
  link(carried, before);
  if (node.opcode == Opcode::For) {
    link(carried, passed);
    passed = carried;
  } else {
    node.regions[1].arguments = redefine(variables, ExprKind::Argument);
    link(node.regions[1].arguments, passed);
    link(carried, finish(node.regions[1], variables, node));
  }
  node.results = redefine(variables, ExprKind::Result);
  link(node.results, passed);
}

static bool isControlFlow(const Node &node) {
  return llvm::is_contained({Opcode::If, Opcode::For, Opcode::While},
                            node.opcode);
}

void Renamer::rename(Nodes &nodes) {
  for (Node &node : nodes) {
    for (Value &operand : node.operands)
      operand = current.lookup_or(operand.id, operand);
    if (node.opcode == drafted::declare || node.opcode == drafted::write) {
      current[node.numbers[0]] = node.operands[0];
      continue;
    }
    if (node.opcode == drafted::read) {
      Value value = current.at(node.numbers[0]);
      current[node.results[0].id] = value;
      continue;
    }
    for (Value operand : node.operands)
      needed.insert(operand.id);
    if (isControlFlow(node))
      carry(node);
    else
      for (Region &region : node.regions)
        rename(region.nodes);
  }
  std::erase_if(nodes,
                [](const Node &node) { return !findOpRecord(node.opcode); });
}

void Renamer::findNeeded() {
  llvm::SmallVector<uint64_t> pending(needed.begin(), needed.end());
  while (!pending.empty())
    for (uint64_t source : sources.lookup(pending.pop_back_val()))
      if (needed.insert(source).second)
        pending.push_back(source);
}

/// For each of `one`, whether it or its match in `other` is needed.
std::vector<bool> Renamer::getNeeded(const Values &one,
                                     const Values &other) const {
  std::vector<bool> flags(one.size());
  for (size_t i = 0; i < one.size(); ++i)
    flags[i] = needed.contains(one[i].id) || needed.contains(other[i].id);
  return flags;
}

/// Filters the values at the end of each list, which are the carried ones.
static void keep(const std::vector<bool> &flags,
                 std::initializer_list<Values *> lists) {
  for (Values *list : lists) {
    Values all = *list;
    size_t first = all.size() - flags.size();
    list->resize(first);
    for (size_t i = 0; i < flags.size(); ++i)
      if (flags[i])
        list->push_back(all[first + i]);
  }
}

void Renamer::prune(Nodes &nodes) {
  std::erase_if(nodes, [&](const Node &node) {
    return node.opcode == Opcode::Const && !needed.contains(node.results[0].id);
  });
  for (Node &node : nodes) {
    auto received = [&](unsigned i) { return &node.regions[i].arguments; };
    auto yielded = [&](unsigned i) {
      return &node.regions[i].nodes.back().operands;
    };
    if (node.opcode == Opcode::If) {
      keep(getNeeded(node.results, {}),
           {&node.results, yielded(0), yielded(1)});
    } else if (node.opcode == Opcode::For) {
      Values carried(received(0)->begin() + 1, received(0)->end());
      keep(getNeeded(carried, {}),
           {&node.operands, received(0), yielded(0), &node.results});
    } else if (node.opcode == Opcode::While) {
      keep(getNeeded(*received(0), {}),
           {&node.operands, received(0), yielded(1)});
      keep(getNeeded(node.results, *received(1)),
           {yielded(0), received(1), &node.results});
    }
    for (Region &region : node.regions)
      prune(region.nodes);
  }
}

void removeVariables(Region &body, Ids &ids) {
  Renamer renamer(ids);
  renamer.rename(body.nodes);
  renamer.findNeeded();
  renamer.prune(body.nodes);
}

} // namespace vyre::dyn
