#ifndef VYRE_BACKEND_H
#define VYRE_BACKEND_H

#include <vyre/Executable.h>
#include <vyre/Program.h>

#include <functional>

namespace vyre {

/// An application's own CUDA context and stream. Both must outlive the backend,
/// and all that it compiles and allocates.
struct CudaQueue {
  /// A `CUcontext`; null for the one that is current on the opening thread.
  void *context = nullptr;
  /// A `CUstream` or `cudaStream_t` of that context; null for its default one.
  void *stream = nullptr;
};

struct DeviceOptions {
  /// Which of the backend's devices to open.
  unsigned ordinal = 0;
  /// The most host threads that a run may use; 0 for one per processor.
  unsigned threads = 0;
  /// The most ops that the reference may execute in one run.
  uint64_t stepLimit = 20'000'000'000;
  /// Makes `nvvm` put all its work on this stream; `ordinal` is then unused.
  std::optional<CudaQueue> cuda = std::nullopt;
};

struct CompileOptions {
  /// The function to compile; see `Program` for the default.
  std::string entry = {};
  /// The folder that keeps compiled code from one process to the next. If this
  /// is empty, the one that VYRE_CACHE_DIR names, or else none.
  std::string cacheDirectory = {};
};

/// One use of an op.
struct OpQuery {
  /// As in program text, such as "subgroup_shuffle".
  std::string_view op;
  DataType type;
  /// For a subgroup op.
  unsigned width = 0;
};

/// A way to run programs, open on one device. Any number of threads may use it,
/// and what it compiles and allocates may outlive it. The device does its runs
/// and copies in the order in which they were asked for.
///
/// A backend gives the reference's bytes or refuses with
/// `UnsupportedByBackend`. It never emulates a category C op, and never hands
/// work to another backend.
class Backend {
public:
  virtual ~Backend() = default;

  virtual std::string getName() const = 0;
  virtual std::string getDeviceName() const = 0;
  virtual std::string getDriverVersion() const = 0;

  /// Whether the device has what the op needs. If so, `compile` may refuse a
  /// use of it only for lack of room.
  virtual bool supports(const OpQuery &query) const = 0;

  virtual Result<std::unique_ptr<Executable>>
  compile(const Program &program, const CompileOptions &options) const = 0;

  // The defaults below suit a backend that works in host memory.

  /// A dense, zeroed buffer on the device.
  virtual Result<Buffer> allocate(DataType type,
                                  std::vector<int64_t> shape) const {
    return Buffer::allocate(type, std::move(shape));
  }

  /// Like `Buffer::wrap`, for an address in the device's memory, such as one
  /// from `cudaMalloc`. Vulkan has none, and gives `UnsupportedByBackend`.
  virtual Result<Buffer> wrap(DataType type, std::vector<int64_t> shape,
                              void *address, std::vector<int64_t> strides = {},
                              std::shared_ptr<void> owner = nullptr) const {
    return Buffer::wrap(type, std::move(shape), address, std::move(strides),
                        std::move(owner));
  }

  /// Waits for all that was enqueued, and reports any of it that failed.
  virtual Status wait() const { return {}; }

  /// A dense copy of `source` on the device.
  Result<Buffer> upload(const Buffer &source) const;

  /// With the default options.
  Result<std::unique_ptr<Executable>> compile(const Program &program) const {
    return compile(program, {});
  }
};

using BackendFactory =
    std::function<Result<std::unique_ptr<Backend>>(const DeviceOptions &)>;

/// Adds a backend beside the built-in ones. Fails if the name is taken.
Status registerBackend(std::string name, BackendFactory factory);

/// Every backend, whether or not it has a device here.
std::vector<std::string> getBackendNames();

/// Fails with `InvalidArgument` for an unknown name, and with `NoDevice` if the
/// backend has no such device.
Result<std::unique_ptr<Backend>> openBackend(std::string_view name,
                                             const DeviceOptions &options = {});

} // namespace vyre

#endif // VYRE_BACKEND_H
