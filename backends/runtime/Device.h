// What the Plan's runner needs of a device. A device outlives its memory and
// modules, and a module outlives its streams; the runner sees to both.

#ifndef VYRE_BACKENDS_RUNTIME_DEVICE_H
#define VYRE_BACKENDS_RUNTIME_DEVICE_H

#include "backends/runtime/DeviceInfo.h"
#include "backends/runtime/Plan.h"

namespace vyre {

/// A block of device memory.
struct Memory {
  /// An address, or whatever else the device names the block by.
  uint64_t handle = 0;
  size_t size = 0;
  /// Frees the block. The last copy must outlive the work that uses the block.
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

  virtual Status launch(const Launch &launch) = 0;
  /// Clears the first `size` bytes, and perhaps some after them.
  virtual Status zero(const Memory &memory, size_t size) = 0;
  /// Copies to the start of `memory`, and waits.
  virtual Status upload(const Memory &memory,
                        std::span<const std::byte> source) = 0;
  /// Waits, and copies from `offset` bytes into `memory`.
  virtual Status download(const Memory &memory, size_t offset,
                          std::span<std::byte> destination) = 0;
  /// After this nothing is in flight, even if it fails.
  virtual Status wait() = 0;
};

/// The kernels of one Plan, ready to launch. Thread-safe.
class Module {
public:
  virtual ~Module() = default;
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

  /// A block of unspecified contents. `size` is positive, and at most
  /// `DeviceInfo::maxBufferBytes`.
  virtual Result<Memory> allocate(size_t size) = 0;
  /// `plan` must outlive the module.
  virtual Result<std::unique_ptr<Module>> load(const plan::Plan &plan) = 0;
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
