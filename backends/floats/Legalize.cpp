// Applies the rules of Rules.cpp, to the program and then to what they produce.

#include "backends/floats/Legalize.h"

#include "backends/floats/Rules.h"
#include "backends/floats/Subnormals.h"
#include "dialects/Builder.h"
#include "dialects/Permissions.h"
#include "dialects/SourceLibrary.h"
#include "dialects/transforms/Inline.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::floats;

static const SourceLibrary::File sequences[] = {
#include "backends/FloatSequences.inc"
};

static Situation withSubnormals(Situation situation) {
  situation.traits.f32.subnormals = situation.traits.f64.subnormals = true;
  return situation;
}

/// Inserts the replacement before `op`, and erases `op`.
static LogicalResult replace(Operation *op, const Replacement &replacement,
                             SourceLibrary &library) {
  IrBuilder builder(op);
  Values operands(op->getOperands());
  if (replacement.via)
    for (Value &operand : operands)
      operand = builder.cast(operand, *replacement.via);

  const OpInfo &info = *lookupOp(op);
  FuncOp callee;
  CallOp call;
  Value result = operands[0];
  if (!replacement.file.empty()) {
    callee = library.lookup(replacement.file,
                            replacement.function.empty() ? info.name
                                                         : replacement.function,
                            getDataType(operands[0]));
    if (!callee)
      return failure();
    call = CallOp::create(builder, callee.getReturnTypeList(),
                          callee.getSymName(), operands);
    result = call.getResult(0);
  } else if (info.opcode != Opcode::Cast) {
    result = builder.apply(info.opcode, operands);
  }
  op->getResult(0).replaceAllUsesWith(
      builder.cast(result, getDataType(op->getResult(0))));
  op->erase();
  if (call)
    inlineFunction(call, callee, /*isBuiltIn=*/true);
  return success();
}

/// The ops between `before`, which may be null, and `after` that `body` wants
/// legalised.
static SmallVector<Operation *> findPending(Operation *before, Operation *after,
                                            Body body) {
  SmallVector<Operation *> pending;
  if (body == Body::Native)
    return pending;
  for (Operation *top = after->getPrevNode(); top != before;
       top = top->getPrevNode())
    top->walk([&](Operation *op) {
      if (body != Body::Guard || op != top)
        pending.push_back(op);
    });
  return pending;
}

static LogicalResult legalize(Operation *op, Situation situation,
                              SourceLibrary &library) {
  if (getOpcode(op) == Opcode::Cast &&
      op->getOperand(0).getType() == op->getResult(0).getType()) {
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
    return success();
  }
  const Replacement *replacement = findReplacement(op, situation);
  if (!replacement)
    return success();

  if (replacement->body == Body::Unflushed)
    situation = withSubnormals(situation);
  // No value of a narrower format, nor a product of two, is subnormal in f64.
  if (replacement->via == DataType::F64)
    situation.traits.f64.subnormals = true;
  situation.isSlowPath |= replacement->body == Body::Guard;

  Operation *before = op->getPrevNode();
  Operation *after = op->getNextNode();
  if (failed(replace(op, *replacement, library)))
    return failure();
  for (Operation *pending : findPending(before, after, replacement->body))
    if (failed(legalize(pending, situation, library)))
      return failure();
  return success();
}

LogicalResult vyre::legalizeFloats(ModuleOp module, const FloatTraits &traits) {
  Situation situation{traits};
  if (isAllowed(module, Permission::Flush))
    situation = withSubnormals(situation);

  if (!situation.traits.f32.subnormals)
    speculateOnNormals(module);
  DenseSet<Operation *> flushProof = findFlushProofOps(module);
  SmallVector<std::pair<Operation *, Situation>> ops;
  module.walk([&](Operation *op) {
    ops.emplace_back(op, flushProof.contains(op) ? withSubnormals(situation)
                                                 : situation);
  });
  SourceLibrary library(module.getContext(), sequences);
  for (auto [op, atOp] : ops)
    if (failed(legalize(op, atOp, library)))
      return failure();
  return success();
}
