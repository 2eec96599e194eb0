#include "backends/runtime/Resident.h"

#include "backends/runtime/Runtime.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>

using namespace vyre;

/// Gives `work` the device's stream for transfers.
template <typename Work>
static Status transfer(Device &device, Work work) {
  DefaultFloatMode floatMode;
  std::scoped_lock lock(device.transferMutex);
  Stream &stream = *device.getTransferStream();
  VYRE_TRY(stream.beginRun(/*waits=*/true));
  return work(stream);
}

namespace {
struct ResidentMemory final : DeviceMemory {
  ResidentMemory(std::shared_ptr<Device> device, Memory block, size_t size)
      : device(std::move(device)), block(std::move(block)), size(size) {}

  size_t getSize() const override { return size; }
  uint64_t getAddress() const override { return device->getAddress(block); }

  Status read(size_t offset, std::span<std::byte> to) const override {
    VYRE_TRY(checkRange(offset, to.size()));
    return transfer(*device, [&](Stream &stream) {
      return to.empty() ? stream.wait() : stream.download(block, offset, to);
    });
  }

  Status write(size_t offset, std::span<const std::byte> from) const override {
    VYRE_TRY(checkRange(offset, from.size()));
    return transfer(*device, [&](Stream &stream) -> Status {
      if (!from.empty())
        VYRE_TRY(stream.upload(block, offset, from));
      return stream.wait();
    });
  }

  Status checkRange(size_t offset, size_t count) const {
    if (offset <= size && count <= size - offset)
      return {};
    return Error{ErrorCode::InvalidArgument, "a copy reaches beyond the " +
                                                 std::to_string(size) +
                                                 " bytes of a device's buffer"};
  }

  /// First, so that it outlives the block.
  std::shared_ptr<Device> device;
  Memory block;
  /// What lies past this in the block was never cleared.
  size_t size;
};
} // namespace

Result<Buffer> vyre::makeResident(const std::shared_ptr<Device> &device,
                                  Memory memory, DataType type,
                                  std::vector<int64_t> shape,
                                  std::vector<int64_t> strides) {
  if (device->usesHostMemory())
    return Buffer::wrap(type, std::move(shape), memory.getHostAddress(),
                        std::move(strides), std::move(memory.owner));
  VYRE_LET(denseSize, getDenseByteSize(type, shape));
  size_t size = strides.empty() ? denseSize : memory.size;
  return Buffer::onDevice(
      type, std::move(shape),
      std::make_shared<ResidentMemory>(device, std::move(memory), size),
      std::move(strides));
}

const Memory *vyre::findBlock(const DeviceMemory &memory,
                              const Device &device) {
  const auto *resident = dynamic_cast<const ResidentMemory *>(&memory);
  return resident && resident->device.get() == &device ? &resident->block
                                                       : nullptr;
}

Error vyre::describeOversize(size_t size, std::string_view subject,
                             const DeviceInfo &device) {
  return {ErrorCode::UnsupportedByBackend,
          std::string(subject) + " needs " + std::to_string(size) +
              " bytes, but " + device.name + " limits a buffer to " +
              std::to_string(device.maxBufferBytes)};
}

Result<Buffer> vyre::allocateOn(const std::shared_ptr<Device> &device,
                                DataType type, std::vector<int64_t> shape) {
  if (device->usesHostMemory())
    return Buffer::allocate(type, std::move(shape));
  VYRE_LET(size, getDenseByteSize(type, shape));
  if (size > device->getInfo().maxBufferBytes)
    return describeOversize(size, formatArrayType(type, shape),
                            device->getInfo());
  DefaultFloatMode floatMode;
  VYRE_LET(memory, device->allocate(std::max(size, sizeof(uint64_t))));
  VYRE_TRY(transfer(*device, [&](Stream &stream) -> Status {
    VYRE_TRY(stream.zero(memory, memory.size));
    return stream.flush();
  }));
  return makeResident(device, std::move(memory), type, std::move(shape));
}

Result<Buffer> vyre::wrapOn(const std::shared_ptr<Device> &device,
                            DataType type, std::vector<int64_t> shape,
                            void *address, std::vector<int64_t> strides,
                            std::shared_ptr<void> owner) {
  // This only checks and measures the layout: no element is touched.
  VYRE_LET(layout, Buffer::wrap(type, shape, address, strides));
  VYRE_LET(memory, device->wrap(reinterpret_cast<uintptr_t>(address),
                                layout.getByteSpan(), std::move(owner)));
  return makeResident(device, std::move(memory), type, std::move(shape),
                      std::move(strides));
}

Status vyre::waitFor(Device &device) { return device.wait(); }
