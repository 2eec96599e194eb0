// The ops of `scf`, and `cf.assert`. Parallel loops become sequential ones,
// which have a meaning even where iterations conflict; lifting finds the rest.

#include "dialects/import/Importer.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::upstream;

/// 0 is the code of a call whose buffers have the wrong sizes.
static constexpr uint32_t assertionCode = 1;

static void importAssert(Importer &importer, cf::AssertOp op) {
  CheckOp::create(importer.builder, importer.get(op.getArg()), assertionCode,
                  op.getMsg());
}

static void importFor(Importer &importer, scf::ForOp op) {
  IrBuilder &builder = importer.builder;
  DataType type = getDataType(importType(op.getStep().getType()));
  bool isUnsigned = op.getUnsignedCmp();
  auto getIndex = [&](Value upstream) {
    return convertInteger(builder, importer.get(upstream), isUnsigned,
                          DataType::Index);
  };
  // With the top bit flipped, the signed order is the unsigned one.
  auto flip = [&](Value index) {
    return isUnsigned && getBitWidth(type) == 64
               ? builder.apply(Opcode::Xor, index, INT64_MIN)
               : index;
  };
  LoopRange range{flip(getIndex(op.getLowerBound())),
                  flip(getIndex(op.getUpperBound())), getIndex(op.getStep())};
  importer.importLoop(op, range, op.getInitArgs(), [&](Value index) {
    Value counter = convertInteger(builder, flip(index), isUnsigned, type);
    if (!isUnsigned && type != DataType::Index)
      importer.counters[counter] = index;
    return counter;
  });
}

/// `like`, with `scalars` in place of all but its buffers.
static Values replaceScalars(ValueRange like, ValueRange scalars) {
  auto scalar = scalars.begin();
  return llvm::map_to_vector(like, [&](Value value) {
    return isa<BufferType>(value.getType()) ? value : *scalar++;
  });
}

static void importWhile(Importer &importer, scf::WhileOp op) {
  IrBuilder &builder = importer.builder;
  auto refuseMemRef = [&] {
    importer.refuse("carries a memref that changes from trip to trip");
  };
  SmallVector<Type> types;
  for (Value result : op.getResults())
    if (!isMemRef(result))
      types.push_back(importType(result.getType()));
  Values first = importer.get(op.getInits()), scalars = getScalars(first);
  auto loop = WhileOp::create(builder, types, scalars);

  Values passed;
  {
    OpBuilder::InsertionGuard guard(builder);
    Block *before = builder.createBlock(
        &loop.getBefore(), {}, ValueRange(scalars).getTypes(),
        SmallVector<mlir::Location>(scalars.size(), op.getLoc()));
    passed = importer.importBlock(
        *op.getBeforeBody(), replaceScalars(first, before->getArguments()));
    Value proceed = passed.front();
    passed.erase(passed.begin());
    ConditionOp::create(builder, proceed, getScalars(passed));
  }
  for (Value value : passed)
    if (isa<BufferType>(value.getType()) && !importer.isInScope(value))
      refuseMemRef();
  builder.fillRegion(loop.getAfter(), types, [&](ValueRange arguments) {
    Values next = importer.importBlock(*op.getAfterBody(),
                                       replaceScalars(passed, arguments));
    if (replaceScalars(next, scalars) != first)
      refuseMemRef();
    return getScalars(next);
  });
  importer.set(op.getResults(), replaceScalars(passed, loop.getResults()));
}

static void importIf(Importer &importer, scf::IfOp op) {
  importer.set(op.getResults(),
               importer.createBranch(
                   importer.get(op.getCondition()),
                   [&] { return importer.importBlock(*op.thenBlock()); },
                   [&] {
                     return op.elseBlock()
                                ? importer.importBlock(*op.elseBlock())
                                : Values();
                   },
                   op.getResults()));
}

/// Runs one of the cases from `first` to `last`, where the default is the case
/// after all others. It bisects them, so that many cases do not nest deeply.
static Values importCases(Importer &importer, scf::IndexSwitchOp op,
                          unsigned first, unsigned last) {
  if (first == last)
    return importer.importBlock(first == op.getNumCases()
                                    ? op.getDefaultBlock()
                                    : op.getCaseBlock(first));
  IrBuilder &builder = importer.builder;
  unsigned middle = (first + last) / 2;
  Value test;
  for (int64_t label : op.getCases().slice(first, middle + 1 - first)) {
    Value matches = builder.apply(Opcode::Eq, importer.get(op.getArg()), label);
    test = test ? builder.apply(Opcode::Or, {test, matches}) : matches;
  }
  return importer.createBranch(
      test, [&] { return importCases(importer, op, first, middle); },
      [&] { return importCases(importer, op, middle + 1, last); });
}

static void importSwitch(Importer &importer, scf::IndexSwitchOp op) {
  importer.set(op.getResults(), importCases(importer, op, 0, op.getNumCases()));
}

static void importRegion(Importer &importer, scf::ExecuteRegionOp op) {
  importer.set(op.getResults(), importer.importBlock(op.getRegion().front()));
}

static SmallVector<LoopRange> getRanges(Importer &importer,
                                        LoopLikeOpInterface op) {
  Values lowers = importer.getIndices(*op.getLoopLowerBounds());
  Values uppers = importer.getIndices(*op.getLoopUpperBounds());
  Values steps = importer.getIndices(*op.getLoopSteps());
  return llvm::map_to_vector(llvm::seq(steps.size()), [&](size_t i) {
    return LoopRange{lowers[i], uppers[i], steps[i]};
  });
}

static void importParallel(Importer &importer, scf::ParallelOp op) {
  if (llvm::any_of(op.getInitVals(), isMemRef))
    return importer.refuse("reduces memrefs");
  auto importTrip = [&](ValueRange indices, ValueRange carried) {
    Values next = importer.importBlock(*op.getBody(), indices);
    for (auto [value, sum, combiner] :
         llvm::zip(next, carried, op.getBody()->getTerminator()->getRegions()))
      value = importer.importBlock(combiner.front(), {sum, value}).front();
    return next;
  };
  Values inits = importer.get(op.getInitVals());
  importer.set(op.getResults(),
               importer.createNest(getRanges(importer, op), inits, importTrip));
}

/// Its shared outputs would be tensors, so it has none.
static void importForall(Importer &importer, scf::ForallOp op) {
  importer.createNest(getRanges(importer, op), {},
                      [&](ValueRange indices, ValueRange) {
                        return importer.importBlock(*op.getBody(), indices);
                      });
}

void upstream::addControlRules(Rules &rules) {
  rules.add(importAssert);
  rules.add(importFor);
  rules.add(importWhile);
  rules.add(importIf);
  rules.add(importSwitch);
  rules.add(importRegion);
  rules.add(importParallel);
  rules.add(importForall);
  rules.ignore<scf::YieldOp, scf::ConditionOp, scf::ReduceOp,
               scf::ReduceReturnOp, scf::InParallelOp>();
}
