// Runs a function symbolically. Each buffer remembers the last write to it, so
// a load can say what it reads without the formulas growing.

#include "dialects/patterns/Writes.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Tags.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

namespace {
/// What is known of a buffer's elements.
struct Contents {
  const Write *last = nullptr;
  bool isZero = false;
};

class Summary {
public:
  explicit Summary(Pool &pool) : pool(pool) {}
  Formulas visit(Region &region, ArrayRef<Formula> arguments = {});

  std::deque<Write> writes;

private:
  Formula get(Value value);
  Formulas get(ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](Value v) { return get(v); });
  }
  Formulas getOpaque(ValueRange values) {
    return llvm::map_to_vector<4>(
        values, [&](Value value) { return pool.opaque(value, context.axes); });
  }
  Value resolve(Value buffer, Formulas &indices);
  Formula read(Value buffer, Formulas indices);
  void write(Value buffer, Formulas indices, Formula value,
             std::optional<Opcode> combiner = std::nullopt);
  void forget(Value buffer);
  void forgetWritten(Operation *loop, bool sparesInPlace);

  Formula addAxis(Operation *op, Value counter, Formula extent);
  Formulas enter(Operation *op, ValueRange counters, ValueRange extents);
  Formulas keepResults(Operation *op, Formulas results);
  Opcode getCombiner(Region &combiner, unsigned position);

  Formulas visit(Operation *op);
  Formulas visitScalar(Operation *op, Opcode opcode);
  Formulas visitIf(IfOp op);
  Formulas visitFor(ForOp op);
  Formulas visitFold(Operation *op);
  void visitScan(ScanOp op);
  void visitScatter(ScatterOp op);

  Pool &pool;
  llvm::DenseMap<Value, Formula> formulas;
  llvm::DenseMap<Value, Contents> memory;
  /// The axes, guard and nest that a write here would have.
  Write context;
  /// The steps of loops that cut a `map` into pieces, which is read as whole.
  llvm::DenseSet<Value> pieceSizes;
  SymbolTableCollection symbols;
};
} // namespace

Formula Summary::get(Value value) {
  Formula known = formulas.lookup(value);
  return known ? known : pool.opaque(value);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Follows an access through views, as far as a `reshape`.
Value Summary::resolve(Value buffer, Formulas &indices) {
  while (isView(buffer.getDefiningOp()) && !buffer.getDefiningOp<ReshapeOp>()) {
    Operation *view = buffer.getDefiningOp();
    Formulas given = indices;
    if (auto pick = dyn_cast<PickOp>(view)) {
      indices = get(pick.getIndices());
      indices.append(given);
    } else if (auto transpose = dyn_cast<TransposeOp>(view)) {
      for (auto [axis, index] : llvm::zip(transpose.getAxes(), given))
        indices[axis] = index;
    } else if (auto broadcast = dyn_cast<BroadcastOp>(view)) {
      indices = llvm::map_to_vector<4>(
          broadcast.getAxes(), [&](int64_t axis) { return given[axis]; });
    } else {
      auto slice = cast<SliceOp>(view);
      for (auto [index, step] : llvm::zip(indices, slice.getSteps()))
        index = pool.apply(Opcode::Mul, {index, get(step)});
      for (auto [index, offset] : llvm::zip(indices, slice.getOffsets()))
        index = pool.apply(Opcode::Add, {index, get(offset)});
    }
    buffer = view->getOperand(0);
  }
  return buffer;
}

Formula Summary::read(Value buffer, Formulas indices) {
  buffer = resolve(buffer, indices);
  Contents contents = memory.lookup(getRootBuffer(buffer));
  return contents.isZero ? pool.constant(getDataType(buffer), 0)
                         : pool.load(buffer, contents.last, indices);
}

void Summary::write(Value buffer, Formulas indices, Formula value,
                    std::optional<Opcode> combiner) {
  Write &made = writes.emplace_back(context);
  made.number = writes.size();
  made.value = value;
  made.combiner = combiner;
  if (!buffer)
    return;
  made.old = read(buffer, indices);
  made.buffer = resolve(buffer, indices);
  for (Formula index : indices)
    made.indices.push_back(pool.normalize(index));
  memory[getRootBuffer(buffer)] = {&made};
}

/// A write with no value tells later loads from earlier ones.
void Summary::forget(Value buffer) {
  memory[getRootBuffer(buffer)] = {&writes.emplace_back()};
}

/// A serial loop may read what its earlier trips wrote. With `sparesInPlace`,
/// it is taken not to where all accesses are to one place that moves.
void Summary::forgetWritten(Operation *loop, bool sparesInPlace) {
  auto getIndices = [](Operation *op) {
    return op->getOperands().drop_front(isa<StoreOp>(op) ? 1 : 0);
  };
  llvm::MapVector<Value, SmallVector<Operation *>> accesses;
  llvm::DenseSet<Value> written;
  loop->walk([&](Operation *op) {
    for (BufferUse use : getBufferUses(op, symbols)) {
      accesses[getRootBuffer(use.buffer)].push_back(op);
      if (use.writes())
        written.insert(getRootBuffer(use.buffer));
    }
  });
  for (auto &[root, ops] : accesses) {
    bool isInPlace =
        sparesInPlace && llvm::all_of(ops, [&](Operation *op) {
          return isa<LoadOp, StoreOp>(op) && op->getParentOp() == loop &&
                 llvm::equal(getIndices(op), getIndices(ops.front())) &&
                 llvm::any_of(getIndices(op), [&](Value index) {
                   return index.getParentBlock() == op->getBlock();
                 });
        });
    if (written.contains(root) && !isInPlace)
      forget(root);
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Adds an axis to the context, and gives the value of a counter that starts at
/// 0. One that is only used with its loop's first value added has its axis
/// begin there.
Formula Summary::addAxis(Operation *op, Value counter, Formula extent) {
  context.nest = context.nest ? context.nest : op;
  Polynomial count = pool.expand(extent = pool.normalizeExtent(extent));
  Formula start = pool.index(0);
  for (Value value = counter;
       value.hasOneUse() && getOpcode(*value.user_begin()) == Opcode::Add;) {
    Operation *user = *value.user_begin();
    Value other = user->getOperand(user->getOperand(0) == value ? 1 : 0);
    Polynomial added = pool.expand(get(other));
    if (op->isAncestor(other.getParentBlock()->getParentOp()) ||
        llvm::any_of(added.getTerms(), [&](const auto &term) {
          return !term.first.empty() && !count.getTerms().contains(term.first);
        }))
      break;
    start = pool.apply(Opcode::Add, {start, get(other)});
    value = user->getResult(0);
  }
  context.axes.push_back(pool.createAxis({start, extent}));
  return pool.normalize(pool.apply(Opcode::Sub, {context.axes.back(), start}));
}

Formulas Summary::enter(Operation *op, ValueRange counters,
                        ValueRange extents) {
  Formulas indices;
  for (auto [counter, extent] : llvm::zip(counters, extents))
    indices.push_back(addAxis(op, counter, get(extent)));
  return indices;
}

/// The result of an outermost fold is a write of its own, so that it is named
/// once however many formulas use it. The context must be the fold's outside.
Formulas Summary::keepResults(Operation *op, Formulas results) {
  for (auto [formula, result] : llvm::zip(results, op->getResults())) {
    if (!formula) {
      formula = pool.opaque(result, context.axes);
    } else if (context.axes.empty() && !result.use_empty()) {
      write({}, {}, formula);
      auto contract = dyn_cast<ContractOp>(op);
      writes.back().nest = op;
      writes.back().isParallel =
          contract ? contract.getOrder() == Order::Blocked : isa<ReduceOp>(op);
      formula = pool.load({}, &writes.back(), {});
    }
  }
  return results;
}

static bool holdsForm(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return isParallelForm(inner) ? WalkResult::interrupt()
                                     : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether all that a loop does is to scatter into a view of its own, as
/// lifting does with each column of a sum.
static bool scattersColumns(ForOp loop) {
  return llvm::all_of(loop.getBody().front(),
                      [](Operation &op) {
                        auto scatter = dyn_cast<ScatterOp>(op);
                        return scatter
                                   ? scatter.getDestinations()
                                             .front()
                                             .getParentBlock() == op.getBlock()
                                   : isMemoryEffectFree(&op);
                      }) &&
         !loop.getBody().getOps<ScatterOp>().empty();
}

Formulas Summary::visitFor(ForOp op) {
  if (hasTag(op, Tag::Pieces)) {
    pieceSizes.insert(op.getStep());
    return visit(op.getBody(), get(op.getLower()));
  }
  bool isColumns = scattersColumns(op);
  if (context.axes.empty() && holdsForm(op) && !isColumns) {
    forgetWritten(op, false);
    visit(op.getBody());
    forgetWritten(op, false);
    return {};
  }
  Write outer = context;
  context.isSerial = true;
  Formula lower = get(op.getLower());
  Formula step = op.getStep() ? get(op.getStep()) : pool.index(1);
  Formula extent = pool.apply(Opcode::Sub, {get(op.getUpper()), lower});
  if (op.getStep())
    extent = pool.apply(Opcode::Div, {extent, step});
  Formula trip = addAxis(op, op.getCounter(), extent);
  Formula axis = context.axes.back();

  Formulas carried = getOpaque(op.getCarried());
  Formulas arguments{
      pool.normalize(pool.apply(Opcode::Fma, {trip, step, lower}))};
  arguments.append(carried);
  if (!isColumns)
    forgetWritten(op, true);
  size_t before = writes.size();
  Formulas next = visit(op.getBody(), arguments);
  Formulas inits = get(op.getInits());
  Binding running = solvePrefixes(pool, axis, carried, next, inits);
  for (Write &made : llvm::drop_begin(writes, before))
    if (made.value)
      made.value = pool.substitute(made.value, running);
  // What every trip overwrites is left with the last trip's value.
  for (size_t i = before, end = writes.size(); i < end; ++i)
    if (writes[i].buffer &&
        llvm::none_of(writes[i].indices,
                      [&](Formula index) { return index->follows(axis); }))
      forget(writes[i].buffer);
  context = outer;
  return keepResults(op, solveFolds(pool, axis, carried, next, inits));
}

Formulas Summary::visitFold(Operation *op) {
  Write outer = context;
  Region &body = op->getRegion(0), &combiner = op->getRegion(1);
  (isa<ReduceOp>(op) ? context.isParallel : context.isSerial) = true;
  Formulas terms = visit(body, enter(op, body.getArguments(), getExtents(op)));
  Formulas axes(ArrayRef(context.axes).drop_front(outer.axes.size()));
  Formulas carried = getOpaque(op->getResults()), next;
  Formulas inits = get(op->getOperands().take_back(op->getNumResults()));
  auto combine = [&](Formulas left) {
    left.append(terms);
    return visit(combiner, left);
  };
  // A flag that only a NaN would change is a constant.
  for (auto [i, init] : llvm::enumerate(inits))
    if (init->is(Kind::Constant) && init->type == DataType::Bool) {
      Formula unknown = std::exchange(carried[i], init);
      if (combine(carried)[i] != init)
        carried[i] = unknown;
    }
  if (combiner.empty())
    for (auto [i, sum] : llvm::enumerate(carried))
      next.push_back(
          pool.apply(Opcode::Fma, {terms[2 * i], terms[2 * i + 1], sum}));
  else
    next = combine(carried);
  context = outer;

  for (Formula axis : llvm::reverse(axes)) {
    // An inner axis's fold is one step of the next one's.
    next = solveFolds(pool, axis, carried, next,
                      axis == axes.front() ? inits : carried);
    for (Formula &each : next)
      if (!each)
        each = pool.fold(Kind::Fold, Opcode::None, axis,
                         pool.apply(Opcode::None, terms));
  }
  return keepResults(op, next);
}

/// The op that a combiner applies at one position, if that is all it does.
Opcode Summary::getCombiner(Region &combiner, unsigned position) {
  Formulas given = getOpaque(combiner.getArguments());
  Formula result = visit(combiner, given)[position];
  Formulas sides{given[position], given[given.size() / 2 + position]};
  return result->is(Kind::Apply) && result->operands.size() == 2 &&
                 result == pool.apply(result->opcode, sides)
             ? result->opcode
             : Opcode::None;
}

void Summary::visitScan(ScanOp op) {
  Formulas given = enter(op, op.getBody().getArguments(), op.getExtents());
  Formula axis = context.axes.back();
  for (auto [i, term] : llvm::enumerate(visit(op.getBody(), given)))
    given.push_back(pool.fold(Kind::Prefix, getCombiner(op.getCombiner(), i),
                              axis, term, axis));
  visit(op.getConsumer(), given);
}

void Summary::visitScatter(ScatterOp op) {
  Formulas yielded = visit(
      op.getBody(), enter(op, op.getBody().getArguments(), op.getExtents()));
  size_t rank = yielded.size() - op.getDestinations().size();
  for (auto [i, destination] : llvm::enumerate(op.getDestinations()))
    write(destination, Formulas(ArrayRef(yielded).take_front(rank)),
          yielded[rank + i], getCombiner(op.getCombiner(), i));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// Whether a condition only keeps an element's bits when a sum had no term.
static bool testsForNoTerm(Formula condition) {
  return condition->applies(Opcode::Ne) &&
         llvm::any_of(condition->operands, [](Formula operand) {
           return operand->applies(Opcode::Bitcast) &&
                  operand->operands[0]->isSum();
         });
}

Formulas Summary::visitIf(IfOp op) {
  Formula condition = get(op.getCondition());
  if (hasTag(op, Tag::Versioned) || testsForNoTerm(condition))
    return visit(op.getThenRegion());
  Formula outer = context.guard;
  auto visitSide = [&](Region &region, Formula holds) {
    context.guard = outer ? pool.apply(Opcode::And, {outer, holds}) : holds;
    Formulas yielded = visit(region);
    context.guard = outer;
    return yielded;
  };
  Formulas results = visitSide(op.getThenRegion(), condition);
  Formulas others =
      visitSide(op.getElseRegion(), pool.apply(Opcode::Not, condition));
  for (auto [result, other] : llvm::zip(results, others))
    result = pool.apply(Opcode::Select, {condition, result, other});
  return results;
}

Formulas Summary::visitScalar(Operation *op, Opcode opcode) {
  if (opcode == Opcode::Min)
    for (unsigned side : {0, 1})
      if (pieceSizes.contains(op->getOperand(side)))
        return {get(op->getOperand(1 - side))};
  if (opcode == Opcode::Cast) {
    DataType from = getDataType(op->getOperand(0));
    DataType to = getDataType(op->getResult(0));
    bool keepsValue =
        isInteger(from) && isInteger(to) &&
        (getBitWidth(from) <= getBitWidth(to) || getBitWidth(to) >= 32);
    if (keepsValue || (isFloat(from) && isFloat(to)))
      return get(op->getOperands());
  }
  return {pool.apply(opcode, get(op->getOperands()))};
}

/// Gives the op's results, or nothing if they are unknown.
Formulas Summary::visit(Operation *op) {
  const OpInfo *info = lookupOp(op);
  if (auto constant = dyn_cast<ConstOp>(op))
    return {pool.constant(getDataType(constant), constant.getBits())};
  if (info->isScalar())
    return visitScalar(op, info->opcode);
  if (auto load = dyn_cast<LoadOp>(op))
    return {read(load.getBuffer(), get(load.getIndices()))};
  if (isa<DimOp>(op))
    return {pool.opaque(op->getResult(0))};
  if (auto branch = dyn_cast<IfOp>(op))
    return visitIf(branch);
  if (auto loop = dyn_cast<ForOp>(op))
    return visitFor(loop);
  if (isa<ReduceOp, ContractOp>(op))
    return visitFold(op);

  Write outer = context;
  context.isParallel |= isParallelForm(op);
  if (auto store = dyn_cast<StoreOp>(op)) {
    write(store.getBuffer(), get(store.getIndices()), get(store.getValue()));
  } else if (auto alloc = dyn_cast<AllocOp>(op)) {
    memory[alloc] = {.isZero = true};
  } else if (auto map = dyn_cast<MapOp>(op)) {
    visit(map.getBody(),
          enter(op, map.getBody().getArguments(), map.getExtents()));
  } else if (auto scan = dyn_cast<ScanOp>(op)) {
    visitScan(scan);
  } else if (auto scatter = dyn_cast<ScatterOp>(op)) {
    visitScatter(scatter);
  } else if (auto pairs = dyn_cast<PairwiseOp>(op)) {
    Formulas terms =
        visit(pairs.getBody(), enter(op, pairs.getBody().getArguments(),
                                     {pairs.getCount(), pairs.getCount()}));
    for (auto [destination, term] : llvm::zip(pairs.getDestinations(), terms))
      write(destination, {context.axes[0]}, term, Opcode::None);
  } else if (std::optional<AtomicAccess> atomic = AtomicAccess::match(op)) {
    write(atomic->buffer, get(atomic->indices), get(atomic->values.back()),
          getAtomicUpdate(info->opcode));
  } else {
    forgetWritten(op, false);
    if (isa<WhileOp>(op)) {
      context.isSerial |= !context.axes.empty();
      for (Region &region : op->getRegions())
        visit(region, getOpaque(region.getArguments()));
      forgetWritten(op, false);
    }
  }
  context = outer;
  return {};
}

Formulas Summary::visit(Region &region, ArrayRef<Formula> arguments) {
  for (auto [argument, formula] : llvm::zip(region.getArguments(), arguments))
    formulas[argument] = formula;
  for (Operation &op : region.front().without_terminator()) {
    Formulas results = visit(&op);
    if (results.empty())
      results = getOpaque(op.getResults());
    for (auto [result, formula] : llvm::zip(op.getResults(), results))
      formulas[result] = formula;
  }
  return get(getYielded(region));
}

std::deque<Write> patterns::findWrites(FuncOp function, Pool &pool) {
  Summary summary(pool);
  summary.visit(function.getBody());
  return std::move(summary.writes);
}
