// Takes a Plan's steps.

#include "backends/runtime/Operator.h"
#include "backends/runtime/Runner.h"
#include "backends/runtime/VerifyPlan.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>

using namespace vyre;
using namespace vyre::plan;

/// A scalar in the form that a register holds it.
static int64_t widen(const Buffer &scalar, DataType type) {
  uint64_t bits = scalar.getBits();
  if (type == DataType::Bool)
    return bits != 0;
  unsigned unused = isSigned(type) ? 64 - getBitWidth(type) : 0;
  return static_cast<int64_t>(bits << unused) >> unused;
}

Status Runner::takeAll(bool waits) {
  releaseTemporaries();
  std::ranges::fill(registers, 0);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (!plan.signature.parameters[i].isBuffer)
      scalarArguments[i] =
          widen(arguments[i], plan.signature.parameters[i].type);
  dispatchCount = 0;

  Status taken = stream->beginRun(waits);
  if (taken)
    taken = take(plan.steps);
  if (taken && !waits)
    return stream->flush();
  // A launch that failed came before the step that did.
  isUploading = false;
  Status waited = stream->wait();
  return waited ? taken : waited;
}

Status Runner::take(const Steps &steps) {
  for (const Step &step : steps)
    VYRE_TRY(std::visit([this](const auto &action) { return take(action); },
                        step.action));
  return {};
}

Status Runner::take(const Set &set) {
  registers[set.result] = set.value;
  return {};
}

Status Runner::take(const Compute &compute) {
  std::array<int64_t, 3> operands{};
  for (size_t i = 0; i < compute.operands.size(); ++i)
    operands[i] = registers[compute.operands[i]];
  registers[compute.result] =
      findOperator(compute.op)->evaluate(operands.data());
  return {};
}

Status Runner::take(const Inspect &inspect) {
  const Buffer &argument = arguments[inspect.parameter];
  int64_t &result = registers[inspect.result];
  switch (inspect.property) {
  case Inspect::Property::Scalar:
    result = scalarArguments[inspect.parameter];
    break;
  case Inspect::Property::Size:
    result = argument.getShape()[inspect.axis];
    break;
  case Inspect::Property::Stride:
    result = argument.getStrides()[inspect.axis];
    break;
  case Inspect::Property::Address:
    result = static_cast<int64_t>(
        device.getAddress(slots[inspect.parameter].memory));
    break;
  }
  return {};
}

Status Runner::take(const Allocate &allocate) {
  SlotState &slot = slots[allocate.slot];
  release(slot);
  slot.shape.clear();
  for (Register extent : allocate.shape)
    slot.shape.push_back(registers[extent]);
  Result<size_t> size = getDenseByteSize(allocate.type, slot.shape);
  if (!size)
    return locate(size.error(), allocate.location);
  if (*size > maxBufferBytes)
    return loaded->describeOversize(*size, "this allocation",
                                    allocate.location);
  Result<Memory> memory = pool.take(*size);
  if (!memory)
    return locate(memory.error(), allocate.location);
  slot.kind = SlotState::Kind::Temporary;
  slot.memory = std::move(*memory);
  if (allocate.zeroed && *size != 0)
    return stream->zero(slot.memory, *size);
  return {};
}

Status Runner::take(const Release &release) {
  this->release(slots[release.slot]);
  return {};
}

Status Runner::take(const Dispatch &dispatch) {
  int64_t groups = registers[dispatch.groups];
  if (groups <= 0)
    return {};
  launchBuffers.clear();
  for (Slot slot : dispatch.buffers) {
    if (slots[slot].kind == SlotState::Kind::Empty)
      return describeMalformed("a dispatch names the empty slot " +
                               std::to_string(slot));
    launchBuffers.push_back(&slots[slot].memory);
  }
  launchScalars.clear();
  for (Register scalar : dispatch.scalars)
    launchScalars.push_back(registers[scalar]);
  if (!isPrepared[dispatch.kernel]) {
    VYRE_LET(milliseconds, loaded->prepare(dispatch.kernel));
    preparingMilliseconds += milliseconds;
    isPrepared[dispatch.kernel] = true;
  }
  ++dispatchCount;
  return stream->launch({dispatch.kernel, groups,
                         std::max<int64_t>(registers[dispatch.grain], 1),
                         launchBuffers, launchScalars});
}

Status Runner::take(const Read &read) {
  const Memory &memory = slots[read.slot].memory;
  auto element = static_cast<uint64_t>(read.element);
  if (element >= memory.size / sizeof(int64_t))
    return describeMalformed("a read lies outside slot " +
                             std::to_string(read.slot));
  return stream->download(
      memory, element * sizeof(int64_t),
      std::as_writable_bytes(std::span(&registers[read.result], 1)));
}

Status Runner::take(const Loop &loop) {
  while (true) {
    VYRE_TRY(take(loop.test));
    if (registers[loop.condition] == 0)
      return {};
    VYRE_TRY(take(loop.body));
  }
}

Status Runner::take(const Branch &branch) {
  return take(registers[branch.condition] != 0 ? branch.whenTrue
                                               : branch.whenFalse);
}

Status Runner::take(const Raise &raise) {
  auto failure = static_cast<uint64_t>(registers[raise.failure]);
  if (failure == 0)
    return {};
  if (failure > plan.failures.size())
    return describeMalformed("there is no failure " + std::to_string(failure));
  return plan.failures[failure - 1];
}
