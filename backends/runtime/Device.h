// What the Plan's runner needs of a device. A device outlives its memory and
// modules, and a module outlives its streams; the runner sees to both.
//
// A device has one queue. Once a stream is flushed, its work comes before any
// that another stream is given later, so nothing else needs ordering.

#ifndef VYRE_BACKENDS_RUNTIME_DEVICE_H
#define VYRE_BACKENDS_RUNTIME_DEVICE_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/Plan.h"

#include <mutex>

namespace vyre {

/// A block of device memory.
struct Memory {
  /// An address, or whatever else the device names the block by.
  uint64_t handle = 0;
  size_t size = 0;
  /// Frees the block, after the device's queue has finished with it. Work that
  /// uses the block must have been flushed.
  std::shared_ptr<void> owner = nullptr;

  /// Only on a device that uses host memory.
  std::byte *getHostAddress() const {
    return reinterpret_cast<std::byte *>(handle);
  }
};

struct Launch {
  /// A position in `Plan::kernels`.
  uint32_t kernel;
  /// Both are positive.
  int64_t groups;
  int64_t grain;
  std::span<const Memory *const> buffers;
  std::span<const uint64_t> scalars;
};

/// Does work in order, each piece seeing what the earlier ones wrote. Work may
/// be deferred, and its failure reported, until the next wait. One thread uses
/// a stream at a time.
class Stream {
public:
  virtual ~Stream() = default;

  /// Tells the stream that what follows may repeat what followed last time, and
  /// whether it will end with `wait` or only with `flush`.
  virtual Status beginRun(bool /*waits*/) { return {}; }

  virtual Status launch(const Launch &launch) = 0;
  /// Clears the first `size` bytes. In a block of a `MemoryPool` it may clear
  /// some after them.
  virtual Status zero(const Memory &memory, size_t size) = 0;
  /// Copies to `offset` bytes into `memory`. `source` must not change until the
  /// next wait.
  virtual Status upload(const Memory &memory, size_t offset,
                        std::span<const std::byte> source) = 0;
  /// Waits, and copies from `offset` bytes into `memory`.
  virtual Status download(const Memory &memory, size_t offset,
                          std::span<std::byte> destination) = 0;
  /// Puts the work so far in the device's queue.
  virtual Status flush() { return {}; }
  /// After this none of the stream's work is in flight, even if it fails.
  virtual Status wait() { return {}; }
};

/// The kernels of one Plan. Thread-safe.
class Module {
public:
  virtual ~Module() = default;
  /// Has the driver compile a kernel, which must succeed before its first
  /// launch. Most variants of a form never run, so `load` leaves this undone.
  /// Calls for one kernel must not overlap, nor follow a success.
  virtual Status prepare(uint32_t /*kernel*/) { return {}; }
  virtual Result<std::unique_ptr<Stream>> createStream() const = 0;
};

/// Thread-safe.
class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo &getInfo() const = 0;
  /// Whether a handle is a host address, so that nothing needs copying.
  virtual bool usesHostMemory() const { return false; }
  /// Where kernels see the block's first byte; 0 if they see no addresses.
  virtual uint64_t getAddress(const Memory &memory) const {
    return memory.handle;
  }

  /// A block of unspecified contents, aligned to 64 bytes. `size` is positive,
  /// and at most `DeviceInfo::maxBufferBytes`.
  virtual Result<Memory> allocate(size_t size) = 0;
  /// The caller's memory as a block, which keeps `owner` until the queue has
  /// finished with it.
  virtual Result<Memory> wrap(uint64_t address, size_t size,
                              std::shared_ptr<void> owner) {
    return Memory{address, size, std::move(owner)};
  }
  /// Refuses kernels that the device lacks the means for. `plan` must outlive
  /// the module.
  virtual Result<std::unique_ptr<Module>> load(const plan::Plan &plan) = 0;

  /// Waits for the queue, and reports a failure that no stream waited for.
  virtual Status wait() { return {}; }

  /// For copies outside any Plan, under `transferMutex`. Null if the device
  /// uses host memory.
  virtual Stream *getTransferStream() { return nullptr; }
  std::mutex transferMutex;
};

/// A device's error, placed at `location` unless it has a place already.
Error locate(Error error, const Location &location);

/// The error for a kernel whose code is of another device's kind.
Error describeForeignKernel(const plan::Kernel &kernel,
                            const DeviceInfo &device);

/// The `NoDevice` error of a driver that has just `count` usable devices.
Error describeMissingDevice(std::string_view driver, unsigned ordinal,
                            size_t count);

/// Refuses a kernel whose workgroup has more than `limit` invocations, or that
/// needs subgroups which the device lacks.
Status checkWorkgroup(const plan::Kernel &kernel, const DeviceInfo &device,
                      uint32_t limit);

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_DEVICE_H
