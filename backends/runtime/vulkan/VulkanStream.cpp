// Each batch is one command buffer, submitted as it is if an earlier batch was
// the same. Vulkan cannot update one, so any difference records it again.

#include "backends/runtime/vulkan/VulkanStream.h"

#include "backends/runtime/vulkan/Recorder.h"
#include "ir/core/Try.h"

#include <array>
#include <bit>
#include <cstring>
#include <tuple>

using namespace vyre;
using namespace vyre::vulkan;

static constexpr size_t minStagingBytes = 64 << 10;
static constexpr size_t maxStagingBytes = 16 << 20;

namespace {
class VulkanStream final : public BatchingStream {
public:
  VulkanStream(const Context &context, DeferredFaults &deferred,
               std::span<const Pipeline> pipelines)
      : BatchingStream(context.getAdapter().maxGroups), context(context),
        deferred(deferred), fault{{}, pipelines}, recorder(context, pipelines) {
  }
  ~VulkanStream() override { std::ignore = settle(); }

  Status open();
  Status beginRun(bool waits) override;
  Status zero(const Memory &memory, size_t size) override {
    return launch({zeroCommand, 1, 1, std::array{&memory},
                   std::array<uint64_t, 1>{size}});
  }
  Status upload(const Memory &memory, size_t offset,
                std::span<const std::byte> source) override;
  Status download(const Memory &memory, size_t offset,
                  std::span<std::byte> destination) override;
  Status flush() override;
  Status wait() override;

private:
  Status submit();
  Status settle();
  Status copy(const Memory &from, const Memory &to, const VkBufferCopy &region);
  /// The offset of `size` bytes of staging that nothing in flight uses.
  Result<size_t> reserveStaging(size_t size);
  Memory getStaging() const {
    return {reinterpret_cast<uintptr_t>(staging.buffer.get()), staging.size};
  }

  const Context &context;
  DeferredFaults &deferred;
  FaultWord fault;
  /// Whether `deferred` watches the fault word.
  bool isWatched = false;
  Recorder recorder;
  Replays<Recording> replays;
  uint64_t lastSubmission = 0;
  Allocation staging;
  size_t stagingUsed = 0;
};
} // namespace

Status VulkanStream::open() {
  VYRE_LET(word, context.allocate(sizeof(uint32_t), Residence::Host));
  std::memset(word.mapped, 0, word.size);
  fault.memory = std::move(word);
  return recorder.open(fault.memory.buffer.get());
}

/// Waits for what was submitted, so that the fault word is this stream's alone.
Status VulkanStream::settle() {
  Status status = context.await(lastSubmission);
  if (std::exchange(isWatched, false))
    deferred.settle(fault);
  return status;
}

Status VulkanStream::beginRun(bool waits) {
  replays.beginRun();
  if (waits)
    return isWatched ? settle() : Status();
  if (!std::exchange(isWatched, true))
    deferred.watch(fault);
  return {};
}

Status VulkanStream::submit() {
  auto &entry = replays.find(batch);
  Recording &recording = entry.recording;
  // A freed buffer spoils a recording, and a new one may get its handle.
  if (entry.batch != batch || recording.generation != context.getGeneration()) {
    entry.batch.clear();
    VYRE_TRY(context.await(recording.lastSubmission));
    VYRE_TRY(recorder.record(batch, recording));
    entry.batch = batch;
  }
  Status status = context.submit(recording.commands, lastSubmission);
  recording.lastSubmission = lastSubmission;
  return status;
}

Status VulkanStream::flush() {
  Status status = batch.getCommands().empty() ? Status() : submit();
  batch.clear();
  return status;
}

Status VulkanStream::wait() {
  Status flushed = flush();
  Status waited = context.await(lastSubmission);
  stagingUsed = 0;
  Status own = isWatched ? Status() : fault.take(context.getAdapter().info);
  for (const Status &status : {waited, deferred.peek(), own})
    VYRE_TRY(status);
  return flushed;
}

Status VulkanStream::copy(const Memory &from, const Memory &to,
                          const VkBufferCopy &region) {
  return launch({copyCommand, 1, 1, std::array{&from, &to},
                 std::array<uint64_t, 3>{region.srcOffset, region.dstOffset,
                                         region.size}});
}

Result<size_t> VulkanStream::reserveStaging(size_t size) {
  if (size > staging.size - stagingUsed) {
    size_t wanted = std::bit_ceil(
        std::clamp(stagingUsed + size, minStagingBytes, maxStagingBytes));
    if (stagingUsed != 0)
      VYRE_TRY(wait());
    if (staging.size < wanted) {
      VYRE_LET(larger, context.allocate(wanted, Residence::Host));
      if (staging.buffer)
        context.advanceGeneration();
      std::swap(staging, larger);
    }
  }
  return std::exchange(stagingUsed, stagingUsed + size);
}

Status VulkanStream::upload(const Memory &memory, size_t offset,
                            std::span<const std::byte> source) {
  for (size_t done = 0; done < source.size(); done += maxStagingBytes) {
    size_t size = std::min(maxStagingBytes, source.size() - done);
    VYRE_LET(start, reserveStaging(size));
    std::memcpy(staging.mapped + start, &source[done], size);
    VYRE_TRY(copy(getStaging(), memory, {start, offset + done, size}));
  }
  return {};
}

Status VulkanStream::download(const Memory &memory, size_t offset,
                              std::span<std::byte> destination) {
  for (size_t done = 0; done < destination.size(); done += maxStagingBytes) {
    size_t size = std::min(maxStagingBytes, destination.size() - done);
    VYRE_LET(start, reserveStaging(size));
    VYRE_TRY(copy(memory, getStaging(), {offset + done, start, size}));
    VYRE_TRY(wait());
    std::memcpy(&destination[done], staging.mapped + start, size);
  }
  return {};
}

Result<std::unique_ptr<Stream>>
vulkan::createStream(const Context &context, DeferredFaults &deferred,
                     std::span<const Pipeline> pipelines) {
  auto stream = std::make_unique<VulkanStream>(context, deferred, pipelines);
  VYRE_TRY(stream->open());
  return stream;
}
