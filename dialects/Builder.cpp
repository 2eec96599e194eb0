#include "dialects/Builder.h"

using namespace mlir;
using namespace vyre;

Values vyre::concat(ValueRange first, ValueRange second) {
  Values values(first);
  llvm::append_range(values, second);
  return values;
}

static OperationState getState(mlir::Location location, Opcode opcode) {
  return {location, ("vyre." + lookupOp(opcode)->name).str()};
}

Value IrBuilder::constant(DataType type, uint64_t bits) {
  return ConstOp::create(*this, getType(type),
                         bits & llvm::maxUIntN(getBitWidth(type)));
}

Operation *IrBuilder::createOp(Opcode opcode, ValueRange operands, DataType t,
                               DataType u) {
  OperationState state = getState(getLoc(), opcode);
  state.addOperands(operands);
  for (const SlotInfo &slot : lookupOp(opcode)->outputs)
    state.addTypes(getSlotType(getContext(), slot, t, u));
  return OpBuilder::create(state);
}

Value IrBuilder::apply(Opcode opcode, ValueRange operands) {
  return createOp(opcode, operands, getDataType(operands.back()))->getResult(0);
}

Value IrBuilder::cast(Value x, DataType type) {
  if (getDataType(x) == type)
    return x;
  return createOp(Opcode::Cast, x, getDataType(x), type)->getResult(0);
}

Value IrBuilder::bitcast(Value x, DataType type) {
  if (getDataType(x) == type)
    return x;
  return createOp(Opcode::Bitcast, x, getDataType(x), type)->getResult(0);
}

Value IrBuilder::atomic(Opcode opcode, Value buffer, ValueRange values,
                        ValueRange indices) {
  OperationState state = getState(getLoc(), opcode);
  state.addOperands(concat(concat(buffer, values), indices));
  state.addTypes(values[0].getType());
  return OpBuilder::create(state)->getResult(0);
}

Values IrBuilder::fillRegion(Region &region, TypeRange argumentTypes,
                             Callback<Values(ValueRange)> body) {
  InsertionGuard guard(*this);
  Block *block =
      createBlock(&region, {}, argumentTypes,
                  SmallVector<mlir::Location>(argumentTypes.size(), getLoc()));
  Values yielded = body(block->getArguments());
  YieldOp::create(*this, yielded);
  return yielded;
}

Values IrBuilder::createIf(Value condition, Callback<Values()> whenTrue,
                           Callback<Values()> whenFalse) {
  // The result types are known only once a branch has been built. It is built
  // in place, so that its callback can see the ops around it.
  auto draft = IfOp::create(*this, TypeRange(), condition);
  Values yielded = fillRegion(draft.getThenRegion(), {},
                              [&](ValueRange) { return whenTrue(); });
  auto op = IfOp::create(*this, ValueRange(yielded).getTypes(), condition);
  op.getThenRegion().takeBody(draft.getThenRegion());
  draft.erase();
  fillRegion(op.getElseRegion(), {}, [&](ValueRange) { return whenFalse(); });
  return op.getResults();
}

void IrBuilder::createIf(Value condition, Callback<void()> whenTrue) {
  createIf(
      condition,
      [&] {
        whenTrue();
        return Values();
      },
      [] { return Values(); });
}

Values IrBuilder::createFor(Value lower, Value upper, Value step,
                            ValueRange inits,
                            Callback<Values(Value, ValueRange)> body) {
  auto op = ForOp::create(*this, inits.getTypes(), lower, upper, step, inits);
  fillRegion(op.getBody(), ValueRange(concat(lower, inits)).getTypes(),
             [&](ValueRange arguments) {
               return body(arguments.front(), arguments.drop_front());
             });
  return op.getResults();
}

void IrBuilder::createFor(Value lower, Value upper, Value step,
                          Callback<void(Value)> body) {
  createFor(lower, upper, step, {}, [&](Value counter, ValueRange) {
    body(counter);
    return Values();
  });
}

Values IrBuilder::createWhile(ValueRange inits,
                              Callback<Value(ValueRange)> test,
                              Callback<Values(ValueRange)> body) {
  auto op = WhileOp::create(*this, inits.getTypes(), inits);
  {
    InsertionGuard guard(*this);
    Block *before =
        createBlock(&op.getBefore(), {}, inits.getTypes(),
                    SmallVector<mlir::Location>(inits.size(), getLoc()));
    ConditionOp::create(*this, test(before->getArguments()),
                        before->getArguments());
  }
  fillRegion(op.getAfter(), inits.getTypes(), body);
  return op.getResults();
}

MapOp IrBuilder::createMap(ValueRange extents,
                           Callback<void(ValueRange)> body) {
  auto op = MapOp::create(*this, extents);
  fillRegion(op.getBody(), extents.getTypes(), [&](ValueRange indices) {
    body(indices);
    return Values();
  });
  return op;
}

Values IrBuilder::inlineRegion(Region &region, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(getYielded(region), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}
