#ifndef VYRE_BACKEND_H
#define VYRE_BACKEND_H

#include <vyre/Executable.h>
#include <vyre/Program.h>

#include <functional>

namespace vyre {

struct DeviceOptions {
  /// Which of the backend's devices to open.
  unsigned ordinal = 0;
  /// The most host threads that a run may use; 0 for one per processor.
  unsigned threads = 0;
  /// The most ops that the reference may execute in one run.
  uint64_t stepLimit = 20'000'000'000;
};

struct CompileOptions {
  /// The function to compile; see `Program` for the default.
  std::string entry = {};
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
/// and what it compiles may outlive it.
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
