// Sizes that are equal but are different values, such as the `dim` of each of
// two parameters. A `check` proves some equal. Others are equal in any sensible
// call, so the function is fused on that assumption, behind a test of it.

#include "dialects/fuse/Footprint.h"
#include "dialects/fuse/Steps.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// A size that is known as soon as the function starts.
static bool isEntrySize(Value value) {
  if (auto dim = value.getDefiningOp<DimOp>())
    return isa<BlockArgument>(dim.getBuffer());
  if (auto argument = dyn_cast<BlockArgument>(value))
    return isa<FuncOp>(argument.getOwner()->getParentOp()) &&
           value.getType().isIndex();
  return value.getType().isIndex() && getConstantBits(value);
}

/// Of equal sizes, the one that tells the most stands for all.
static std::tuple<int, unsigned, unsigned> getPreference(Value size) {
  if (auto dim = size.getDefiningOp<DimOp>())
    return {2, cast<BlockArgument>(dim.getBuffer()).getArgNumber(),
            dim.getAxis()};
  if (auto argument = dyn_cast<BlockArgument>(size))
    return {1, argument.getArgNumber(), 0};
  return {0, 0, 0};
}

/// Moves the constants and the parameters' sizes to the start of the function,
/// one op for each size. Returns the first op after them.
static Operation *gatherEntrySizes(FuncOp function) {
  SmallVector<Operation *> sizes;
  function.walk([&](Operation *op) {
    if (isa<ConstOp>(op) || (isa<DimOp>(op) && isEntrySize(op->getResult(0))))
      sizes.push_back(op);
  });
  Block &body = function.getBody().front();
  DenseMap<std::pair<Value, unsigned>, Value> dims;
  Operation *last = nullptr;
  for (Operation *op : sizes) {
    if (auto dim = dyn_cast<DimOp>(op)) {
      auto [known, isNew] =
          dims.try_emplace({dim.getBuffer(), dim.getAxis()}, dim);
      if (!isNew) {
        dim.replaceAllUsesWith(known->second);
        dim.erase();
        continue;
      }
    }
    if (last)
      op->moveAfter(last);
    else
      op->moveBefore(&body.front());
    last = op;
  }
  return last ? last->getNextNode() : &body.front();
}

/// The `eq` of two entry sizes that a `check` requires, or null.
static Operation *getSizeTest(Operation *op) {
  auto check = dyn_cast<CheckOp>(op);
  Operation *test = check ? check.getCondition().getDefiningOp() : nullptr;
  return getOpcode(test) == Opcode::Eq &&
                 llvm::all_of(test->getOperands(), isEntrySize)
             ? test
             : nullptr;
}

bool fuse::unifyCheckedSizes(FuncOp function) {
  Block &body = function.getBody().front();
  if (llvm::none_of(body, [](Operation &op) { return getSizeTest(&op); }))
    return false;

  // Such a check moves up as far as no other failure can come before it.
  Operation *earliest = gatherEntrySizes(function);
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(earliest->getIterator(), body.end()))) {
    if (Operation *test = getSizeTest(&op)) {
      op.setOperand(0, IrBuilder(earliest).clone(*test)->getResult(0));
      if (&op == earliest)
        earliest = op.getNextNode();
      else
        op.moveBefore(earliest);
    } else if (!isInert(&op)) {
      if (Footprint footprint(&op); footprint.mayFail || footprint.mayHang)
        earliest = op.getNextNode();
    }
  }

  DenseMap<Value, Value> replacements;
  for (Operation &op : body) {
    op.walk([&](Operation *nested) {
      for (OpOperand &operand : nested->getOpOperands())
        while (Value better = replacements.lookup(operand.get()))
          operand.set(better);
    });
    if (Operation *test = getSizeTest(&op)) {
      Value kept = test->getOperand(0);
      Value replaced = test->getOperand(1);
      if (getPreference(replaced) < getPreference(kept))
        std::swap(kept, replaced);
      if (getPreference(kept) < getPreference(replaced))
        replacements[replaced] = kept;
    }
  }
  return true;
}

/// Pairs each `dim` with the size that it probably equals. A constant or a
/// named size is as its author meant it, and is never replaced.
static SmallVector<std::pair<Value, Value>> guessEqualSizes(FuncOp function) {
  llvm::SetVector<Value> sizes;
  llvm::EquivalenceClasses<Value> classes;
  DenseMap<std::pair<Value, size_t>, Value> axisExtents;
  function.walk([&](Operation *op) {
    Place place = getPlace(op);
    if (!place.base)
      return;
    auto alloc = place.base.getDefiningOp<AllocOp>();
    auto parameter = dyn_cast<BlockArgument>(place.base);
    if (!alloc &&
        !(parameter &&
          function.getParameter(parameter.getArgNumber()).getAccess() !=
              BufferAccess::Read))
      return;
    for (auto [axis, index] : llvm::enumerate(place.indices))
      for (Value size :
           {getExtentOf(index), alloc ? alloc.getSizes()[axis] : Value()})
        if (size && isEntrySize(size) && getExtentOf(index)) {
          sizes.insert(size);
          classes.unionSets(
              axisExtents.try_emplace({place.base, axis}, size).first->second,
              size);
        }
  });

  DenseMap<Value, Value> preferred;
  for (Value size : sizes)
    if (Value &best = preferred[classes.getLeaderValue(size)];
        !best || getPreference(size) < getPreference(best))
      best = size;
  SmallVector<std::pair<Value, Value>> guesses;
  for (Value size : sizes)
    if (Value best = preferred[classes.getLeaderValue(size)];
        best != size && size.getDefiningOp<DimOp>())
      guesses.emplace_back(size, best);
  return guesses;
}

std::optional<Specialization> fuse::specializeSizes(FuncOp function) {
  if (guessEqualSizes(function).empty())
    return std::nullopt;
  gatherEntrySizes(function);
  SmallVector<std::pair<Value, Value>> guesses = guessEqualSizes(function);
  if (guesses.empty())
    return std::nullopt;
  IRMapping mapping;
  auto copy = cast<FuncOp>(OpBuilder(function).clone(*function, mapping));
  Specialization specialization{copy, {}};
  auto describe = [](Value size) {
    if (auto dim = size.getDefiningOp<DimOp>())
      return EntrySize{cast<BlockArgument>(dim.getBuffer()), dim.getAxis()};
    if (auto argument = dyn_cast<BlockArgument>(size))
      return EntrySize{argument, 0};
    return EntrySize{nullptr, *getConstantIndex(size)};
  };
  for (auto [size, equal] : guesses) {
    mapping.lookup(size).replaceAllUsesWith(mapping.lookup(equal));
    specialization.assumptions.emplace_back(describe(size), describe(equal));
  }
  return specialization;
}

static Value build(IrBuilder &builder, EntrySize size) {
  if (!size.argument)
    return builder.index(size.number);
  if (size.argument.getType().isIndex())
    return size.argument;
  return DimOp::create(builder, builder.getIndexType(), size.argument,
                       size.number);
}

/// A branch gives only scalars, so a buffer that is returned must be one that
/// can be allocated before it.
static bool canHoistResults(FuncOp function) {
  return llvm::all_of(getYielded(function.getBody()), [](Value result) {
    auto alloc = result.getDefiningOp<AllocOp>();
    return alloc ? llvm::all_of(alloc.getSizes(), isEntrySize)
                 : !isa<BufferType>(result.getType());
  });
}

IfOp fuse::adoptSpecialization(FuncOp function,
                               Specialization &specialization) {
  OwningOpRef<FuncOp> copy(specialization.copy);
  if (!canHoistResults(function))
    return nullptr;
  Block &general = function.getBody().front();
  Block &special = copy->getBody().front();
  for (auto [from, to] :
       llvm::zip_equal(special.getArguments(), general.getArguments()))
    from.replaceAllUsesWith(to);

  Operation *start = gatherEntrySizes(function);
  IrBuilder builder(start);
  builder.setLoc(function.getLoc());
  Value holds;
  for (auto [first, second] : specialization.assumptions) {
    Value equal = builder.apply(
        Opcode::Eq, {build(builder, first), build(builder, second)});
    holds = holds ? builder.apply(Opcode::And, {holds, equal}) : equal;
  }

  Operation *exit = general.getTerminator();
  Values generalScalars, specialScalars;
  for (auto [result, twin] :
       llvm::zip_equal(exit->getOperands(), special.back().getOpOperands())) {
    if (auto alloc = result.getDefiningOp<AllocOp>()) {
      alloc->moveAfter(holds.getDefiningOp());
      if (twin.get() != alloc)
        twin.get().replaceAllUsesWith(alloc);
    } else {
      generalScalars.push_back(result);
      specialScalars.push_back(twin.get());
    }
  }
  start = holds.getDefiningOp()->getNextNode();
  while (isa<AllocOp>(start) &&
         llvm::is_contained(exit->getOperands(), start->getResult(0)))
    start = start->getNextNode();

  builder.setInsertionPoint(start);
  auto branch =
      IfOp::create(builder, ValueRange(generalScalars).getTypes(), holds);
  auto fill = [&](Region &arm, Block::iterator first, const Values &scalars) {
    builder.fillRegion(arm, {}, [&](ValueRange) {
      Block *from = first->getBlock();
      arm.front().getOperations().splice(arm.front().end(),
                                         from->getOperations(), first,
                                         std::prev(from->end()));
      return scalars;
    });
  };
  fill(branch.getThenRegion(), special.begin(), specialScalars);
  fill(branch.getElseRegion(), start->getIterator(), generalScalars);
  unsigned next = 0;
  for (OpOperand &result : exit->getOpOperands())
    if (!isa<BufferType>(result.get().getType()))
      result.set(branch.getResult(next++));
  return branch;
}
