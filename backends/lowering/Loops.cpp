#include "backends/lowering/Loops.h"

using namespace mlir;
using namespace vyre;

Value LoopBuilder::getInt64(int64_t value) {
  return arith::ConstantOp::create(*this, getI64IntegerAttr(value));
}

Value LoopBuilder::add(Value x, Value y) {
  return arith::AddIOp::create(*this, x, y);
}

Value LoopBuilder::isLess(Value x, Value y) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, x, y);
}

ValueRange LoopBuilder::startBlock(Region &region, TypeRange types) {
  return createBlock(&region, {}, types,
                     SmallVector<mlir::Location>(types.size(), getLoc()))
      ->getArguments();
}

Operation *LoopBuilder::copyOp(Operation *op, ValueRange operands,
                               TypeRange types) {
  return insert(Operation::create(getLoc(), op->getName(), types, operands,
                                  op->getDiscardableAttrDictionary(),
                                  op->getPropertiesStorage(), {}, 0));
}

Values LoopBuilder::createIf(Value condition, TypeRange types,
                             function_ref<Values()> whenTrue,
                             function_ref<Values()> whenFalse) {
  auto op = scf::IfOp::create(*this, types, condition, /*addThenBlock=*/false,
                              /*addElseBlock=*/false);
  InsertionGuard guard(*this);
  startBlock(op.getThenRegion(), {});
  scf::YieldOp::create(*this, whenTrue());
  startBlock(op.getElseRegion(), {});
  scf::YieldOp::create(*this, whenFalse());
  return op.getResults();
}

Values LoopBuilder::createWhile(ValueRange inits,
                                function_ref<Values(ValueRange)> before,
                                function_ref<Values(ValueRange)> after) {
  // The result types are known only once the first region has been built.
  auto draft = scf::WhileOp::create(*this, TypeRange(), inits);
  InsertionGuard guard(*this);
  Values tested = before(startBlock(draft.getBefore(), inits.getTypes()));
  ValueRange passed = ValueRange(tested).drop_front();
  scf::ConditionOp::create(*this, tested[0], passed);

  setInsertionPoint(draft);
  auto op = scf::WhileOp::create(*this, passed.getTypes(), inits);
  op.getBefore().takeBody(draft.getBefore());
  draft.erase();
  Values next = after(startBlock(op.getAfter(), op.getResultTypes()));
  scf::YieldOp::create(*this, next);
  return op.getResults();
}

Values
LoopBuilder::createCountedLoop(Value lower, Value upper, int64_t step,
                               ValueRange inits,
                               function_ref<Values(Value, ValueRange)> body) {
  Values results = createWhile(
      concat(lower, inits),
      [&](ValueRange state) { return concat(isLess(state[0], upper), state); },
      [&](ValueRange state) {
        Values yielded = body(state[0], state.drop_front());
        return concat(add(state[0], getInt64(step)), yielded);
      });
  return ValueRange(results).drop_front();
}
