#ifndef VYRE_EXECUTABLE_H
#define VYRE_EXECUTABLE_H

#include <vyre/Signature.h>

namespace vyre {

/// A compiled program with its arguments resident on the device. One thread
/// uses it at a time. It keeps the executable's code and the arguments' handles
/// alive.
class Invocation {
public:
  virtual ~Invocation() = default;

  /// Runs the entry function once, and waits for it. A second run sees what
  /// the first wrote. Each run reads the scalar arguments afresh, so they may
  /// be changed in between.
  virtual Status run() = 0;

  /// Makes the written arguments current in host memory, and returns the last
  /// run's results.
  virtual Result<std::vector<Buffer>> collect() = 0;

  /// Kernels launched by the last run.
  virtual uint64_t getDispatchCount() const { return 0; }

  /// What the last run did that is valid but suspect, such as an access
  /// outside a buffer. Only the reference looks for these.
  virtual std::vector<Note> getRemarks() const { return {}; }
};

/// A program compiled for one device, for arguments of any size. Any number of
/// threads may use it. A backend need only define the first three functions.
class Executable {
public:
  virtual ~Executable() = default;

  virtual const Signature &getSignature() const = 0;

  /// Checks the arguments against the signature, and copies those in host
  /// memory to the device.
  virtual Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const = 0;

  /// The steps of a run and the compiler's remarks, for people to read.
  virtual std::string explain() const = 0;

  /// Runs the entry function once, and waits for it. Each argument may be in
  /// host memory or on this device. The results are in host memory.
  virtual Result<std::vector<Buffer>>
  run(std::span<const Buffer> arguments) const;

  /// Like `run`, but leaves the buffer results on the device, and may return
  /// while the device still works. Whatever is asked of the same backend later
  /// sees what this wrote, so there is no need to wait before using a result.
  /// Arguments in host memory are finished with when it returns.
  virtual Result<std::vector<Buffer>>
  enqueue(std::span<const Buffer> arguments) const {
    return run(arguments);
  }

  /// As in `run({x, y, 2.5f})`.
  Result<std::vector<Buffer>>
  run(std::initializer_list<Buffer> arguments) const {
    return run(std::span(arguments));
  }
  Result<std::vector<Buffer>>
  enqueue(std::initializer_list<Buffer> arguments) const {
    return enqueue(std::span(arguments));
  }
  Result<std::unique_ptr<Invocation>>
  bind(std::initializer_list<Buffer> arguments) const {
    return bind(std::span(arguments));
  }
};

} // namespace vyre

#endif // VYRE_EXECUTABLE_H
