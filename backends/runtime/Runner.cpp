// How arguments reach a run, and results leave it.

#include "backends/runtime/Runner.h"

#include "backends/runtime/Resident.h"
#include "backends/runtime/Runtime.h"
#include "backends/runtime/VerifyPlan.h"
#include "ir/core/Try.h"

#include <tuple>

using namespace vyre;

static std::vector<int64_t> toList(std::span<const int64_t> extents) {
  return {extents.begin(), extents.end()};
}

Runner::Runner(std::shared_ptr<const LoadedPlan> given,
               std::unique_ptr<Stream> stream)
    : loaded(std::move(given)), plan(loaded->plan), device(*loaded->device),
      maxBufferBytes(device.getInfo().maxBufferBytes),
      stream(std::move(stream)), pool(device, *this->stream),
      registers(plan.registerCount), slots(plan.slotCount),
      scalarArguments(plan.signature.parameters.size()),
      isPrepared(plan.kernels.size()) {
  for (size_t i = 0; i < plan.constants.size(); ++i)
    slots[plan.constants[i].slot] = {.kind = SlotState::Kind::Borrowed,
                                     .memory = loaded->constants[i],
                                     .source = &plan.constants[i].contents};
}

Result<std::unique_ptr<Runner>>
Runner::create(std::shared_ptr<const LoadedPlan> loaded) {
  VYRE_LET(stream, loaded->module->createStream());
  return std::unique_ptr<Runner>(
      new Runner(std::move(loaded), std::move(stream)));
}

Status Runner::bindBuffer(const Parameter &parameter, const Buffer &argument,
                          SlotState &slot) {
  size_t size = argument.getByteSpan();
  if (size > maxBufferBytes)
    return loaded->describeOversize(size, "parameter '" + parameter.name + "'",
                                    parameter.location);
  std::optional<uint64_t> handle;
  if (const DeviceMemory *memory = argument.getDeviceMemory().get()) {
    const Memory *block = findBlock(*memory, device);
    if (!block)
      return Error{ErrorCode::InvalidArgument,
                   "the argument of '" + parameter.name +
                       "' was made by another backend, or by another opening "
                       "of this one",
                   parameter.location,
                   {{"copy it with Backend::upload"}}};
    // Without addresses, a kernel can be given only the start of a block.
    if (argument.getDeviceOffset() == 0 || memory->getAddress() != 0)
      handle = block->handle + argument.getDeviceOffset();
  } else if (device.usesHostMemory()) {
    handle = reinterpret_cast<uintptr_t>(argument.getBytes().data());
  }
  slot.source = &argument;
  if (handle && size != 0) {
    slot.kind = SlotState::Kind::Borrowed;
    slot.memory = {*handle, size};
    return {};
  }

  // Even an empty buffer gets an address at which an element can be loaded.
  Result<Memory> memory = pool.take(size);
  if (!memory)
    return locate(memory.error(), parameter.location);
  slot.kind = SlotState::Kind::Staged;
  slot.memory = std::move(*memory);
  if (size == 0)
    return {};
  isUploading = true;
  if (!argument.getDeviceMemory())
    return stream->upload(slot.memory, 0, argument.getBytes());
  VYRE_LET(image, Buffer::allocate(DataType::U8, {static_cast<int64_t>(size)}));
  VYRE_TRY(argument.getDeviceMemory()->read(argument.getDeviceOffset(),
                                            image.getBytes()));
  Status uploaded = stream->upload(slot.memory, 0, image.getBytes());
  Status finished = finishUploads();
  return uploaded ? finished : uploaded;
}

Status Runner::bind(std::span<const Buffer> given) {
  VYRE_TRY(plan.signature.check(given, /*acceptsDeviceMemory=*/true));
  arguments = given;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const Parameter &parameter = plan.signature.parameters[i];
        parameter.isBuffer)
      VYRE_TRY(bindBuffer(parameter, arguments[i], slots[i]));
  return {};
}

Status Runner::finishUploads() {
  return std::exchange(isUploading, false) ? stream->wait() : Status();
}

void Runner::unbind() {
  // Only a failure to bind leaves an upload behind, and that is the one to
  // report.
  std::ignore = finishUploads();
  for (size_t i = 0; i < arguments.size(); ++i)
    if (plan.signature.parameters[i].isBuffer)
      release(slots[i]);
  releaseTemporaries();
  arguments = {};
}

void Runner::release(SlotState &slot) {
  if (slot.kind == SlotState::Kind::Temporary ||
      slot.kind == SlotState::Kind::Staged)
    pool.giveBack(std::move(slot.memory));
  slot.kind = SlotState::Kind::Empty;
  slot.memory = {};
  slot.loan.reset();
}

void Runner::releaseTemporaries() {
  for (SlotState &slot : slots)
    if (slot.kind == SlotState::Kind::Temporary ||
        slot.kind == SlotState::Kind::Lent)
      release(slot);
}

Status Runner::downloadArgument(const Buffer &argument, const Memory &memory) {
  if (argument.isDense() && !argument.getDeviceMemory())
    return stream->download(memory, 0, argument.getBytes());

  // The gaps are not this argument's: another one, or the caller, owns them.
  VYRE_LET(image,
           Buffer::allocate(DataType::U8,
                            {static_cast<int64_t>(argument.getByteSpan())}));
  VYRE_TRY(stream->download(memory, 0, image.getBytes()));
  VYRE_LET(view, Buffer::wrap(argument.getType(), toList(argument.getShape()),
                              image.getBytes().data(),
                              toList(argument.getStrides())));
  return argument.copyFrom(view);
}

Result<Buffer> Runner::collectBuffer(SlotState &slot, DataType type,
                                     Results where) {
  if (slot.kind == SlotState::Kind::Empty)
    return plan::describeMalformed("a result's slot is empty");
  bool stays = where == Results::OnDevice || device.usesHostMemory();
  if (slot.kind != SlotState::Kind::Temporary) {
    // No result shares its elements with an argument or with another.
    const Buffer &source = slot.loan ? *slot.loan : *slot.source;
    if (!stays)
      return source.clone();
    VYRE_LET(copy, allocateOn(loaded->device, source.getType(),
                              toList(source.getShape())));
    VYRE_TRY(copy.copyFrom(source));
    return std::move(copy);
  }
  if (stays) {
    slot.kind = SlotState::Kind::Empty;
    VYRE_LET(result,
             makeResident(loaded->device, pool.lend(std::move(slot.memory)),
                          type, slot.shape));
    slot.kind = SlotState::Kind::Lent;
    slot.loan = result;
    return std::move(result);
  }
  VYRE_LET(copy, Buffer::allocate(type, slot.shape));
  if (!copy.getBytes().empty())
    VYRE_TRY(stream->download(slot.memory, 0, copy.getBytes()));
  return std::move(copy);
}

Result<std::vector<Buffer>> Runner::collect(Results where) {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (plan.signature.parameters[i].isWritten() &&
        slots[i].kind == SlotState::Kind::Staged &&
        arguments[i].getByteSpan() != 0)
      VYRE_TRY(downloadArgument(arguments[i], slots[i].memory));

  std::vector<Buffer> results;
  results.reserve(plan.results.size());
  for (size_t i = 0; i < plan.results.size(); ++i) {
    const ResultType &result = plan.signature.results[i];
    if (!result.isBuffer) {
      results.push_back(
          Buffer::scalar(result.type, registers[plan.results[i]]));
      continue;
    }
    VYRE_LET(buffer, collectBuffer(slots[plan.results[i]], result.type, where));
    results.push_back(std::move(buffer));
  }
  return results;
}
