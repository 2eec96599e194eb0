// records/Control.td: functions, calls, checks and sequential control flow.

#include "conform/reference/Machine.h"

#include "dialects/Diagnostics.h"
#include "dialects/Failure.h"
#include "dialects/transforms/Inline.h"
#include "ir/core/Try.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace vyre;
using namespace vyre::reference;

/// Calls and forms nest on the host's stack, at under a kilobyte each.
static constexpr unsigned maxNesting = 1000;

Indices Frame::getSizes(llvm::ArrayRef<Slot> slots) const {
  auto sizes = get<Indices>(slots);
  for (int64_t &size : sizes)
    size = std::max<int64_t>(size, 0);
  return sizes;
}

Machine::Machine(const Code &code, uint64_t stepLimit)
    : code(code), stepLimit(stepLimit), isRemarked(code.sites.size()) {
  for (const Function &function : code.functions)
    frames.push_back(
        {&function, function.scalars, std::vector<View>(function.viewCount)});
}

mlir::Location Machine::locate(Op op) const {
  return code.sites[getSite(op)]->getLoc();
}

Error Machine::fail(Op op, ErrorCode errorCode, std::string message) const {
  return {errorCode, std::move(message), toLocation(locate(op))};
}

Error Machine::failForSteps(Op op) const {
  Error error = fail(op, ErrorCode::StepLimitExceeded,
                     "the reference stopped here, at its limit of " +
                         std::to_string(stepLimit) + " steps");
  error.notes.push_back({"if the program does end, raise the step limit"});
  return error;
}

static bool isBuffer(mlir::Value value) {
  return llvm::isa<BufferType>(value.getType());
}

Result<std::vector<Buffer>> Machine::run(std::span<const Buffer> arguments) {
  Frame &frame = frames.front();
  const Body &body = frame.function->body;
  FuncOp entry = frame.function->source;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    ParameterAttr declared = entry.getParameter(position);
    Memory memory{.buffer = argument,
                  .name = declared.getParameterName(),
                  .isReadOnly = declared.getAccess() == BufferAccess::Read};
    if (isBuffer(entry.getParameterValues()[position]))
      frame.views[body.arguments[position]] = View::of(std::move(memory));
    else
      frame.scalars[body.arguments[position]] = memory.read(0);
  }
  VYRE_TRY(bindSizes(frame, entry.getLoc()));
  VYRE_TRY(execute(frame, body.entry));

  std::vector<Buffer> results;
  for (auto [value, slot] :
       llvm::zip_equal(getYielded(entry.getBody()), body.yielded))
    results.push_back(isBuffer(value) ? frame.views[slot].memory->buffer
                                      : Buffer::scalar(getDataType(value),
                                                       frame.scalars[slot]));
  return results;
}

Status Machine::bindSizes(Frame &callee, mlir::Location call) {
  FuncOp function = callee.function->source;
  llvm::ArrayRef<Slot> arguments = callee.function->body.arguments;
  size_t parameterCount = function.getParameters().size();
  size_t boundCount = 0;
  for (unsigned position = 0; position < parameterCount; ++position)
    for (auto [axis, declared] :
         llvm::enumerate(function.getParameter(position).getShape())) {
      uint64_t actual = callee.views[arguments[position]].sizes[axis];
      uint64_t expected = declared;
      if (std::optional<size_t> name =
              ParameterAttr::decodeNamedSize(declared)) {
        // Names are numbered in order of first use.
        uint64_t &named = callee.scalars[arguments[parameterCount + *name]];
        if (*name == boundCount) {
          named = actual;
          ++boundCount;
        }
        expected = named;
      }
      if (declared != ParameterAttr::anySize && actual != expected)
        return getCheckFailure(
            0, describeSizeMismatch(function, position, axis), call);
    }
  return {};
}

static void pass(mlir::ValueRange values, const Frame &from,
                 llvm::ArrayRef<Slot> sources, Frame &to,
                 llvm::ArrayRef<Slot> targets) {
  for (auto [value, source, target] : llvm::zip(values, sources, targets))
    if (isBuffer(value))
      to.views[target] = from.views[source];
    else
      to.scalars[target] = from.scalars[source];
}

/// A `call`, or an op that a composition defines.
Status Machine::runCall(Frame &frame, Op op) {
  bool entersLibrary = !userOp && !llvm::isa<CallOp>(op.op);
  llvm::SaveAndRestore blame(userOp, entersLibrary ? &op : userOp);
  Frame &callee = frames[op.target];
  const Body &body = callee.function->body;
  pass(op.op->getOperands(), frame, op.operands, callee, body.arguments);
  if (!callee.views.empty())
    VYRE_TRY(bindSizes(callee, locate(op)));
  VYRE_TRY(execute(callee, body.entry));
  pass(op.op->getResults(), callee, body.yielded, frame, op.results);
  for (View &view : callee.views)
    view.memory.reset();
  return {};
}

Status Machine::executeOther(Frame &frame, Op op) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > maxNesting)
    return fail(op, ErrorCode::LimitExceeded,
                "the reference cannot nest calls and parallel forms more "
                "than " +
                    std::to_string(maxNesting) + " deep");
  switch (op.opcode) {
  case Opcode::Call:
    return runCall(frame, op);
  case Opcode::Check: {
    if (frame.scalars[op.operands[0]] != 0)
      return {};
    auto check = llvm::cast<CheckOp>(op.op);
    return getCheckFailure(check.getCode(), check.getMessage(), locate(op));
  }
  case Opcode::Alloc:
    return runAlloc(frame, op);
  case Opcode::Array:
    if (View &view = frame.views[op.results[0]]; !view.memory)
      view = View::of({.buffer = *op.constant, .isReadOnly = true});
    return {};
  case Opcode::Dim:
    frame.scalars[op.results[0]] =
        frame.views[op.operands[0]].sizes[llvm::cast<DimOp>(op.op).getAxis()];
    return {};
  case Opcode::Map:
    return runMap(frame, op);
  case Opcode::Reduce:
    return runReduce(frame, op);
  case Opcode::Scan:
    return runScan(frame, op);
  case Opcode::Contract:
    return runContract(frame, op);
  case Opcode::Scatter:
    return runScatter(frame, op);
  case Opcode::Pairwise:
    return runPairwise(frame, op);
  case Opcode::Dispatch:
    return runDispatch(frame, op);
  case Opcode::TensorMatmul:
    return runTensorMatmul(frame, op);
  default:
    break;
  }
  if (isView(op.op)) {
    runView(frame, op);
    return {};
  }
  if (op.op->hasTrait<IsAtomic>())
    return runAtomic(frame, op);
  return fail(op, ErrorCode::Internal, "the reference cannot run this op");
}

Status Machine::execute(Frame &frame, uint32_t position) {
  const Instruction *instructions = frame.function->instructions.data();
  uint64_t *scalars = frame.scalars.data();
  while (true) {
    Op op = instructions[position++];
    if (++steps > stepLimit)
      return failForSteps(op);
    auto operand = [&](size_t i) { return scalars[op.operands[i]]; };
    switch (op.action) {
    case Action::Scalar:
      scalars[op.results[0]] = op.scalar(operand(0), operand(1), operand(2));
      break;
    case Action::Load:
      VYRE_TRY(runLoad(frame, op));
      break;
    case Action::Store:
      VYRE_TRY(runStore(frame, op));
      break;
    case Action::Move:
      frame.set(op.results, frame.get(op.operands));
      break;
    case Action::Jump:
      position = op.target;
      break;
    case Action::UniformBranch:
      VYRE_TRY(checkUniform(op, operand(0) != 0));
      [[fallthrough]];
    case Action::Branch:
      if (operand(0) == 0)
        position = op.target;
      break;
    case Action::FirstTrip:
    case Action::NextTrip: {
      auto step = static_cast<int64_t>(operand(2));
      Wide counter = static_cast<int64_t>(operand(0));
      if (op.action == Action::NextTrip)
        counter += step;
      scalars[op.results[1]] =
          step > 0 && counter < static_cast<int64_t>(operand(1));
      scalars[op.results[0]] = static_cast<uint64_t>(counter);
      break;
    }
    case Action::Stop:
      frame.position = position - 1;
      return {};
    case Action::Other:
      VYRE_TRY(executeOther(frame, op));
      break;
    }
  }
}
