// Interchange and distribution, which uncover the parallel parts of a serial
// loop.

#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"

#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

/// The most statements of a loop that are ordered by their dependences.
static constexpr size_t maxStatementCount = 128;
static constexpr size_t maxAccessCount = 256;

void lift::inlineBody(MapOp map) {
  Block &work = map.getBody().front();
  map->getBlock()->getOperations().splice(map->getIterator(),
                                          work.getOperations(), work.begin(),
                                          std::prev(work.end()));
  map.erase();
}

Values lift::interchange(Value counter, Versions &versions) {
  ForOp loop = getLoop(counter);
  Block &body = loop.getBody().front();
  auto map = dyn_cast_or_null<MapOp>(getOnlyWork(body));
  if (!map || loop.getNumResults() != 0)
    return {};

  // An index may go outside if no two of its values ever touch one element.
  Dependences facts(loop);
  SmallVector<Access> accesses = facts.getAccesses(map);
  Values moved;
  Values staying;
  for (Value index : map.getBody().getArguments()) {
    size_t assumed = facts.assumptions.size();
    bool moves = isInvariant(getExtent(index), loop) &&
                 !facts.findConflict(accesses, index);
    (moves ? moved : staying).push_back(index);
    if (!moves)
      facts.assumptions.truncate(assumed);
  }
  if (moved.empty())
    return interchangeTriangle(counter, versions);
  versions.require(facts);

  // Plain loops are made, so that each is proved parallel as it ends up.
  IrBuilder builder(loop);
  IRMapping mapping;
  Values extents = llvm::map_to_vector(moved, [&](Value index) {
    return recompute(builder, getExtent(index), loop, mapping);
  });
  Value zero = builder.index(0);
  Values counters{counter};
  builder.setLoc(map.getLoc());
  for (auto [index, extent] : llvm::reverse(llvm::zip(moved, extents))) {
    ForOp inner = getLoop(counters.back());
    builder.setInsertionPoint(inner);
    builder.createFor(zero, extent, {}, [&](Value outer) {
      inner->moveBefore(builder.getInsertionBlock(),
                        builder.getInsertionPoint());
      index.replaceAllUsesWith(outer);
      counters.push_back(outer);
    });
  }
  Block &work = map.getBody().front();
  for (Value index : llvm::reverse(moved)) {
    unsigned axis = cast<BlockArgument>(index).getArgNumber();
    map.getExtentsMutable().erase(axis);
    work.eraseArgument(axis);
  }
  if (staying.empty())
    inlineBody(map);
  hoistInvariants(getLoop(counter));
  return counters;
}

namespace {
/// The statements of a loop, and which must run before which.
class Statements {
public:
  Statements(ForOp loop, Dependences &facts);
  bool isTooLarge() const { return nodes.size() > maxStatementCount; }
  void connect();
  /// Orders the strongly connected parts, and merges neighbours where that
  /// loses nothing. Returns whether splitting the loop so is of any use.
  bool partition();
  Values split();

private:
  enum class Kind : uint8_t { Parallel, Nest, Serial };
  /// An op that is not to be repeated, or a carried value.
  struct Node {
    Operation *op;
    BlockArgument carried = nullptr;
    llvm::BitVector successors = {};
    /// Those of them that depend on an earlier trip.
    llvm::BitVector carriedTo = {};
    /// The results of other statements, and the carried values, that it uses.
    llvm::SmallSetVector<Value, 4> inputs = {};
    size_t part = 0;
  };
  struct Part {
    Kind kind;
    llvm::BitVector nodes;
  };

  size_t getNode(Value value) const;
  void findInputs(Node &node);
  void tie(size_t first, size_t second) {
    nodes[first].successors.set(second);
    nodes[second].successors.set(first);
  }
  void connectAccesses();
  Kind classify(const llvm::BitVector &members) const;

  ForOp loop;
  Dependences &facts;
  SmallVector<Node, 0> nodes;
  DenseMap<Operation *, size_t> byOp;
  SmallVector<Part> parts;
  llvm::SmallDenseSet<unsigned> folded;
};
} // namespace

/// Whether an inner `map` needs a scalar that takes too long to repeat in it.
static bool isCostlyInput(Operation &op, ForOp loop) {
  if (op.getNumResults() != 1 || !isScalarType(op.getResultTypes()[0]) ||
      llvm::none_of(op.getUsers(), [&](Operation *user) {
        return isa<MapOp>(op.getBlock()->findAncestorOpInBlock(*user));
      }))
    return false;
  size_t cost = 0;
  for (Operation *step : getSlice(op.getResults(), loop))
    cost += isPlainOp(step) ? getCost(step) : 0;
  return cost > maxRepeatedCost || isa<IfOp>(op);
}

Statements::Statements(ForOp loop, Dependences &facts)
    : loop(loop), facts(facts) {
  for (BlockArgument carried : loop.getCarried())
    nodes.push_back({nullptr, carried});
  Roots written = getWrittenRoots(loop);
  for (Operation &op : loop.getBody().front().without_terminator()) {
    bool canRepeat =
        isPlainOp(&op) || (isa<LoadOp, IfOp>(op) && !hasLoop(&op) &&
                           getWrittenRoots(&op).empty() &&
                           llvm::none_of(getReadRoots(&op), [&](Value root) {
                             return written.contains(root);
                           }));
    if (!canRepeat || isCostlyInput(op, loop)) {
      byOp[&op] = nodes.size();
      nodes.push_back({&op});
    }
  }
  for (const Reduction &reduction : findReductions(loop))
    folded.insert_range(reduction.positions);
}

size_t Statements::getNode(Value value) const {
  if (auto carried = dyn_cast<BlockArgument>(value))
    return carried.getArgNumber() - 1;
  return byOp.lookup(value.getDefiningOp());
}

void Statements::findInputs(Node &node) {
  llvm::SetVector<Value> seen;
  if (node.op)
    seen.insert_range(getInputs(node.op));
  else
    seen.insert(getYielded(loop.getBody())[getNode(node.carried)]);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value value = seen[next];
    Operation *op = value.getDefiningOp();
    if (!isInside(value, loop) || value == loop.getCounter())
      continue;
    if (op && !byOp.contains(op))
      seen.insert_range(getInputs(op));
    else
      node.inputs.insert(value);
  }
}

void Statements::connectAccesses() {
  SmallVector<std::pair<size_t, Access>> accesses;
  Roots written = getWrittenRoots(loop);
  for (auto [number, node] : llvm::enumerate(nodes))
    if (node.op)
      for (Access &access : facts.getAccesses(node.op))
        if (written.contains(access.root) && !isInside(access.root, loop))
          accesses.emplace_back(number, std::move(access));

  for (const auto &[from, first] : accesses)
    for (const auto &[to, second] : accesses) {
      if (first.root != second.root || (!first.writes && !second.writes))
        continue;
      auto conflicts = [&](Trips trips) {
        return accesses.size() > maxAccessCount ||
               facts.mayConflict(first, second, loop.getCounter(), trips);
      };
      if (from < to && !nodes[from].successors.test(to) &&
          conflicts(Trips::Same))
        nodes[from].successors.set(to);
      if (!nodes[from].carriedTo.test(to) && conflicts(Trips::Earlier))
        nodes[from].carriedTo.set(to);
    }
}

void Statements::connect() {
  for (Node &node : nodes) {
    node.successors.resize(nodes.size());
    node.carriedTo.resize(nodes.size());
  }
  for (auto [number, node] : llvm::enumerate(nodes)) {
    findInputs(node);
    for (Value input : node.inputs) {
      size_t source = getNode(input);
      nodes[source].successors.set(number);
      // Neither a buffer nor a running value is worth passing between loops.
      if (isa<BufferType>(input.getType()) || nodes[source].carried)
        tie(source, number);
    }
  }
  // A load stays with its one user.
  for (auto [number, node] : llvm::enumerate(nodes))
    if (isa_and_nonnull<LoadOp>(node.op) && node.successors.count() == 1)
      tie(number, node.successors.find_first());
  connectAccesses();
  for (Node &node : nodes)
    node.successors |= node.carriedTo;
  for (size_t via = 0; via < nodes.size(); ++via)
    for (Node &node : nodes)
      if (node.successors.test(via))
        node.successors |= nodes[via].successors;
}

Statements::Kind Statements::classify(const llvm::BitVector &members) const {
  bool isSerial = false;
  bool hasMap = false;
  for (unsigned number : members.set_bits()) {
    const Node &node = nodes[number];
    isSerial |= node.carriedTo.anyCommon(members) ||
                (node.carried && !folded.contains(number));
    hasMap |= isa_and_nonnull<MapOp, ScatterOp>(node.op);
  }
  return !isSerial ? Kind::Parallel : hasMap ? Kind::Nest : Kind::Serial;
}

bool Statements::partition() {
  llvm::BitVector left(nodes.size(), true);
  while (left.any()) {
    // Of the components that wait for no other, one that can join the last part
    // is best, and else the first.
    std::optional<Part> best;
    bool joins = false;
    for (unsigned number : left.set_bits()) {
      llvm::BitVector members(nodes.size());
      members.set(number);
      bool isReady = true;
      for (unsigned other : left.set_bits())
        if (other != number && nodes[other].successors.test(number)) {
          isReady &= nodes[number].successors.test(other);
          members.set(other);
        }
      if (!isReady)
        continue;
      Part part{classify(members), members};
      if (!parts.empty() && part.kind == parts.back().kind &&
          part.kind != Kind::Nest) {
        members |= parts.back().nodes;
        joins = classify(members) == part.kind;
      }
      if (!best || joins)
        best = std::move(part);
      if (joins)
        break;
    }
    left.reset(best->nodes);
    if (joins)
      parts.back().nodes |= best->nodes;
    else
      parts.push_back(*std::move(best));
  }

  bool isUseful = false;
  bool records = false;
  for (auto [place, part] : llvm::enumerate(parts))
    for (unsigned number : part.nodes.set_bits()) {
      Node &node = nodes[number];
      node.part = place;
      isUseful |=
          part.kind != Kind::Serial && !isa_and_nonnull<LoadOp>(node.op);
      records |= llvm::any_of(node.inputs, [&](Value input) {
        return !part.nodes.test(getNode(input));
      });
    }
  return parts.size() > 1 && isUseful &&
         (!records || canExpandBefore(loop.getUpper(), loop));
}

Values Statements::split() {
  IrBuilder builder(loop);
  llvm::MapVector<Value, Value> passed;
  for (const Node &node : nodes)
    for (Value input : node.inputs)
      if (nodes[getNode(input)].part != node.part && !passed.contains(input))
        passed[input] = createAlloc(builder, input.getType(), loop.getUpper());

  Values counters;
  for (auto [place, part] : llvm::enumerate(parts)) {
    SmallVector<unsigned> slots;
    Values inits;
    for (unsigned number : part.nodes.set_bits())
      if (nodes[number].carried) {
        slots.push_back(number);
        inits.push_back(loop.getInits()[number]);
      }
    Values results = builder.createFor(
        loop.getLower(), loop.getUpper(), {}, inits,
        [&](Value counter, ValueRange carried) {
          counters.push_back(counter);
          IRMapping mapping;
          mapping.map(loop.getCounter(), counter);
          for (auto [slot, value] : llvm::zip_equal(slots, carried))
            mapping.map(loop.getCarried()[slot], value);
          for (auto [value, buffer] : passed)
            if (nodes[getNode(value)].part < place)
              mapping.map(value, createLoad(builder, buffer, counter));
          for (unsigned number : part.nodes.set_bits())
            if (Operation *op = nodes[number].op) {
              for (Value input : getInputs(op))
                recompute(builder, input, loop, mapping);
              builder.clone(*op, mapping);
            }
          for (auto [value, buffer] : passed)
            if (nodes[getNode(value)].part == place)
              StoreOp::create(builder, mapping.lookup(value), buffer, counter);
          return llvm::map_to_vector(slots, [&](unsigned slot) {
            return recompute(builder, getYielded(loop.getBody())[slot], loop,
                             mapping);
          });
        });
    for (auto [slot, result] : llvm::zip_equal(slots, results))
      loop.getResult(slot).replaceAllUsesWith(result);
  }
  loop.erase();
  return counters;
}

Values lift::distribute(Value counter, Versions &versions) {
  ForOp loop = getLoop(counter);
  Dependences facts(loop);
  Statements statements(loop, facts);
  if (statements.isTooLarge())
    return {};
  statements.connect();
  if (!statements.partition())
    return {};
  versions.require(facts);
  return statements.split();
}
