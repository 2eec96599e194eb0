#include "dialects/import/Importer.h"

#include "dialects/Diagnostics.h"
#include "dialects/Sizes.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::upstream;

/// Each choice between memrefs doubles the ops that use it.
static constexpr size_t maxRepeatedOps = 1'000'000;

Rules::Rules() {
  for (auto add : {addScalarRules, addControlRules, addAffineRules,
                   addMemoryRules, addLinalgRules, addFunctionRules})
    add(*this);
}

const Rules &Rules::get() {
  static const Rules rules;
  return rules;
}

const Rule *Rules::find(Operation *op) const {
  auto found = byName.find(op->getName().getStringRef());
  return found == byName.end() ? findStructuredRule(op) : &found->second;
}

Type upstream::importType(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type)) {
    Type element = importType(memref.getElementType());
    if (!element || !isScalarType(element) || memref.getRank() > maxRank)
      return {};
    return BufferType::get(element, memref.getRank());
  }
  if (type.isSignedInteger())
    type = IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
  return isScalarType(type) ? type : Type();
}

Values upstream::getScalars(ValueRange imported) {
  return llvm::to_vector(llvm::make_filter_range(
      imported, [](Value value) { return !isa<BufferType>(value.getType()); }));
}

void Importer::visit(Operation *op) {
  current = op;
  builder.setLoc(op->getLoc());
}

void Importer::refuse(const Twine &message, const Twine &fix, ErrorCode code) {
  if (std::exchange(failed, true))
    return;
  InFlightDiagnostic error = emitCodedError(current->getLoc(), code)
                             << "'" << current->getName() << "' " << message;
  if (std::string note = fix.str(); !note.empty())
    error.attachNote() << note;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value Importer::createStandIn(Type upstream) {
  Type type = importType(upstream);
  if (auto buffer = dyn_cast<BufferType>(type))
    return AllocOp::create(builder, type,
                           Values(buffer.getRank(), builder.index(0)));
  return builder.constant(getDataType(type), 0);
}

std::optional<Either> Importer::getEither(Value upstream) const {
  auto found = eithers.find(upstream);
  if (found == eithers.end() || decided.contains(found->second.test))
    return std::nullopt;
  return found->second;
}

Value Importer::get(Value upstream) {
  if (getEither(upstream))
    refuse("passes on a memref that depends on more than one run-time choice");
  if (failed)
    return createStandIn(upstream.getType());
  if (auto found = eithers.find(upstream); found != eithers.end()) {
    const Either &either = found->second;
    return decided.at(either.test) ? either.whenTrue : either.whenFalse;
  }
  return values.at(upstream);
}

Values Importer::get(ValueRange upstream) {
  return llvm::map_to_vector(upstream, [&](Value value) { return get(value); });
}

Value Importer::getIndex(OpFoldResult upstream) {
  if (auto value = dyn_cast<Value>(upstream))
    return get(value);
  return builder.index(cast<IntegerAttr>(cast<Attribute>(upstream)).getInt());
}

Values Importer::getIndices(ArrayRef<OpFoldResult> upstream) {
  return llvm::map_to_vector(
      upstream, [&](OpFoldResult index) { return getIndex(index); });
}

Value Importer::getSize(Value upstream, unsigned axis) {
  auto type = cast<MemRefType>(upstream.getType());
  return type.isDynamicDim(axis) ? vyre::getSize(builder, get(upstream), axis)
                                 : builder.index(type.getDimSize(axis));
}

Values Importer::getSizes(Value upstream) {
  return llvm::map_to_vector(
      llvm::seq<unsigned>(cast<MemRefType>(upstream.getType()).getRank()),
      [&](unsigned axis) { return getSize(upstream, axis); });
}

void Importer::set(Value upstream, Value imported) {
  eithers.erase(upstream);
  values[upstream] = imported;
}

void Importer::set(ValueRange upstream, ValueRange imported) {
  for (auto [from, to] : llvm::zip(upstream, imported))
    if (to)
      set(from, to);
}

void Importer::set(Value upstream, Either either) {
  if (either.whenTrue == either.whenFalse)
    return set(upstream, either.whenTrue);
  eithers[upstream] = either;
}

bool Importer::isInScope(Value imported) const {
  return imported.getParentRegion()->isAncestor(
      builder.getInsertionBlock()->getParent());
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Value Importer::findUndecidedTest(Operation *op) const {
  Value test;
  if (!eithers.empty())
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (std::optional<Either> either = getEither(operand);
            either && !op->isAncestor(operand.getParentBlock()->getParentOp()))
          test = either->test;
      return test ? WalkResult::interrupt() : WalkResult::advance();
    });
  return test;
}

void Importer::importForEither(Operation *op, Value test) {
  auto importSide = [&](bool side) {
    decided[test] = side;
    importOp(op);
    Values results = get(op->getResults());
    decided.erase(test);
    return results;
  };
  if (op->getNumRegions() != 0 || !isMemoryEffectFree(op))
    return set(op->getResults(),
               createBranch(
                   test, [&] { return importSide(true); },
                   [&] { return importSide(false); }, op->getResults()));

  // A view could not leave a branch, and needs none.
  Values whenTrue = importSide(true);
  Values whenFalse = importSide(false);
  for (auto [result, x, y] : llvm::zip(op->getResults(), whenTrue, whenFalse))
    if (isMemRef(result))
      set(result, Either{test, x, y});
    else
      set(result, builder.apply(Opcode::Select, {test, x, y}));
}

void Importer::importOp(Operation *op) {
  visit(op);
  if (!decided.empty() &&
      (++repeatedOpCount > maxRepeatedOps || decided.size() > maxRank))
    refuse("depends on too many run-time choices between memrefs", "",
           ErrorCode::LimitExceeded);
  if (failed)
    return;
  if (Value test = findUndecidedTest(op))
    importForEither(op, test);
  else
    (*Rules::get().find(op))(*this, op);
}

Operation *Importer::importOps(Block &block) {
  Operation *parent = current;
  for (Operation &op : block.without_terminator())
    importOp(&op);
  visit(parent);
  return block.getTerminator();
}

Values Importer::importBlock(Block &block, ValueRange arguments) {
  set(block.getArguments(), arguments);
  return get(importOps(block)->getOperands());
}

Value Importer::load(Value buffer, ValueRange indices) {
  return LoadOp::create(builder, builder.getType(getDataType(buffer)), buffer,
                        indices);
}

void Importer::store(Value value, Value buffer, ValueRange indices) {
  StoreOp::create(builder, value, buffer, indices);
}

void Importer::copy(Value source, Value destination, ValueRange sizes) {
  createNest(sizes, [&](ValueRange indices) {
    store(load(source, indices), destination, indices);
  });
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

Values Importer::createBranch(Value test,
                              IrBuilder::Callback<Values()> whenTrue,
                              IrBuilder::Callback<Values()> whenFalse,
                              ValueRange results) {
  Values merged, others;
  Values scalars = builder.createIf(
      test, [&] { return getScalars(merged = whenTrue()); },
      [&] { return getScalars(others = whenFalse()); });
  const Value *scalar = scalars.begin();
  for (auto [i, value, other] : llvm::enumerate(merged, others)) {
    if (!isa<BufferType>(value.getType()))
      value = *scalar++;
    else if (!isInScope(value) || !isInScope(other))
      refuse("yields a memref that is made inside it",
             "allocate it, or take the view, before the branch");
    else if (!results.empty())
      set(results[i], Either{test, std::exchange(value, nullptr), other});
    else if (value != other)
      refuse("yields different memrefs from its regions");
  }
  return merged;
}

Values
Importer::createNest(ArrayRef<LoopRange> ranges, ValueRange inits,
                     IrBuilder::Callback<Values(ValueRange, ValueRange)> body) {
  if (ranges.size() > maxRank) {
    refuse("has more than " + Twine(maxRank) + " loops", "",
           ErrorCode::LimitExceeded);
    return inits;
  }
  Values indices;
  auto nest = [&](auto &inner, ValueRange carried) -> Values {
    if (indices.size() == ranges.size())
      return body(indices, carried);
    auto [lower, upper, step] = ranges[indices.size()];
    if (step && getConstantIndex(step) == 1)
      step = nullptr;
    return builder.createFor(lower, upper, step, carried,
                             [&](Value counter, ValueRange next) {
                               indices.push_back(counter);
                               return inner(inner, next);
                             });
  };
  return nest(nest, inits);
}

void Importer::createNest(ValueRange extents,
                          IrBuilder::Callback<void(ValueRange)> body) {
  Value zero = builder.index(0);
  createNest(
      llvm::map_to_vector(
          extents, [&](Value extent) { return LoopRange{zero, extent}; }),
      {}, [&](ValueRange indices, ValueRange) {
        body(indices);
        return Values();
      });
}

/// For each carried value, the position of the memref that it changes places
/// with on every trip, or else its own.
static SmallVector<unsigned> findSwaps(Block &body) {
  OperandRange yielded = body.getTerminator()->getOperands();
  auto getSource = [&](unsigned position) {
    auto argument = dyn_cast<BlockArgument>(yielded[position]);
    return argument && isMemRef(argument) && argument.getOwner() == &body
               ? argument.getArgNumber() - 1
               : position;
  };
  return llvm::map_to_vector(
      llvm::seq<unsigned>(yielded.size()), [&](unsigned position) {
        unsigned source = getSource(position);
        return getSource(source) == position ? source : position;
      });
}

void Importer::importLoop(Operation *loop, LoopRange range, ValueRange inits,
                          IrBuilder::Callback<Value(Value)> getCounter) {
  Block &body = loop->getRegion(0).front();
  SmallVector<unsigned> partners = findSwaps(body);
  bool swaps = !llvm::is_sorted(partners);
  Values first = get(inits);
  // The loop carries the scalars, and then whether the memrefs are swapped.
  auto setCarried = [&](ValueRange upstream, ValueRange carried) {
    auto scalar = carried.begin();
    for (auto [i, value] : llvm::enumerate(upstream))
      if (!isMemRef(value))
        set(value, *scalar++);
      else
        set(value, Either{swaps ? carried.back() : Value(), first[partners[i]],
                          first[i]});
  };
  Values scalars = getScalars(first);
  if (swaps)
    scalars.push_back(builder.boolean(false));

  auto importTrip = [&](ValueRange counter, ValueRange carried) {
    set(body.getArgument(0), getCounter ? getCounter(counter[0]) : counter[0]);
    setCarried(body.getArguments().drop_front(), carried);
    Values next;
    for (auto [i, value] : llvm::enumerate(importOps(body)->getOperands()))
      if (!isMemRef(value))
        next.push_back(get(value));
      else if (partners[i] == i && get(value) != first[i])
        refuse("carries a memref that changes from trip to trip",
               "a loop may keep a memref, or swap two");
    if (swaps)
      next.push_back(builder.apply(Opcode::Not, carried.back()));
    return next;
  };
  setCarried(loop->getResults(), createNest(range, scalars, importTrip));
}
