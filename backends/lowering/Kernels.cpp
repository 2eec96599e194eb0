#include "backends/lowering/Kernels.h"

#include "backends/lowering/Loops.h"
#include "backends/lowering/Scalars.h"
#include "backends/schedule/Sched.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

namespace {
class KernelLowering {
public:
  KernelLowering(sched::KernelOp kernel, const Target &target)
      : b(kernel.getLoc(), kernel.getContext()), target(target) {}

  /// Fills an empty region from one that ends in an empty `yield`.
  void lowerBody(Region &from, Region &to);

  /// The first op that had no lowering.
  Operation *unknown = nullptr;

private:
  Type convert(Type type);
  SmallVector<Type> convert(TypeRange types) {
    return llvm::map_to_vector(types, [&](Type type) { return convert(type); });
  }
  Value get(Value value) { return mapping.lookup(value); }
  Values get(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return get(value); });
  }

  /// Emits a region in place, and returns what it yields.
  Values lowerRegion(Region &region, ValueRange arguments);
  Values lowerOp(Operation *op);
  Values lowerFor(ForOp loop);
  Values copy(Operation *op, ValueRange operands, TypeRange types);

  LoopBuilder b;
  const Target &target;
  IRMapping mapping;
};
} // namespace

Type KernelLowering::convert(Type type) {
  DataType scalar = getDataType(type);
  auto buffer = dyn_cast<BufferType>(type);
  if (!buffer)
    return getRegisterType(b.getContext(), scalar);
  return BufferType::get(
      getRegisterType(b.getContext(),
                      scalar == DataType::Bool ? DataType::U8 : scalar),
      1);
}

void KernelLowering::lowerBody(Region &from, Region &to) {
  OpBuilder::InsertionGuard guard(b);
  lowerRegion(from, b.startBlock(to, convert(from.getArgumentTypes())));
  YieldOp::create(b, ValueRange());
}

Values KernelLowering::lowerRegion(Region &region, ValueRange arguments) {
  mapping.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator()) {
    b.setLoc(op.getLoc());
    mapping.map(op.getResults(), lowerOp(&op));
  }
  return get(getYielded(region));
}

Values KernelLowering::lowerFor(ForOp loop) {
  Value lower = get(loop.getLower());
  Value upper = get(loop.getUpper());
  Values inits = get(loop.getInits());
  auto body = [&](Value counter, ValueRange carried) {
    return lowerRegion(loop.getBody(), concat(counter, carried));
  };
  if (!loop.getStep() || getConstantIndex(loop.getStep()) == 1)
    return b.createCountedLoop(lower, upper, 1, inits, body);

  // The counter might wrap round, so ask beforehand if another step fits.
  Value step = get(loop.getStep());
  Value enter = arith::AndIOp::create(b, b.isLess(lower, upper),
                                      b.isLess(b.getInt64(0), step));
  Values results = b.createWhile(
      concat({enter, lower}, inits),
      [](ValueRange state) { return Values(state); },
      [&](ValueRange state) {
        Values yielded = body(state[0], state.drop_front());
        Value more =
            arith::CmpIOp::create(b, arith::CmpIPredicate::ult, step,
                                  arith::SubIOp::create(b, upper, state[0]));
        return concat({more, b.add(state[0], step)}, yielded);
      });
  return ValueRange(results).drop_front();
}

Values KernelLowering::copy(Operation *op, ValueRange operands,
                            TypeRange types) {
  return b.copyOp(op, operands, types)->getResults();
}

Values KernelLowering::lowerOp(Operation *op) {
  Values operands = get(op->getOperands());
  SmallVector<Type> types = convert(op->getResultTypes());
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](ConstOp constant) {
        return Values{lowerConstant(b, getDataType(constant.getType()),
                                    constant.getBits())};
      })
      .Case([&](IfOp branch) {
        return b.createIf(
            operands[0], types,
            [&] { return lowerRegion(branch.getThenRegion(), {}); },
            [&] { return lowerRegion(branch.getElseRegion(), {}); });
      })
      .Case([&](ForOp loop) { return lowerFor(loop); })
      .Case([&](WhileOp loop) {
        return b.createWhile(
            operands,
            [&](ValueRange now) { return lowerRegion(loop.getBefore(), now); },
            [&](ValueRange now) { return lowerRegion(loop.getAfter(), now); });
      })
      .Case([&](sched::LanesOp lanes) {
        auto lowered =
            sched::LanesOp::create(b, operands[0], lanes.getSerial(),
                                   lanes.getWidthAttr(), lanes.getWhole());
        lowerBody(lanes.getBody(), lowered.getBody());
        return Values();
      })
      .Case([&](sched::LoadOp) {
        if (!types[0].isInteger(1))
          return copy(op, operands, types);
        Value byte = copy(op, operands, b.getI8Type())[0];
        return Values{arith::CmpIOp::create(b, arith::CmpIPredicate::ne, byte,
                                            lowerConstant(b, DataType::U8, 0))};
      })
      .Case([&](sched::StoreOp) {
        if (operands[0].getType().isInteger(1))
          operands[0] = arith::ExtUIOp::create(b, b.getI8Type(), operands[0]);
        return copy(op, operands, types);
      })
      .Default([&](Operation *) {
        const OpInfo *info = lookupOp(op);
        if (info && info->category == Category::A) {
          if (Value result = lowerScalarOp(b, op, operands, target))
            return Values{result};
          unknown = unknown ? unknown : op;
        }
        return copy(op, operands, types);
      });
}

LogicalResult vyre::lowerKernels(ModuleOp module, const Target &target) {
  for (sched::KernelOp kernel : module.getOps<sched::KernelOp>()) {
    auto lowered = OwningOpRef(kernel.cloneWithoutRegions());
    KernelLowering lowering(kernel, target);
    lowering.lowerBody(kernel.getBody(), lowered->getBody());
    if (lowering.unknown)
      return lowering.unknown->emitOpError("has no lowering");
    kernel.getBody().takeBody(lowered->getBody());
  }
  return success();
}

void vyre::addKernelDialects(DialectRegistry &registry) {
  registry.insert<sched::SchedDialect, arith::ArithDialect, math::MathDialect,
                  scf::SCFDialect>();
}
