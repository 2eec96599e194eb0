// Takes a Plan's steps. Every container here keeps its capacity from one run to
// the next, so a repeated run does not touch the heap.

#include "backends/runtime/LoadedPlan.h"
#include "backends/runtime/MemoryPool.h"
#include "backends/runtime/Operator.h"
#include "backends/runtime/VerifyPlan.h"
#include "ir/core/FloatMode.h"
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

namespace {
struct SlotState {
  enum class Kind : uint8_t {
    Empty,
    /// An argument or a constant, which stays for every run.
    Bound,
    Pooled,
    /// A result whose memory now belongs to the caller.
    Collected,
  };
  Kind kind = Kind::Empty;
  Memory memory = {};
  std::vector<int64_t> shape = {};
  /// The bound buffer, if that is the kind.
  const Buffer *source = nullptr;
};

class PlanInvocation final : public Invocation {
public:
  PlanInvocation(std::shared_ptr<const LoadedPlan> given,
                 std::span<const Buffer> arguments,
                 std::unique_ptr<Stream> stream)
      : loaded(std::move(given)), plan(loaded->plan),
        arguments(arguments.begin(), arguments.end()),
        stream(std::move(stream)), pool(*loaded->device, *this->stream),
        registers(plan.registerCount), slots(plan.slotCount),
        scalarArguments(arguments.size()) {}

  Status bindSlots();
  Status run() override;
  Result<std::vector<Buffer>> collect() override;
  uint64_t getDispatchCount() const override { return dispatchCount; }

private:
  Status take(const Steps &steps);
  Status take(const Set &set);
  Status take(const Compute &compute);
  Status take(const Inspect &inspect);
  Status take(const Allocate &allocate);
  Status take(const Release &release);
  Status take(const Dispatch &dispatch);
  Status take(const Read &read);
  Status take(const Loop &loop);
  Status take(const Branch &branch);
  Status take(const Raise &raise);

  void release(SlotState &slot);
  Status downloadArgument(const Buffer &argument, const Memory &memory);
  Result<Buffer> collectBuffer(SlotState &slot, DataType type);

  std::shared_ptr<const LoadedPlan> loaded;
  const Plan &plan;
  std::vector<Buffer> arguments;
  std::unique_ptr<Stream> stream;
  MemoryPool pool;

  std::vector<int64_t> registers;
  std::vector<SlotState> slots;
  /// Read once, since a scalar may lie inside a buffer that the run writes.
  std::vector<int64_t> scalarArguments;
  std::vector<const Memory *> launchBuffers;
  std::vector<uint64_t> launchScalars;
  uint64_t dispatchCount = 0;
  bool hasResults = false;
};
} // namespace

Status PlanInvocation::bindSlots() {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter &parameter = plan.signature.parameters[i];
    if (!parameter.isBuffer) {
      scalarArguments[i] = widen(arguments[i], parameter.type);
      continue;
    }
    Result<Memory> memory = loaded->makeResident(arguments[i], *stream);
    if (!memory)
      return locate(memory.error(), parameter.location);
    slots[i] = {SlotState::Kind::Bound, std::move(*memory), {}, &arguments[i]};
  }
  for (size_t i = 0; i < plan.constants.size(); ++i)
    slots[plan.constants[i].slot] = {SlotState::Kind::Bound,
                                     loaded->constants[i],
                                     {},
                                     &plan.constants[i].contents};
  return {};
}

Status PlanInvocation::run() {
  DefaultFloatMode floatMode;
  for (SlotState &slot : slots)
    if (slot.kind != SlotState::Kind::Bound)
      release(slot);
  std::ranges::fill(registers, 0);
  dispatchCount = 0;

  Status taken = take(plan.steps);
  // A launch that failed came before the step that did.
  Status waited = stream->wait();
  hasResults = taken && waited;
  return waited ? taken : waited;
}

Status PlanInvocation::take(const Steps &steps) {
  for (const Step &step : steps)
    VYRE_TRY(std::visit([this](const auto &action) { return take(action); },
                        step.action));
  return {};
}

Status PlanInvocation::take(const Set &set) {
  registers[set.result] = set.value;
  return {};
}

Status PlanInvocation::take(const Compute &compute) {
  std::array<int64_t, 3> operands{};
  for (size_t i = 0; i < compute.operands.size(); ++i)
    operands[i] = registers[compute.operands[i]];
  registers[compute.result] =
      findOperator(compute.op)->evaluate(operands.data());
  return {};
}

Status PlanInvocation::take(const Inspect &inspect) {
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
        loaded->device->getAddress(slots[inspect.parameter].memory));
    break;
  }
  return {};
}

Status PlanInvocation::take(const Allocate &allocate) {
  SlotState &slot = slots[allocate.slot];
  release(slot);
  slot.shape.clear();
  for (Register extent : allocate.shape)
    slot.shape.push_back(registers[extent]);
  Result<size_t> size = getDenseByteSize(allocate.type, slot.shape);
  if (!size)
    return locate(size.error(), allocate.location);
  VYRE_TRY(loaded->checkSize(*size, "this allocation", allocate.location));
  Result<Memory> memory = pool.take(*size);
  if (!memory)
    return locate(memory.error(), allocate.location);
  slot.kind = SlotState::Kind::Pooled;
  slot.memory = std::move(*memory);
  if (allocate.zeroed && *size != 0)
    return stream->zero(slot.memory, *size);
  return {};
}

void PlanInvocation::release(SlotState &slot) {
  if (slot.kind == SlotState::Kind::Pooled)
    pool.giveBack(std::move(slot.memory));
  slot.kind = SlotState::Kind::Empty;
  slot.memory = {};
}

Status PlanInvocation::take(const Release &release) {
  this->release(slots[release.slot]);
  return {};
}

Status PlanInvocation::take(const Dispatch &dispatch) {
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
  ++dispatchCount;
  return stream->launch({dispatch.kernel, groups,
                         std::max<int64_t>(registers[dispatch.grain], 1),
                         launchBuffers, launchScalars});
}

Status PlanInvocation::take(const Read &read) {
  const Memory &memory = slots[read.slot].memory;
  auto element = static_cast<uint64_t>(read.element);
  if (element >= memory.size / sizeof(int64_t))
    return describeMalformed("a read lies outside slot " +
                             std::to_string(read.slot));
  return stream->download(
      memory, element * sizeof(int64_t),
      std::as_writable_bytes(std::span(&registers[read.result], 1)));
}

Status PlanInvocation::take(const Loop &loop) {
  while (true) {
    VYRE_TRY(take(loop.test));
    if (registers[loop.condition] == 0)
      return {};
    VYRE_TRY(take(loop.body));
  }
}

Status PlanInvocation::take(const Branch &branch) {
  return take(registers[branch.condition] != 0 ? branch.whenTrue
                                               : branch.whenFalse);
}

Status PlanInvocation::take(const Raise &raise) {
  auto failure = static_cast<uint64_t>(registers[raise.failure]);
  if (failure == 0)
    return {};
  if (failure > plan.failures.size())
    return describeMalformed("there is no failure " + std::to_string(failure));
  return plan.failures[failure - 1];
}

Status PlanInvocation::downloadArgument(const Buffer &argument,
                                        const Memory &memory) {
  std::span<std::byte> bytes = argument.getBytes();
  if (loaded->device->usesHostMemory() || bytes.empty())
    return {};
  if (argument.isDense())
    return stream->download(memory, 0, bytes);

  // The gaps are not this argument's: another one, or the caller, owns them.
  VYRE_LET(image, Buffer::allocate(DataType::U8,
                                   {static_cast<int64_t>(bytes.size())}));
  VYRE_TRY(stream->download(memory, 0, image.getBytes()));
  std::span<const int64_t> shape = argument.getShape();
  std::span<const int64_t> strides = argument.getStrides();
  VYRE_LET(view, Buffer::wrap(argument.getType(), {shape.begin(), shape.end()},
                              image.getBytes().data(),
                              {strides.begin(), strides.end()}));
  for (int64_t position = 0; position < view.getElementCount(); ++position)
    argument.setBits(position, view.getBits(position));
  return {};
}

Result<Buffer> PlanInvocation::collectBuffer(SlotState &slot, DataType type) {
  if (slot.kind == SlotState::Kind::Empty)
    return describeMalformed("a result's slot is empty");
  if (slot.kind == SlotState::Kind::Bound)
    return slot.source->clone();
  if (slot.kind == SlotState::Kind::Pooled &&
      loaded->device->usesHostMemory()) {
    pool.forget(slot.memory);
    slot.kind = SlotState::Kind::Collected;
    return Buffer::wrap(type, slot.shape, slot.memory.getHostAddress(), {},
                        slot.memory.owner);
  }
  VYRE_LET(copy, Buffer::allocate(type, slot.shape));
  if (!copy.getBytes().empty())
    VYRE_TRY(stream->download(slot.memory, 0, copy.getBytes()));
  return copy;
}

Result<std::vector<Buffer>> PlanInvocation::collect() {
  if (!hasResults)
    return Error{ErrorCode::InvalidArgument,
                 "there is nothing to collect until a run succeeds"};
  DefaultFloatMode floatMode;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (plan.signature.parameters[i].isWritten())
      VYRE_TRY(downloadArgument(arguments[i], slots[i].memory));

  std::vector<Buffer> results;
  for (size_t i = 0; i < plan.results.size(); ++i) {
    const ResultType &result = plan.signature.results[i];
    if (!result.isBuffer) {
      results.push_back(
          Buffer::scalar(result.type, registers[plan.results[i]]));
      continue;
    }
    VYRE_LET(buffer, collectBuffer(slots[plan.results[i]], result.type));
    results.push_back(std::move(buffer));
  }
  return results;
}

Result<std::unique_ptr<Invocation>>
vyre::bindPlan(std::shared_ptr<const LoadedPlan> loaded,
               std::span<const Buffer> arguments) {
  const Signature &signature = loaded->plan.signature;
  VYRE_TRY(signature.check(arguments));
  for (size_t i = 0; i < arguments.size(); ++i)
    VYRE_TRY(
        loaded->checkSize(arguments[i].getBytes().size(),
                          "parameter '" + signature.parameters[i].name + "'",
                          signature.parameters[i].location));
  DefaultFloatMode floatMode;
  VYRE_LET(stream, loaded->module->createStream());
  auto invocation = std::make_unique<PlanInvocation>(
      std::move(loaded), arguments, std::move(stream));
  VYRE_TRY(invocation->bindSlots());
  return invocation;
}
