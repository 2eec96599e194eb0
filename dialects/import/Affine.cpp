// The ops of `affine` and `linalg`, which both index by affine maps. Their
// headers are the heaviest of MLIR, and only this file includes them.

#include "dialects/Sizes.h"
#include "dialects/import/Import.h"
#include "dialects/import/Importer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace vyre;
using namespace vyre::upstream;

void vyre::addUpstreamDialects(DialectRegistry &registry) {
  registry.insert<AffineDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect>();
}

//===----------------------------------------------------------------------===//
// Maps. A divisor is positive, or upstream gives no meaning.
//===----------------------------------------------------------------------===//

/// Where this holds, truncating division rounds down, and is plainer.
static bool isCounted(Value value) {
  if (auto loop = dyn_cast<ForOp>(value.getParentBlock()->getParentOp());
      loop && value == loop.getCounter())
    return isNonNegative(loop.getLower());
  return isNonNegative(value);
}

static Value floorDivide(IrBuilder &builder, Value x, Value y) {
  return isCounted(x) ? builder.apply(Opcode::Div, {x, y})
                      : divideDown(builder, x, y);
}

static Value modulo(IrBuilder &builder, Value x, Value y) {
  Value rest = builder.apply(Opcode::Rem, {x, y});
  if (isCounted(x))
    return rest;
  return builder.apply(Opcode::Select,
                       {builder.apply(Opcode::Lt, rest, 0),
                        builder.apply(Opcode::Add, {rest, y}), rest});
}

static Value evaluate(IrBuilder &builder, AffineExpr expression,
                      ValueRange dimensions, ValueRange symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return builder.index(constant.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return dimensions[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Value x = evaluate(builder, binary.getLHS(), dimensions, symbols);
  Value y = evaluate(builder, binary.getRHS(), dimensions, symbols);
  switch (binary.getKind()) {
  case AffineExprKind::Add:
    return builder.apply(Opcode::Add, {x, y});
  case AffineExprKind::Mul:
    return builder.apply(Opcode::Mul, {x, y});
  case AffineExprKind::Mod:
    return modulo(builder, x, y);
  case AffineExprKind::FloorDiv:
    return floorDivide(builder, x, y);
  default: {
    Value quotient = builder.apply(Opcode::Div, {x, y});
    Value isShort =
        builder.apply(Opcode::Gt, builder.apply(Opcode::Rem, {x, y}), 0);
    return builder.apply(Opcode::Add,
                         {quotient, builder.cast(isShort, DataType::Index)});
  }
  }
}

/// `inputs` are the map's dimensions and then its symbols.
static Values evaluate(IrBuilder &builder, AffineMap map, ValueRange inputs) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expression) {
    return evaluate(builder, expression, inputs,
                    inputs.drop_front(map.getNumDims()));
  });
}

static Values importMap(Importer &importer, AffineMap map,
                        ValueRange upstream) {
  return evaluate(importer.builder, map, importer.get(upstream));
}

/// The `min` or the `max` of a map's results.
static Value importBound(Importer &importer, Opcode opcode, AffineMap map,
                         ValueRange upstream) {
  Values values = importMap(importer, map, upstream);
  if (values.empty()) {
    importer.refuse("has a map with no result", "", ErrorCode::InvalidProgram);
    return importer.builder.index(0);
  }
  Value bound = values.front();
  for (Value value : llvm::drop_begin(values))
    bound = importer.builder.apply(opcode, {bound, value});
  return bound;
}

//===----------------------------------------------------------------------===//
// affine
//===----------------------------------------------------------------------===//

template <typename Op, Opcode opcode>
static void importExtreme(Importer &importer, Op op) {
  importer.set(op.getResult(),
               importBound(importer, opcode, op.getMap(), op->getOperands()));
}

static void importLoad(Importer &importer, AffineLoadOp op) {
  Values indices = importMap(importer, op.getMap(), op.getMapOperands());
  importer.set(op.getResult(),
               importer.load(importer.get(op.getMemRef()), indices));
}

static void importStore(Importer &importer, AffineStoreOp op) {
  Values indices = importMap(importer, op.getMap(), op.getMapOperands());
  importer.store(importer.get(op.getValue()), importer.get(op.getMemRef()),
                 indices);
}

static void importFor(Importer &importer, AffineForOp op) {
  importer.importLoop(op,
                      {importBound(importer, Opcode::Max, op.getLowerBoundMap(),
                                   op.getLowerBoundOperands()),
                       importBound(importer, Opcode::Min, op.getUpperBoundMap(),
                                   op.getUpperBoundOperands()),
                       importer.builder.index(op.getStepAsInt())},
                      op.getInits());
}

static void importIf(Importer &importer, AffineIfOp op) {
  IrBuilder &builder = importer.builder;
  IntegerSet set = op.getIntegerSet();
  Values inputs = importer.get(op.getOperands());
  Value test;
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    Value holds =
        builder.apply(isEquality ? Opcode::Eq : Opcode::Ge,
                      evaluate(builder, constraint, inputs,
                               ValueRange(inputs).drop_front(set.getNumDims())),
                      0);
    test = test ? builder.apply(Opcode::And, {test, holds}) : holds;
  }
  importer.set(op.getResults(),
               importer.createBranch(
                   test ? test : builder.boolean(true),
                   [&] { return importer.importBlock(*op.getThenBlock()); },
                   [&] {
                     return op.hasElse()
                                ? importer.importBlock(*op.getElseBlock())
                                : Values();
                   },
                   op.getResults()));
}

static void importParallel(Importer &importer, AffineParallelOp op) {
  IrBuilder &builder = importer.builder;
  SmallVector<LoopRange> ranges;
  for (auto [axis, step] : llvm::enumerate(op.getSteps()))
    ranges.push_back(
        {importBound(importer, Opcode::Max, op.getLowerBoundMap(axis),
                     op.getLowerBoundsOperands()),
         importBound(importer, Opcode::Min, op.getUpperBoundMap(axis),
                     op.getUpperBoundsOperands()),
         builder.index(step)});
  SmallVector<StringRef> kinds;
  Values inits;
  for (auto [code, type] : llvm::zip(
           op.getReductions().getAsRange<IntegerAttr>(), op.getResultTypes())) {
    auto kind = static_cast<arith::AtomicRMWKind>(code.getInt());
    if (kind == arith::AtomicRMWKind::assign)
      return importer.refuse("reduces by 'assign', which has no identity");
    kinds.push_back(arith::stringifyEnum(kind));
    inits.push_back(importConstant(
        importer,
        arith::getIdentityValueAttr(kind, type, builder, op.getLoc())));
  }
  if (importer.hasFailed())
    return;
  auto importTrip = [&](ValueRange indices, ValueRange carried) {
    Values next = importer.importBlock(*op.getBody(), indices);
    for (auto [value, sum, kind] : llvm::zip(next, carried, kinds))
      value = applyKind(builder, kind, sum, value);
    return next;
  };
  importer.set(op.getResults(), importer.createNest(ranges, inits, importTrip));
}

static void importDelinearize(Importer &importer, AffineDelinearizeIndexOp op) {
  SmallVector<OpFoldResult> basis = op.getPaddedBasis();
  Value rest = importer.get(op.getLinearIndex());
  for (size_t axis = basis.size() - 1; axis > 0; --axis) {
    Value size = importer.getIndex(basis[axis]);
    importer.set(op.getResult(axis), modulo(importer.builder, rest, size));
    rest = floorDivide(importer.builder, rest, size);
  }
  importer.set(op.getResult(0), rest);
}

static void importLinearize(Importer &importer, AffineLinearizeIndexOp op) {
  IrBuilder &builder = importer.builder;
  SmallVector<OpFoldResult> basis = op.getPaddedBasis();
  Values indices = importer.get(op.getMultiIndex());
  Value position = indices.empty() ? builder.index(0) : indices.front();
  for (size_t axis = 1; axis < indices.size(); ++axis)
    position = builder.apply(
        Opcode::Add,
        {builder.apply(Opcode::Mul, {position, importer.getIndex(basis[axis])}),
         indices[axis]});
  importer.set(op.getResult(), position);
}

void upstream::addAffineRules(Rules &rules) {
  // The least of one result is that result.
  rules.add(importExtreme<AffineApplyOp, Opcode::Min>);
  rules.add(importExtreme<AffineMinOp, Opcode::Min>);
  rules.add(importExtreme<AffineMaxOp, Opcode::Max>);
  rules.add(importLoad);
  rules.add(importStore);
  rules.add(importFor);
  rules.add(importIf);
  rules.add(importParallel);
  rules.add(importDelinearize);
  rules.add(importLinearize);
  rules.ignore<AffineYieldOp, AffinePrefetchOp>();
}

//===----------------------------------------------------------------------===//
// linalg
//===----------------------------------------------------------------------===//

static void importStructured(Importer &importer, Operation *structured) {
  auto op = cast<linalg::LinalgOp>(structured);
  Values extents(op.getNumLoops());
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    for (OpOperand &operand : op->getOpOperands())
      if (std::optional<unsigned> axis =
              op.getMatchingIndexingMap(&operand).getResultPosition(
                  importer.builder.getAffineDimExpr(loop));
          axis && !extent)
        extent = importer.getSize(operand.get(), *axis);
    if (!extent)
      return importer.refuse("has a loop whose extent is no operand's size");
  }

  importer.createNest(extents, [&](ValueRange counters) {
    auto getIndices = [&](OpOperand &operand) {
      return evaluate(importer.builder, op.getMatchingIndexingMap(&operand),
                      counters);
    };
    // An output that the body does not read stays a `write` parameter.
    for (auto [operand, argument] : llvm::zip(op.getOpOperandsMatchingBBargs(),
                                              op.getBlock()->getArguments())) {
      Value value = importer.get(operand->get());
      if (!argument.use_empty())
        importer.set(argument, isMemRef(operand->get())
                                   ? importer.load(value, getIndices(*operand))
                                   : value);
    }
    for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
      importer.set(index.getResult(), counters[index.getDim()]);
    for (auto [value, output] : llvm::zip(importer.importBlock(*op.getBlock()),
                                          op.getDpsInitsMutable()))
      importer.store(value, importer.get(output.get()), getIndices(output));
  });
}

const Rule *upstream::findStructuredRule(Operation *op) {
  static const Rule rule = importStructured;
  return isa<linalg::LinalgOp>(op) ? &rule : nullptr;
}

static void importSoftmax(Importer &importer, linalg::SoftmaxOp op) {
  IrBuilder &builder = importer.builder;
  Value x = importer.get(op.getInput()), y = importer.get(op.getOutput());
  auto type = dyn_cast<FloatType>(op.getInputOperandType().getElementType());
  if (!type || x.getType() != y.getType())
    return importer.refuse("needs an input and an output of one float type");
  Value zero = builder.constant(getDataType(type), 0);
  Value lowest = importConstant(
      importer,
      FloatAttr::get(type, APFloat::getInf(type.getFloatSemantics(), true)));
  Values sizes = importer.getSizes(op.getInput());
  LoopRange columns{builder.index(0), sizes[op.getDimension()]};
  sizes.erase(sizes.begin() + op.getDimension());

  importer.createNest(sizes, [&](ValueRange row) {
    auto sweep = [&](ValueRange inits,
                     function_ref<Values(ValueRange, ValueRange)> body) {
      return importer.createNest(
          columns, inits, [&](ValueRange column, ValueRange carried) {
            Values indices(row);
            indices.insert(indices.begin() + op.getDimension(), column[0]);
            return body(indices, carried);
          });
    };
    Value top = sweep(lowest, [&](ValueRange at, ValueRange most) -> Values {
      return {builder.apply(Opcode::Maxnum, {most[0], importer.load(x, at)})};
    })[0];
    Value total = sweep(zero, [&](ValueRange at, ValueRange sum) -> Values {
      Value weight = builder.apply(
          Opcode::Exp, builder.apply(Opcode::Sub, {importer.load(x, at), top}));
      importer.store(weight, y, at);
      return {builder.apply(Opcode::Add, {sum[0], weight})};
    })[0];
    sweep({}, [&](ValueRange at, ValueRange) {
      importer.store(builder.apply(Opcode::Div, {importer.load(y, at), total}),
                     y, at);
      return Values();
    });
  });
}

void upstream::addLinalgRules(Rules &rules) {
  rules.add(importSoftmax);
  rules.ignore<linalg::YieldOp, linalg::IndexOp>();
}
