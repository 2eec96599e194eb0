// Closed forms: of what a loop carries, and of an element that was written.

#include "dialects/patterns/Writes.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

/// A condition of more ops than this is left undecided.
static constexpr unsigned maxConditionOps = 64;

static std::optional<bool> decide(Formula condition, Ordering ordering,
                                  unsigned &room) {
  if (!condition->is(Kind::Apply) || room == 0)
    return std::nullopt;
  --room;
  auto operand = [&](unsigned i) {
    return decide(condition->operands[i], ordering, room);
  };
  switch (Opcode opcode = condition->opcode) {
  case Opcode::IsNan:
    return false;
  case Opcode::Not:
    if (std::optional<bool> holds = operand(0))
      return !*holds;
    return std::nullopt;
  case Opcode::And:
  case Opcode::Or: {
    std::optional<bool> x = operand(0), y = operand(1);
    bool settles = opcode == Opcode::Or;
    return x == settles || y == settles ? settles : x && y ? x : std::nullopt;
  }
  default:
    break;
  }
  // Whether each comparison holds below, at and above equality.
  static constexpr std::pair<Opcode, std::array<bool, 3>> comparisons[] = {
      {Opcode::Eq, {false, true, false}}, {Opcode::Ne, {true, false, true}},
      {Opcode::Lt, {true, false, false}}, {Opcode::Le, {true, true, false}},
      {Opcode::Gt, {false, false, true}}, {Opcode::Ge, {false, true, true}}};
  for (auto [opcode, holds] : comparisons) {
    if (condition->opcode != opcode)
      continue;
    Formula x = condition->operands[0], y = condition->operands[1];
    if (std::optional<int> order = x == y ? 0 : ordering(x, y))
      return holds[*order + 1];
    if (std::optional<int> order = ordering(y, x))
      return holds[1 - *order];
  }
  return std::nullopt;
}

Formula patterns::choose(Formula formula, Ordering ordering) {
  while (formula->applies(Opcode::Select)) {
    unsigned room = maxConditionOps;
    std::optional<bool> holds = decide(formula->operands[0], ordering, room);
    if (!holds)
      break;
    formula = formula->operands[*holds ? 1 : 2];
  }
  return formula;
}

//===----------------------------------------------------------------------===//
// Carried values
//===----------------------------------------------------------------------===//

/// How far from what a trip yields its carried value is looked for.
static constexpr unsigned maxStepOps = 8;

static bool holdsAny(Formula formula, ArrayRef<Formula> parts) {
  bool found = false;
  walk(formula, [&](Formula node) {
    found |= llvm::is_contained(parts, node);
    return !found && node->isMurky;
  });
  return found;
}

namespace {
/// What one trip combines a carried value with. A null term is none.
struct Step {
  Opcode combiner = Opcode::None;
  Formula term = nullptr;
};

struct Solver {
  std::optional<Step> findStep(Formula next, Formula own, unsigned room);
  Formula findBest(unsigned position, Formula init);

  Pool &pool;
  Formula axis;
  ArrayRef<Formula> carried, next;
};
} // namespace

/// A term that a guard leaves out is written as 0, whatever the combiner.
std::optional<Step> Solver::findStep(Formula node, Formula own, unsigned room) {
  if (node == own)
    return Step{};
  if (!node->is(Kind::Apply) || room == 0)
    return std::nullopt;
  ArrayRef<Formula> operands = node->operands;
  if (node->opcode == Opcode::Select && !holdsAny(operands[0], carried)) {
    std::optional<Step> x = findStep(operands[1], own, room - 1);
    std::optional<Step> y = findStep(operands[2], own, room - 1);
    if (!x || !y || (x->term && y->term && x->combiner != y->combiner))
      return std::nullopt;
    return Step{x->term ? x->combiner : y->combiner,
                pool.apply(Opcode::Select,
                           {operands[0], x->term ? x->term : pool.index(0),
                            y->term ? y->term : pool.index(0)})};
  }

  bool subtracts = node->opcode == Opcode::Sub;
  Opcode combiner = subtracts ? Opcode::Add : node->opcode;
  if (!llvm::is_contained({Opcode::Add, Opcode::Mul, Opcode::Min, Opcode::Max,
                           Opcode::Minnum, Opcode::Maxnum, Opcode::And,
                           Opcode::Or, Opcode::Xor},
                          combiner))
    return std::nullopt;
  bool isRight = !subtracts && holdsAny(operands[1], own);
  Formula term = operands[isRight ? 0 : 1];
  std::optional<Step> step = findStep(operands[isRight ? 1 : 0], own, room - 1);
  if (!step || holdsAny(term, carried) ||
      (step->term && step->combiner != combiner))
    return std::nullopt;
  if (subtracts)
    term = pool.apply(Opcode::Neg, term);
  return Step{combiner,
              step->term ? pool.apply(combiner, {step->term, term}) : term};
}

/// A value that is kept or replaced by how a new key compares with the best so
/// far. It tries the three outcomes, so how the test is written does not count.
Formula Solver::findBest(unsigned position, Formula init) {
  Formula own = carried[position];
  if (Formula choice = next[position];
      choice->applies(Opcode::Select) && choice->operands[2] == own &&
      pool.normalize(choice->operands[1]) == axis &&
      !holdsAny(choice->operands[0], carried))
    return pool.fold(Kind::LastBest, Opcode::None, axis, choice->operands[0]);

  SmallVector<std::pair<Formula, Formula>> contests;
  walk(next[position], [&](Formula node) {
    if (node->is(Kind::Apply) && node->opcode >= Opcode::Lt &&
        node->opcode <= Opcode::Ge)
      for (size_t side : {0, 1})
        if (!holdsAny(node->operands[side], carried))
          contests.emplace_back(node->operands[side], node->operands[1 - side]);
    return node->isMurky;
  });

  for (auto [key, best] : contests) {
    auto getOutcome = [&](Formula result, int order) {
      return choose(result, [&](Formula x, Formula y) -> std::optional<int> {
        if (x == key && y == best)
          return order;
        // The new index is above the one that is kept.
        return y == own && pool.normalize(x) == axis ? std::optional(1)
                                                     : std::nullopt;
      });
    };
    bool wantsLess = getOutcome(next[position], 1) == own;
    int winning = wantsLess ? -1 : 1;
    Opcode opcode = wantsLess ? Opcode::Min : Opcode::Max;
    Formula winner = getOutcome(next[position], winning);
    if (getOutcome(next[position], -winning) != own)
      continue;
    if (best == own && winner == key)
      return pool.apply(opcode,
                        {init, pool.fold(Kind::Fold, opcode, axis, key)});

    // The best key is carried as well, or is loaded again at the best index.
    bool tracksKey = pool.substitute(key, {{axis, own}}) == best;
    for (auto [other, result] : llvm::zip(carried, next))
      for (Opcode same : {opcode, wantsLess ? Opcode::Minnum : Opcode::Maxnum})
        tracksKey |=
            other == best && (result == pool.apply(same, {best, key}) ||
                              (getOutcome(result, winning) == key &&
                               getOutcome(result, -winning) == best));
    Formula tie = getOutcome(next[position], 0);
    if (tracksKey && pool.normalize(winner) == axis &&
        (tie == own || tie == winner))
      return pool.fold(tie == own ? Kind::FirstBest : Kind::LastBest, opcode,
                       axis, key);
  }
  return nullptr;
}

Formulas patterns::solveFolds(Pool &pool, Formula axis,
                              ArrayRef<Formula> carried, ArrayRef<Formula> next,
                              ArrayRef<Formula> inits) {
  Solver solver{pool, axis, carried, next};
  Formulas results;
  for (auto [position, init] : llvm::enumerate(inits)) {
    std::optional<Step> step =
        solver.findStep(next[position], carried[position], maxStepOps);
    if (!step)
      results.push_back(solver.findBest(position, init));
    else if (!step->term)
      results.push_back(init);
    else
      results.push_back(pool.apply(
          step->combiner,
          {init, pool.fold(Kind::Fold, step->combiner, axis, step->term)}));
  }
  return results;
}

Formula patterns::getPrevious(Pool &pool, Formula axis) {
  return pool.apply(
      Opcode::Max,
      {pool.normalize(pool.apply(Opcode::Sub, {axis, pool.index(1)})),
       pool.index(0)});
}

Binding patterns::solvePrefixes(Pool &pool, Formula axis,
                                ArrayRef<Formula> carried,
                                ArrayRef<Formula> next,
                                ArrayRef<Formula> inits) {
  Solver solver{pool, axis, carried, next};
  Binding running;
  for (auto [before, after, init] : llvm::zip(carried, next, inits)) {
    std::optional<Step> step = solver.findStep(after, before, maxStepOps);
    if (!step || !step->term)
      continue;
    auto getPrefix = [&](Formula last) {
      return pool.apply(step->combiner,
                        {init, pool.fold(Kind::Prefix, step->combiner, axis,
                                         step->term, last)});
    };
    running[after] = getPrefix(axis);
    running[before] =
        pool.apply(Opcode::Select,
                   {pool.apply(Opcode::Eq, {axis, pool.getSpan(axis).start}),
                    init, getPrefix(getPrevious(pool, axis))});
  }
  return running;
}

//===----------------------------------------------------------------------===//
// Written elements
//===----------------------------------------------------------------------===//

/// What `source` left in the element that `load` reads; null if it may not have
/// written it.
static Formula getWritten(Pool &pool, Formula load, const Write &source) {
  if (load->value != source.buffer || source.combiner == Opcode::None)
    return nullptr;
  Place from = pool.getPlace(source.indices),
        to = pool.getPlace(load->operands);
  if (from.slides || from.offsets != to.offsets ||
      from.coordinates.size() != to.coordinates.size())
    return nullptr;
  Binding binding;
  SmallVector<std::pair<Formula, Formula>> keys;
  for (auto [x, y] : llvm::zip(from.coordinates, to.coordinates)) {
    if (x.dimension != y.dimension || x.stride != y.stride)
      return nullptr;
    if (x.atom->is(Kind::Axis) && binding.try_emplace(x.atom, y.atom).second)
      continue;
    if (!source.combiner)
      return nullptr;
    keys.emplace_back(x.atom, y.atom);
  }
  auto bind = [&](Formula formula) {
    return pool.substitute(formula, binding);
  };
  for (auto [axis, index] : binding) {
    Span span = pool.getSpan(axis);
    if (index->is(Kind::Axis) &&
        !pool.isSame({pool.normalize(bind(span.start)),
                      pool.normalize(bind(span.extent))},
                     pool.getSpan(index)))
      return nullptr;
  }

  Formula old = source.old && source.old->is(Kind::Load)
                    ? pool.load(load->value, source.old->source, load->operands)
                    : source.old;
  if (!source.combiner)
    return source.guard && old
               ? pool.apply(Opcode::Select,
                            {bind(source.guard), bind(source.value), old})
               : bind(source.value);

  // An element of a scatter is the fold of the terms that name it.
  Formulas sources;
  for (Formula axis : source.axes)
    if (!binding.contains(axis)) {
      sources.push_back(pool.createAxis(pool.getSpan(axis)));
      binding[axis] = sources.back();
    }
  Formula term = bind(source.value);
  Formulas guards = llvm::map_to_vector<4>(keys, [&](auto key) {
    return pool.apply(Opcode::Eq, {bind(key.first), key.second});
  });
  if (source.guard && source.guard->varies())
    guards.push_back(bind(source.guard));
  for (Formula guard : guards)
    term = pool.apply(Opcode::Select, {guard, term, pool.index(0)});
  for (Formula axis : llvm::reverse(sources))
    term = pool.fold(Kind::Fold, *source.combiner, axis, term);
  return pool.apply(*source.combiner, {old, term});
}

Formula patterns::forward(Pool &pool, Formula formula, const Write &source) {
  Binding done;
  auto replace = [&](auto &self, Formula node) -> Formula {
    if (Formula known = done.lookup(node))
      return known;
    Formula result = nullptr;
    if (node->binds()) {
      auto [axis, term] = pool.open(node);
      result = pool.fold(node->kind, node->opcode, axis, self(self, term),
                         node->is(Kind::Prefix) ? node->operands[3] : nullptr);
    } else {
      result = pool.rebuild(
          node, llvm::map_to_vector<4>(node->operands, [&](Formula operand) {
            return self(self, operand);
          }));
      if (node->source == &source)
        if (Formula written = getWritten(pool, result, source))
          result = written;
    }
    return done[node] = result;
  };
  return replace(replace, formula);
}
